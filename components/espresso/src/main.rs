//! The library, linked as a WebAssembly module.

#![no_main]

use espresso as _;
