//! The library, linked as a WebAssembly module.

#![no_main]

use crack_detector as _;
