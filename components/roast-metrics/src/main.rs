//! The library, linked as a WebAssembly module.

#![no_main]

use roast_metrics as _;
