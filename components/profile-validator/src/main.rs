//! The library, linked as a WebAssembly module.

#![no_main]

use profile_validator as _;
