//! Diagnostics that need WASI.
#![cfg(target_arch = "wasm32")]

use demitasse::coffee::shots::{Report, Shot};

wit_bindgen::generate!({
    path: "../../wit",
    inline: "package test:guest; world clocked { export demitasse:coffee/shot-diagnostics@0.1.0; }",
    generate_all,
});

struct Diagnostics;
export!(Diagnostics);
demitasse_sdk::component!();

impl exports::demitasse::coffee::shot_diagnostics::Guest for Diagnostics {
    fn diagnose(_: Shot) -> Report {
        panic!("it is {}", wasip2::clocks::monotonic_clock::now())
    }
}
