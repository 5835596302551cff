//! The library, linked as a WebAssembly module.

#![no_main]

use dial_in as _;
