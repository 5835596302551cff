//! The display's + and −, which change the profile that the next shot runs and not the stored one.

use serde_json::Value;

use super::profiles::float;

/// The first weight stop of the last phase that has one, or 0.
pub fn target_weight(profile: &Value) -> f64 {
    let stops = phases(profile).filter_map(|phase| phase["targets"].as_array());
    let first_weights = stops.filter_map(|stops| stops.iter().find(|stop| stop["type"] == "volumetric"));
    first_weights.map(|stop| number(&stop["value"])).rfind(|grams| *grams > 0.0).unwrap_or(0.0)
}

pub fn total_duration(profile: &Value) -> f64 {
    phases(profile).map(|phase| number(&phase["duration"])).sum()
}

pub fn turn_temperature(profile: &mut Value, degrees: f64) {
    profile["temperature"] = float(&(number(&profile["temperature"]) + degrees).into());
}

/// Grams where a scale will stop the shot, and otherwise seconds. The brew phases share the change.
pub fn turn_target(profile: &mut Value, amount: f64, has_scale: bool) {
    let is_brew = |phase: &Value| phase["phase"] == "brew";
    let grams = target_weight(profile);
    let seconds: f64 = phases(profile).filter(|phase| is_brew(phase)).map(|phase| number(&phase["duration"])).sum();
    let stretch = |value: &mut Value, whole: f64| *value = float(&(number(value) * (1.0 + amount / whole)).into());
    for phase in profile["phases"].as_array_mut().into_iter().flatten().filter(|phase| is_brew(phase)) {
        if !has_scale || grams == 0.0 {
            stretch(&mut phase["duration"], seconds);
        } else if let Some(Value::Array(stops)) = phase.get_mut("targets") {
            for stop in stops.iter_mut().filter(|stop| stop["type"] == "volumetric") {
                stretch(&mut stop["value"], grams);
            }
        }
    }
}

fn phases(profile: &Value) -> impl DoubleEndedIterator<Item = &Value> {
    profile["phases"].as_array().into_iter().flatten()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or(0.0)
}
