//! The library, linked as a WebAssembly module.

#![no_main]

use charts as _;
