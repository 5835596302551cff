//! The weight in the cup at which a profile ends.

use serde_json::{Value, json};

use super::format::Format;

/// The highest weight stop, which is the one that ends the shot.
pub fn final_weight(profile: &mut Value) -> Option<f64> {
    stops(profile).iter().filter_map(|stop| stop.as_f64()).reduce(f64::max)
}

/// Moves the stops at the final weight, and any earlier one that would now come after it.
pub fn set_final_weight(profile: &mut Value, format: Format, grams: f64) {
    let Some(old) = final_weight(profile) else { return add_stop(profile, format, grams) };
    // A stop in an early phase alone ends that phase, not the shot.
    let mut last = json!({"phases": [profile["phases"].as_array().and_then(|phases| phases.last())]});
    if final_weight(&mut last).is_none() && weight(&profile["globalStopConditions"]["weight"]).is_none() {
        return add_stop(profile, format, grams);
    }
    for stop in stops(profile).into_iter().filter(|stop| stop.as_f64() >= Some(old.min(grams))) {
        *stop = grams.into();
    }
    if weight(&profile["recipe"]["coffeeOut"]).is_some() {
        profile["recipe"]["coffeeOut"] = grams.into();
    }
}

/// For a GaggiMate with no scale: stretches the last phase's stop on water pumped or, without one, its time.
pub fn pour_more(profile: &mut Value, factor: f64) {
    let Some(last) = profile["phases"].as_array_mut().and_then(|phases| phases.last_mut()) else { return };
    let by_water = last["targets"].as_array().and_then(|stops| stops.iter().position(|stop| stop["type"] == "pumped"));
    let place = by_water.map_or_else(|| "/duration".into(), |stop| format!("/targets/{stop}/value"));
    if let Some(end) = last.pointer_mut(&place) {
        *end = end.as_f64().map(|amount| (amount * factor * 10.0).round() / 10.0).into();
    }
}

fn add_stop(profile: &mut Value, format: Format, grams: f64) {
    match format {
        Format::Gaggiuino => {
            if !profile["globalStopConditions"].is_object() {
                profile["globalStopConditions"] = json!({});
            }
            profile["globalStopConditions"]["weight"] = grams.into();
        }
        Format::Gaggimate => {
            if let Some(Value::Object(last)) = profile["phases"].as_array_mut().and_then(|phases| phases.last_mut())
                && let Value::Array(targets) = last.entry("targets").or_insert(json!([]))
            {
                targets.push(json!({"type": "volumetric", "operator": "gte", "value": grams}));
            }
        }
    }
}

/// 0 means off.
pub fn weight(stop: &Value) -> Option<f64> {
    stop.as_f64().filter(|grams| *grams > 0.0)
}

/// The weight stops of either format, wherever they are.
fn stops(value: &mut Value) -> Vec<&mut Value> {
    let key = if value["type"] == "volumetric" { "value" } else { "weight" };
    match value {
        Value::Array(items) => items.iter_mut().flat_map(stops).collect(),
        Value::Object(fields) => fields
            .iter_mut()
            .flat_map(|(name, field)| if name == key && weight(field).is_some() { vec![field] } else { stops(field) })
            .collect(),
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at_40(grams: &[f64]) -> Vec<f64> {
        let phase = |grams: &f64| json!({"targets": [{"type": "volumetric", "value": grams}]});
        let mut profile = json!({"phases": grams.iter().map(phase).collect::<Vec<_>>()});
        set_final_weight(&mut profile, Format::Gaggimate, 40.0);
        stops(&mut profile).iter().filter_map(|stop| stop.as_f64()).collect()
    }

    #[test]
    fn only_the_stops_that_end_the_shot_move() {
        assert_eq!(at_40(&[6.0, 36.0, 36.0]), [6.0, 40.0, 40.0]);
        assert_eq!(at_40(&[6.0, 42.0, 50.0]), [6.0, 40.0, 40.0]);
        assert_eq!(at_40(&[6.0, 0.0]), [6.0, 40.0]);
    }

    #[test]
    fn a_gaggiuino_stops_the_whole_shot() {
        let mut profile = json!({"phases": [{"stopConditions": {"weight": 4}}, {"stopConditions": {}}]});
        set_final_weight(&mut profile, Format::Gaggiuino, 36.0);
        set_final_weight(&mut profile, Format::Gaggiuino, 40.0);
        assert_eq!(profile["globalStopConditions"], json!({"weight": 40.0}));
        assert_eq!(profile["phases"][0]["stopConditions"]["weight"], 4);
    }
}
