//! From a Gaggiuino or a Decent to a GaggiMate.

use serde_json::{Value, json};

use super::{Ledger, number};
use crate::gaggimate::TARGETS;
use crate::model::Quantity::{self, Pressure, Time, Weight};
use crate::model::{
    GAGGIMATE_CURVES, LONGEST_PHASE_S, Measure, Origin, Phase, Profile, Pump, SHORTEST_PHASE_S, Stop, curve_word,
    rounded,
};

pub fn write(profile: &Profile, ledger: &mut Ledger) -> Value {
    for stop in &profile.stops {
        let consequence = match stop.quantity {
            Weight => "is put on every phase, and works only with a scale",
            _ if profile.phases.len() > 1 => "now bounds each phase, not their sum",
            _ => continue,
        };
        let message = format!("a GaggiMate has no stop for the whole shot, so {stop} {consequence}.");
        ledger.lose("Profile", &stop.field, &message);
    }
    let phases: Vec<_> = (0..profile.phases.len()).filter_map(|place| phase(profile, place, ledger)).collect();
    let mut json = json!({
        "label": profile.name, "type": "pro", "description": "", "temperature": number(profile.temperature_c), "phases": phases,
    });
    if let Some(dose) = profile.dose_g {
        json["dose"] = number(dose);
    }
    if profile.utility {
        json["utility"] = true.into();
    }
    json
}

fn phase(profile: &Profile, place: usize, ledger: &mut Ledger) -> Option<Value> {
    let phase = &profile.phases[place];
    let Pump::Controlled { quantity, setpoint, limit } = phase.pump else {
        ledger.refuse(phase, "type", "a GaggiMate has no phase that is steered by hand");
        return None;
    };
    let (pressure, flow) = if quantity == Pressure { (setpoint, limit) } else { (limit, setpoint) };
    let before = profile.phases[..place].last().and_then(|before| before.pump.setpoint_of(quantity));
    // The shot's stop is left off a phase that has an earlier one of its own.
    let covered = |stop: &Stop| phase.stops.iter().any(|own| own.quantity == stop.quantity && own.value <= stop.value);
    let stops = phase.stops.iter().chain(profile.stops.iter().filter(|stop| !covered(stop)));
    Some(json!({
        "name": if phase.name.is_empty() { phase.title() } else { phase.name.clone() },
        "phase": if phase.preinfusion { "preinfusion" } else { "brew" },
        "valve": 1,
        "duration": number(duration_s(profile, phase, ledger)),
        "temperature": number(phase.temperature_c.unwrap_or_default()),
        "transition": transition(phase, quantity, before, ledger),
        "pump": { "target": quantity.noun(), "pressure": number(pressure), "flow": number(flow) },
        "targets": stops.filter_map(target).collect::<Vec<_>>(),
    }))
}

fn duration_s(profile: &Profile, phase: &Phase, ledger: &mut Ledger) -> f64 {
    let wanted = phase.duration_s.into_iter().chain(profile.shot_stop(Time).map(|stop| stop.value)).reduce(f64::min);
    let possible = wanted.map_or(LONGEST_PHASE_S, |seconds| seconds.clamp(SHORTEST_PHASE_S, LONGEST_PHASE_S));
    if wanted != Some(possible) {
        let was =
            wanted.map_or_else(|| "has no time limit".into(), |seconds| format!("lasts {}", Time.amount(seconds)));
        let message =
            format!("it {was}, and the nearest that a GaggiMate allows is {possible} s. Set the time that you want.");
        ledger.lose(&phase.title(), &phase.field("stopConditions.time"), &message);
    }
    possible
}

fn transition(phase: &Phase, quantity: Quantity, setpoint_before: Option<f64>, ledger: &mut Ledger) -> Value {
    let Some((curve, _, seconds)) = phase.ramp_span() else {
        return json!({ "type": "instant", "duration": 0, "adaptive": false });
    };
    let start = if let Origin::Fixed(start) = phase.origin { Some(rounded(start.into())) } else { None };
    let adaptive = match start {
        Some(start) if setpoint_before.map(rounded) == Some(start) => false,
        Some(start) if phase.pump.setpoint_of(quantity).map(rounded) == Some(start) => {
            return json!({ "type": "instant", "duration": 0, "adaptive": false });
        }
        Some(start) => {
            let message = format!(
                "its ramp starts from the measured value, as a GaggiMate cannot start one at {}.",
                quantity.amount(start)
            );
            ledger.lose(&phase.title(), &phase.field("target.start"), &message);
            true
        }
        None => true,
    };
    json!({ "type": curve_word(GAGGIMATE_CURVES, curve), "duration": number(seconds), "adaptive": adaptive })
}

fn target(stop: &Stop) -> Option<Value> {
    let (kind, _) = TARGETS.into_iter().find(|(_, quantity)| *quantity == stop.quantity)?;
    Some(json!({ "type": kind, "operator": if stop.above { "gte" } else { "lte" }, "value": number(stop.value) }))
}
