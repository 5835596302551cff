//! `demitasse roast analyze` and `roast convert`.

mod commands;
mod corpus;

use std::path::Path;

use serde_json::Value;

use crate::support::Home;

#[track_caller]
fn analyze(home: &Home, file: &Path) -> Value {
    home.run(&["roast", "analyze", file.to_str().unwrap(), "--json"]).ok().json()
}

/// Converts to a file of this name in the home, and returns its text.
#[track_caller]
fn convert(home: &Home, file: &Path, name: &str) -> String {
    home.run(&["roast", "convert", file.to_str().unwrap(), name, "--force"]).ok();
    std::fs::read_to_string(home.path().join(name)).unwrap()
}

/// Both are null, or both are numbers within the tolerance.
#[track_caller]
fn assert_near(actual: &Value, expected: &Value, tolerance: f64, what: &str) {
    match (actual.as_f64(), expected.as_f64()) {
        (Some(actual), Some(expected)) => {
            assert!((actual - expected).abs() <= tolerance, "{what}: {actual} for {expected}")
        }
        _ => assert_eq!(actual, expected, "{what}"),
    }
}
