//! From a GaggiMate or a Decent to a Gaggiuino.

use serde_json::{Value, json};

use super::{Ledger, number};
use crate::gaggiuino::PHASE_STOPS;
use crate::model::Quantity::{self, Flow, Ratio, Time, Weight};
use crate::model::{GAGGIUINO_CURVES, HOLD, LONGEST_PHASE_S, Measure, Origin, Phase, Profile, Pump, curve_word};

pub fn write(profile: &Profile, ledger: &mut Ledger) -> Value {
    if let Some(phase) = profile.phases.iter().find(|phase| phase.preinfusion) {
        ledger.lose(
            "Profile",
            &phase.field("phase"),
            "phases are no longer marked as pre-infusion. They run the same.",
        );
    }
    let phases: Vec<_> = (0..profile.phases.len()).filter_map(|place| phase(profile, place, ledger)).collect();
    json!({
        "name": profile.name,
        "waterTemperature": number(profile.temperature_c),
        "phases": phases,
        "globalStopConditions": profile.shot_stop(Weight).map_or_else(|| json!({}), |stop| json!({ "weight": number(stop.value) })),
        "recipe": profile.dose_g.map_or_else(|| json!({}), |dose| json!({ "coffeeIn": number(dose) })),
    })
}

fn phase(profile: &Profile, place: usize, ledger: &mut Ledger) -> Option<Value> {
    let phase = &profile.phases[place];
    let (quantity, setpoint, limit) = match phase.pump {
        Pump::Controlled { quantity, setpoint, limit } if setpoint == HOLD || limit == HOLD => {
            let held = if setpoint == HOLD { quantity } else { quantity.other() }.noun();
            let what = format!("a Gaggiuino cannot hold the {held} that a phase starts with (-1)");
            ledger.refuse(phase, &format!("pump.{held}"), &what);
            return None;
        }
        Pump::Controlled { quantity, setpoint, limit } => (quantity, setpoint, limit),
        pump if pump.runs() => {
            ledger.refuse(phase, "pump", "a Gaggiuino cannot run its pump at a percentage");
            return None;
        }
        _ => (Flow, 0.0, 0.0),
    };
    if !phase.valve_open {
        ledger.lose(
            &phase.title(),
            &phase.field("valve"),
            "the valve stays open, as a Gaggiuino profile cannot close it.",
        );
    }
    Some(json!({
        "name": phase.name,
        "type": quantity.noun().to_uppercase(),
        "target": target(phase, quantity, setpoint, profile.phases[..place].last(), ledger),
        "restriction": number(limit),
        "stopConditions": stops(profile, phase, ledger),
        "skip": false,
        "waterTemperature": number(phase.temperature_c.unwrap_or_default()),
    }))
}

fn target(phase: &Phase, quantity: Quantity, setpoint: f64, before: Option<&Phase>, ledger: &mut Ledger) -> Value {
    let instant = json!({ "end": number(setpoint), "curve": "INSTANT" });
    let Some((curve, over, length)) = phase.ramp_span() else { return instant };
    if over != Time {
        let message = format!("its ramp over {} becomes a step, as a Gaggiuino ramps by time.", over.amount(length));
        ledger.lose(&phase.title(), &phase.field("transition.target"), &message);
        return instant;
    }
    // A start of 0 means the measured value.
    let mut start = 0.0;
    if let (Origin::Previous, Some(before)) = (phase.origin, before) {
        start = before.pump.setpoint_of(quantity).unwrap_or_default();
        if start == 0.0 {
            let message = "its ramp starts from the measured value, not from the previous phase's.";
            ledger.lose(&phase.title(), &phase.field("transition.adaptive"), message);
        }
    }
    json!({ "start": number(start), "end": number(setpoint), "curve": curve_word(GAGGIUINO_CURVES, curve), "time": milliseconds(length) })
}

fn stops(profile: &Profile, phase: &Phase, ledger: &mut Ledger) -> Value {
    let limit_s = profile.time_limit_s(phase).unwrap_or_else(|| {
        let message = format!(
            "its duration applied only with no scale. It now runs to its weight, for {LONGEST_PHASE_S} s at most."
        );
        ledger.lose(&phase.title(), &phase.field("duration"), &message);
        LONGEST_PHASE_S
    });
    let mut json = json!({ "time": milliseconds(limit_s) });
    for stop in &phase.stops {
        let (quantity, value) = match (stop.quantity, profile.dose_g) {
            (Ratio, Some(dose)) => (Weight, stop.value * dose),
            _ => (stop.quantity, stop.value),
        };
        let key = PHASE_STOPS.into_iter().find(|key| (key.1, key.2) == (quantity, stop.above));
        let Some((key, ..)) = key.filter(|_| value > 0.0) else {
            ledger.lose(&phase.title(), &stop.field, &format!("a Gaggiuino has no stop at {stop}."));
            continue;
        };
        // Of two stops of one kind, only the first to be met has any effect.
        let first_met = if stop.above { f64::min } else { f64::max };
        json[key] = number(json[key].as_f64().map_or(value, |other| first_met(other, value)));
    }
    json
}

fn milliseconds(seconds: f64) -> Value {
    number((seconds * 1e3).round())
}
