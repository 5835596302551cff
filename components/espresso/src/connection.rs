//! `diagnose_connection`. A machine that is down is a finding, not a failure.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, json};

use crate::bindings::machine_read;
use crate::bindings::machines::ProbeStep;
use crate::reply::{Outcome, success};

const SLOW_MS: f64 = 100.0;

/// Test the espresso machine's connection and say what to fix.
#[derive(Deserialize, JsonSchema)]
pub struct Diagnose {}

pub fn diagnose_connection(_: Diagnose) -> Outcome {
    let (steps, machine) = (machine_read::probe()?, machine_read::describe()?);
    let mut tests = Map::new();
    for ProbeStep { name, milliseconds, error } in &steps {
        let passed = error.is_none();
        let (key, result) = match name.as_str() {
            "host" => {
                let time = passed.then(|| (milliseconds * 10.0).round() / 10.0);
                ("ping", json!({"reachable": passed, "avg_time_ms": time, "error": error}))
            }
            "port" => ("http_port", json!({"open": passed, "error": error})),
            "http" => {
                let key = if machine.secure { "https_endpoint" } else { "http_endpoint" };
                (key, json!({"accessible": passed, "status": passed.then_some(200), "error": error}))
            }
            other => (other, json!({"accessible": passed, "error": error})),
        };
        tests.insert(key.into(), result);
    }
    let (status, issue) = verdict(&steps, &machine.address);
    let settings = machine.kind.to_uppercase();
    let issue = issue.map(|(issue, advice)| (issue, advice.replace("GAGGIMATE", &settings)));
    let (issues, recommendations): (Vec<_>, Vec<_>) = issue.into_iter().unzip();
    let firmware = steps.iter().all(|step| step.error.is_none()).then(machine_read::firmware).flatten();
    success(json!({"diagnostics": {
        "status": status, "machine": machine.kind, "host": machine.address, "firmware": firmware,
        "tests": tests, "issues": issues, "recommendations": recommendations,
    }}))
}

/// The status, and what is wrong with what to do about it.
fn verdict(steps: &[ProbeStep], address: &str) -> (&'static str, Option<(String, &'static str)>) {
    let Some((name, error)) = steps.iter().find_map(|step| Some((step.name.as_str(), step.error.as_ref()?))) else {
        return match steps.first().filter(|step| step.milliseconds > SLOW_MS) {
            Some(slow) => {
                let issue = format!("Connecting took {:.0} ms.", slow.milliseconds);
                let advice =
                    "Check the machine's Wi-Fi signal. An IP address in GAGGIMATE_HOST saves the name look-up.";
                ("connected_with_warnings", Some((issue, advice)))
            }
            None => ("healthy", None),
        };
    };
    let (status, issue, advice) = match name {
        "host" => (
            "unreachable",
            format!("Nothing answers at {address}: {error}"),
            "Check that the machine is on and on this network. Names ending in .local fail on some networks and VPNs: \
             set GAGGIMATE_HOST to the machine's IP address.",
        ),
        "port" => (
            "port_closed",
            format!("{address} refused the connection."),
            "Check the address and port in GAGGIMATE_HOST. If the machine has just been switched on, wait a minute.",
        ),
        "http" => (
            "api_error",
            error.clone(),
            "Check that the address is the machine's, and that GAGGIMATE_PROTOCOL is ws unless a proxy adds TLS.",
        ),
        _ => ("api_error", error.clone(), "Close browser tabs that show the machine: it allows three WebSockets."),
    };
    (status, Some((issue, advice)))
}
