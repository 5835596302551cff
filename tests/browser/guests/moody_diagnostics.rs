//! The built-in report with one more finding, except that some profiles make it loop or panic.
#![cfg(target_arch = "wasm32")]

use demitasse::coffee::figures::{Finding, Severity, Value};
use demitasse::coffee::shots::{Report, Shot};

wit_bindgen::generate!({
    path: "../../wit",
    inline: "package test:guest;
        world moody {
            import demitasse:coffee/shot-diagnostics@0.1.0;
            export demitasse:coffee/shot-diagnostics@0.1.0;
        }",
    generate_all,
});

struct Diagnostics;
export!(Diagnostics);
demitasse_sdk::component!();

impl exports::demitasse::coffee::shot_diagnostics::Guest for Diagnostics {
    fn diagnose(shot: Shot) -> Report {
        let says = |word| shot.details.iter().any(|detail| matches!(&detail.value, Value::Text(text) if text == word));
        assert!(!says("bloom"), "no blooms, please");
        while std::hint::black_box(says("turbo")) {}
        let mut report = demitasse::coffee::shot_diagnostics::diagnose(&shot);
        report.findings.push(Finding {
            name: "mood".into(),
            severity: Severity::Info,
            at_s: Some(5.0),
            message: "<b>Swapped</b> in.".into(),
            evidence: Vec::new(),
        });
        report
    }
}
