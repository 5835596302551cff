//! What the display's + and − do to the selected profile. They change a copy that is never saved.

use serde_json::Value;

use crate::device::outline::number;
use crate::device::{Targets, hundredths};

/// As the status reports them: the weight is the first weight stop of the last phase that has one.
pub fn targets_of(profile: &Value) -> Targets {
    Targets {
        temperature_c: profile["temperature"].as_f64(),
        weight_g: phases(profile).filter_map(weight_stop).last(),
        duration_s: Some(phases(profile).map(|phase| number(&phase["duration"])).sum()),
    }
}

/// The brew phases share a change of weight or time in proportion, and pre-infusion stays as it is.
pub fn dialled(profile: &Value, targets: Targets) -> Value {
    let (stored, mut dialled) = (targets_of(profile), profile.clone());
    let brewing_s: f64 = phases(profile).filter(|phase| is_brew(phase)).map(|phase| number(&phase["duration"])).sum();
    let by_weight = targets.weight_g.zip(stored.weight_g).map(|(wanted, stored)| wanted / stored);
    let by_time = targets.duration_s.zip(stored.duration_s).map(|(wanted, stored)| 1.0 + (wanted - stored) / brewing_s);
    let stretch = |value: &mut Value, factor: Option<f64>| {
        if let Some(factor) = factor.filter(|factor| factor.is_finite() && *factor > 0.0) {
            *value = hundredths(number(value) * factor).into();
        }
    };
    if let Some(degrees) = targets.temperature_c {
        dialled["temperature"] = degrees.into();
    }
    for phase in dialled["phases"].as_array_mut().into_iter().flatten().filter(|phase| is_brew(phase)) {
        stretch(&mut phase["duration"], by_time);
        let stops = phase.get_mut("targets").and_then(Value::as_array_mut).into_iter().flatten();
        stops.filter(|stop| stop["type"] == "volumetric").for_each(|stop| stretch(&mut stop["value"], by_weight));
    }
    dialled
}

fn weight_stop(phase: &Value) -> Option<f64> {
    let stops = phase["targets"].as_array()?.iter().filter(|stop| stop["type"] == "volumetric");
    stops.map(|stop| number(&stop["value"])).find(|grams| *grams > 0.0)
}

fn phases(profile: &Value) -> impl Iterator<Item = &Value> {
    profile["phases"].as_array().into_iter().flatten()
}

fn is_brew(phase: &Value) -> bool {
    phase["phase"] == "brew"
}
