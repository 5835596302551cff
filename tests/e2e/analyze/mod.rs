//! `demitasse analyze`, on real files and on those of `demitasse simulate shots`.

mod command;
mod real_shots;
mod simulated_shots;

use serde_json::Value;

use crate::support::{Home, Ran};

#[track_caller]
fn objects(ran: &Ran) -> Vec<Value> {
    ran.json().as_array().unwrap().clone()
}

/// Writes simulated shots to the folder `shots`.
#[track_caller]
fn simulate(home: &Home, arguments: &str) {
    Ran::from(home.command().args(["simulate", "shots", "--out", "shots"]).args(arguments.split(' '))).ok();
}

fn findings(analysis: &Value) -> Vec<&str> {
    analysis["findings"].as_array().unwrap().iter().map(|finding| finding["name"].as_str().unwrap()).collect()
}
