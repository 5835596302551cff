//! Every field of a Gaggiuino profile, as the firmware reads it.

use serde_json::Value;

use super::safe_profile::{CURVES, SWITCHES};
use crate::device::outline::{self, Part, if_set, number, quoted, unless_zero};

pub fn outline(profile: &Value) -> Vec<Part> {
    let (recipe, shot_stops) = (&profile["recipe"], &profile["globalStopConditions"]);
    let whole = vec![
        ("name", quoted(profile["name"].as_str().unwrap_or_default())),
        ("temperature", format!("{} °C", number(&profile["waterTemperature"]))),
        ("stop at", stops(shot_stops)),
        ("pressure at the end", if_set(shot_stops[SWITCHES[0]] == true, "by hand")),
        ("flow at the end", if_set(shot_stops[SWITCHES[1]] == true, "by hand")),
        ("dose", unless_zero(number(&recipe["coffeeIn"]), "g")),
        ("noted yield", unless_zero(number(&recipe["coffeeOut"]), "g")),
        ("noted ratio", unless_zero(number(&recipe["ratio"]), "to 1")),
    ];
    outline::parts(profile, whole, |_, each| phase(each))
}

fn phase(phase: &Value) -> Vec<(&'static str, String)> {
    let (unit, limit_unit, limited) = match phase["type"].as_str() {
        Some("PRESSURE") => ("bar", "ml/s", "flow"),
        Some("MANUAL") => ("(steered by hand)", "bar or ml/s", "other"),
        _ => ("ml/s", "bar", "pressure"),
    };
    let target = &phase["target"];
    let pump = match (number(&target["end"]), number(&phase["restriction"])) {
        (0.0, 0.0) if number(&target["start"]) == 0.0 => format!("0 {unit}"),
        (end, 0.0) => format!("{end} {unit} with no {limited} limit"),
        (end, limit) => format!("{end} {unit} limited to {limit} {limit_unit}"),
    };
    let curve = target["curve"].as_str().unwrap_or(CURVES[0]);
    let ramp = format!("{} over {} s", curve.to_lowercase().replace('_', "-").escape_debug(), seconds(target));
    vec![
        ("pump", pump),
        ("ramp", if_set(curve != "INSTANT", &ramp)),
        ("ramp start", unless_zero(number(&target["start"]), unit)),
        ("ramp volume", unless_zero(number(&target["volume"]), "ml")),
        ("stop at", stops(&phase["stopConditions"])),
        ("own temperature", unless_zero(number(&phase["waterTemperature"]), "°C")),
        ("use", if_set(phase["skip"] == true, "skipped")),
    ]
}

fn stops(stops: &Value) -> String {
    let kinds = [
        ("pressureAbove", "≥", "bar"),
        ("pressureBelow", "≤", "bar"),
        ("flowAbove", "≥", "ml/s"),
        ("flowBelow", "≤", "ml/s"),
        ("weight", "≥", "g in the cup"),
        ("waterPumpedInPhase", "≥", "ml pumped"),
        ("waterPumped", "≥", "ml pumped in all"),
    ];
    let others = kinds.map(|(key, side, unit)| {
        let value = number(&stops[key]);
        if_set(value != 0.0, &format!("{side} {value} {unit}"))
    });
    let all = [unless_zero(seconds(stops), "s")].into_iter().chain(others);
    all.filter(|stop| !stop.is_empty()).collect::<Vec<_>>().join(" or ")
}

fn seconds(object: &Value) -> f64 {
    number(&object["time"]) / 1e3
}
