//! The library, linked as a WebAssembly module.

#![no_main]

use shot_model as _;
