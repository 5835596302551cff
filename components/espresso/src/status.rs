//! `get_machine_status`.

use demitasse_sdk::Named;
use demitasse_sdk::contract::figures::Figure;
use demitasse_sdk::tool::{Arguments, Outcome};
use serde_json::{Map, json};

use crate::beans::{self, Beans};
use crate::bindings::machine_read;
use crate::record::Row;
use crate::reply::success;

const WARM_WITHIN_C: f64 = 1.5;

pub fn get_machine_status(_: &Arguments) -> Outcome {
    let readings = machine_read::status()?;
    let obstacle = obstacle(&readings);
    let status: Map<_, _> = readings.iter().map(|figure| (figure.name.clone(), json!(figure.value))).collect();
    let reply = Row::default().with("ready", obstacle.is_none()).with("why_not", obstacle).with("status", status);
    success(reply.with("current_bag", beans::current_bag(&Beans::default()).ok().flatten()))
}

fn obstacle(readings: &[Figure]) -> Option<String> {
    if readings.flag("shot_running") == Some(true) {
        return Some("A shot is running.".into());
    }
    if let Some(mode) = readings.text("mode").filter(|mode| *mode != "brew") {
        return Some(format!("It is in {mode} mode."));
    }
    match readings.number("temperature_c").zip(readings.number("target_temperature_c").filter(|target| *target > 0.0)) {
        Some((now, target)) if (now - target).abs() <= WARM_WITHIN_C => None,
        Some((now, target)) => Some(format!("The boiler is at {now:.1} °C, and its target is {target:.1} °C.")),
        None => Some("It reports no temperature or no target.".into()),
    }
}
