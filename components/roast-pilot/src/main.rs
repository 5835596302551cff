//! The library, linked as a WebAssembly module.

#![no_main]

use roast_pilot as _;
