//! The library, linked as a WebAssembly module.

#![no_main]

use shot_diagnostics as _;
