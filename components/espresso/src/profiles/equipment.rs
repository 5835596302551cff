//! Fits a template to a GaggiMate that has no pressure sensor or no scale. The firmware would run the pump flat
//! out through every pressure or flow phase, and ignore every weight stop.

use demitasse_sdk::Named;
use serde_json::{Value, json};

use super::format::Format;
use super::weight::final_weight;
use crate::bindings::{library_read, library_write, machine_read};
use crate::library;
use crate::reply::Result;

/// A scale is often off between shots, so this many of the latest tell whether there is one.
const SHOTS_LOOKED_AT: u32 = 5;
/// At full power, the basket is full by then.
const FILL_S: f64 = 4.0;

pub struct Equipment {
    has_pressure_sensor: bool,
    pub stops_by_weight: bool,
}

impl Equipment {
    pub fn of_machine() -> Result<Self> {
        match Format::of_machine()? {
            Format::Gaggimate => Self::of_gaggimate(),
            // It always has the sensor, and estimates the weight where it has no scale.
            Format::Gaggiuino => Ok(Self { has_pressure_sensor: true, stops_by_weight: true }),
        }
    }

    fn of_gaggimate() -> Result<Self> {
        let readings = machine_read::status()?;
        let signs = ["scale_connected", "can_stop_by_weight"].map(|name| readings.flag(name));
        let weighs_now = signs.contains(&Some(true)) || signs == [None; 2];
        Ok(Self {
            has_pressure_sensor: readings.flag("pressure_sensor") != Some(false),
            stops_by_weight: weighs_now || has_weighed_lately(),
        })
    }

    /// `time_s` is how long the template is meant to run. Returns what was changed, in words.
    pub fn fit(&self, template: &mut Value, time_s: f64) -> Option<String> {
        const NO_SENSOR: &str = "The machine has no pressure sensor, so the phases go by pump power and time.";
        const NO_SCALE: &str = "No scale is connected or has weighed the latest shots, so the shot ends";
        let grams = final_weight(template)?;
        let correct = format!("Weigh a cup, and correct that until it holds {grams} g.");
        match (self.has_pressure_sensor, self.stops_by_weight) {
            (true, true) => None,
            (true, false) => {
                end_by_water(template, grams);
                Some(format!("{NO_SCALE} when its last phase has pumped {grams} ml. {correct}"))
            }
            (false, true) => {
                let longest_s = phases(template).filter_map(|phase| phase["duration"].as_f64()).sum();
                by_power(template, longest_s, json!([{"type": "volumetric", "operator": "gte", "value": grams}]));
                Some(NO_SENSOR.into())
            }
            (false, false) => {
                by_power(template, time_s, json!([]));
                Some(format!("{NO_SENSOR} {NO_SCALE} after {time_s} s. {correct}"))
            }
        }
    }
}

/// A library that cannot be read or filled knows of no scale.
fn has_weighed_lately() -> bool {
    let on_machine = library_read::Filter { on_machine: true, ..library::coffee_filter() };
    let latest = || library_read::newest(&on_machine, SHOTS_LOOKED_AT).unwrap_or_default();
    if latest().is_empty() {
        let _ = library_write::catch_up(SHOTS_LOOKED_AT).and_then(|_| library_read::analyse());
    }
    latest().iter().any(|shot| shot.weighed_g().is_some())
}

/// Once the puck is soaked, a millilitre pumped is about a gram in the cup.
fn end_by_water(template: &mut Value, millilitres: f64) {
    let Some(phases) = template["phases"].as_array_mut() else { return };
    for stops in phases.iter_mut().filter_map(|phase| phase.get_mut("targets")?.as_array_mut()) {
        stops.retain(|stop| stop["type"] != "volumetric");
    }
    if let Some(last) = phases.last_mut() {
        last["targets"] = json!([{"type": "pumped", "operator": "gte", "value": millilitres}]);
    }
}

/// Fills, rests for as long as the template soaks or blooms, and brews until `stops` or `total_s`.
fn by_power(template: &mut Value, total_s: f64, stops: Value) {
    let rests = phases(template).filter(|phase| phase["name"] == "Soak" || phase["name"] == "Bloom");
    let rest_s: f64 = rests.filter_map(|phase| phase["duration"].as_f64()).sum();
    let phase = |name: &str, kind: &str, seconds: f64, power: u8| json!({"name": name, "phase": kind, "valve": 1, "duration": seconds, "pump": power});
    let mut brew = phase("Extract", "brew", total_s - FILL_S - rest_s, 100);
    brew["targets"] = stops;
    let rest = (rest_s > 0.0).then(|| phase("Bloom", "preinfusion", rest_s, 0));
    template["phases"] =
        [Some(phase("Fill", "preinfusion", FILL_S, 100)), rest, Some(brew)].into_iter().flatten().collect();
}

fn phases(template: &Value) -> impl Iterator<Item = &Value> {
    template["phases"].as_array().into_iter().flatten()
}
