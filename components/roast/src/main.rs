//! The library, linked as a WebAssembly module.

#![no_main]

use roast as _;
