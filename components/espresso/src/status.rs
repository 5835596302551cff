//! `get_machine_status`.

use demitasse_sdk::Named;
use demitasse_sdk::contract::figures::Figure;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::beans::{self, Beans};
use crate::bindings::machine_read;
use crate::reply::{Outcome, known, object, success};

const WARM_WITHIN_C: f64 = 1.5;

/// Is the espresso machine ready? Temperature, mode, profile, scale, bag.
#[derive(Deserialize, JsonSchema)]
pub struct GetStatus {}

pub fn get_machine_status(_: GetStatus) -> Outcome {
    let mut readings = machine_read::status()?;
    readings.extend(machine_read::firmware().map(|version| Figure::new("firmware", version)));
    let obstacle = obstacle(&readings);
    let bag = beans::current_bag(&Beans::default()).ok().flatten();
    let reply =
        json!({"ready": obstacle.is_none(), "why_not": obstacle, "status": object(&readings), "current_bag": bag});
    success(known(reply).into())
}

fn obstacle(readings: &[Figure]) -> Option<String> {
    if let Some(fault) = readings.text("fault") {
        return Some(format!("It reports a fault: {fault}."));
    }
    if let Some(mode) = readings.text("mode").filter(|mode| *mode != "brew") {
        return Some(format!("It is in {mode} mode."));
    }
    if readings.flag("shot_running") == Some(true) {
        return Some("A shot is running.".into());
    }
    if let Some(seconds) = readings.number("warmup_remaining_s").filter(|seconds| *seconds > 0.0) {
        return Some(format!("It is warming up for another {seconds:.0} s."));
    }
    if let Some(state) = readings.text("readiness").filter(|state| *state != "ready") {
        return Some(format!("It gives its state as {state}."));
    }
    match readings.number("temperature_c").zip(readings.number("target_temperature_c").filter(|target| *target > 0.0)) {
        Some((now, target)) if (now - target).abs() <= WARM_WITHIN_C => None,
        Some((now, target)) => Some(format!("The boiler is at {now:.1} °C, and its target is {target:.1} °C.")),
        None => Some("It reports no temperature or no target.".into()),
    }
}
