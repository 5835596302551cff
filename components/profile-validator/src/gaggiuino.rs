//! The Gaggiuino schema. Times are in milliseconds, and the machine leaves zeros out.

use crate::fields::{Fields, Range};
use crate::model::Quantity::{self, Flow, Pressure, Pumped, Time, Weight};
use crate::model::{CURVES, Firmware, GAGGIUINO_CURVES, Measure, Origin, Phase, Profile, Pump, Ramp, Stop};
use crate::typed::finite;

/// Each key of `stopConditions` besides `time`, and whether it stops above its value.
pub const PHASE_STOPS: [(&str, Quantity, bool); 6] = [
    ("pressureAbove", Pressure, true),
    ("pressureBelow", Pressure, false),
    ("flowAbove", Flow, true),
    ("flowBelow", Flow, false),
    ("weight", Weight, true),
    ("waterPumpedInPhase", Pumped, true),
];
/// `EASE_IN_OUT` is the firmware's zero.
const DEFAULT_CURVE: usize = 4;

pub fn read(fields: &Fields) -> Profile {
    for key in ["id", "selected"] {
        fields.raw(key);
    }
    let profile = Profile {
        format: Firmware::Gaggiuino,
        name: fields.title("name"),
        utility: false,
        makes_espresso: true,
        weight_overrides_time: false,
        temperature_c: fields.number("waterTemperature", "temperature", Range::TEMPERATURE, None),
        dose_g: fields.within("recipe", false, recipe),
        stops: fields.within("globalStopConditions", false, shot_stops),
        phases: fields.phases("phases", phase),
    };
    if profile.phases.is_empty() && fields.raw("phases").is_some_and(|phases| phases.get(0).is_some()) {
        fields.error("no_phases", "phases", "every phase is skipped. Set `skip` to false on at least one.");
    }
    profile
}

fn recipe(fields: &Fields) -> Option<f64> {
    for (key, label, quantity) in [("coffeeOut", "recipe yield", Weight), ("ratio", "recipe ratio", Quantity::Ratio)] {
        if fields.unless_zero(key, label, Range::of_stop(quantity)).is_some() {
            fields.particular(key, &format!("the {label}, which is only a note,"));
        }
    }
    fields.unless_zero("coffeeIn", "dose", Range::DOSE)
}

fn shot_stops(fields: &Fields) -> Vec<Stop> {
    // The second key is spelt this way on the wire.
    for (key, label) in [("switchToManualPressureCtrl", "manual pressure"), ("switchToManuaFlowCtrl", "manual flow")] {
        if fields.flag(key, &format!("switch to {label}")) {
            fields.particular(key, &format!("the switch to {label} at the end"));
        }
    }
    let time = seconds(fields).map(|seconds| fields.stop("time", Time, true, seconds));
    time.into_iter().chain(stops(fields, &[("weight", Weight, true), ("waterPumped", Pumped, true)])).collect()
}

fn stops(fields: &Fields, keys: &[(&'static str, Quantity, bool)]) -> Vec<Stop> {
    let stop = |&(key, quantity, above)| {
        let value = fields.bounded(key, Range::of_stop(quantity), Some(0.0));
        (value != 0.0).then(|| fields.stop(key, quantity, above, value))
    };
    keys.iter().filter_map(stop).collect()
}

fn seconds(fields: &Fields) -> Option<f64> {
    const LIKELY_SECONDS_BELOW_MS: f64 = 100.0;
    let milliseconds = fields.bounded("time", Range::up_to(u32::MAX.into(), "ms"), Some(0.0));
    if milliseconds > 0.0 && milliseconds < LIKELY_SECONDS_BELOW_MS {
        let advice = format!("For {milliseconds} s, write {}.", milliseconds * 1e3);
        fields.warn(
            "time_in_seconds",
            "time",
            &format!("`time` is in milliseconds, and is only {milliseconds}. {advice}"),
        );
    }
    (milliseconds > 0.0).then_some(milliseconds / 1e3)
}

fn phase(index: usize, fields: &Fields) -> Option<Phase> {
    let name = fields.text("name", false).to_owned();
    let control =
        [Some(Flow), Some(Pressure), None][fields.word("type", "pump control", &["FLOW", "PRESSURE", "MANUAL"], None)];
    let quantity = control.unwrap_or(Flow);
    let (duration_s, stops) = fields.within("stopConditions", false, |fields| {
        let duration_s = seconds(fields).inspect(|seconds| fields.record("time", "duration", *seconds, "s"));
        (duration_s, stops(fields, &PHASE_STOPS))
    });
    let (setpoint, origin, ramp) = fields.within("target", control.is_some(), |fields| target(fields, quantity));
    let limited = quantity.other();
    let limit = fields.unless_zero("restriction", &format!("{} limit", limited.noun()), Range::of_pump(limited));
    let temperature_c = fields.phase_temperature("waterTemperature");
    if fields.flag("skip", "skipped") {
        fields.particular("skip", "this skipped phase");
        return None;
    }
    let pump =
        control.map_or(Pump::Manual, |quantity| Pump::Controlled { quantity, setpoint, limit: limit.unwrap_or(0.0) });
    Some(Phase {
        index,
        step: None,
        name,
        preinfusion: false,
        valve_open: true,
        duration_s,
        temperature_c,
        pump,
        origin,
        ramp,
        stops,
    })
}

fn target(fields: &Fields, quantity: Quantity) -> (f64, Origin, Option<Ramp>) {
    let range = Range::of_pump(quantity);
    // A zero may be left out, but a null is a value that went missing.
    let default = fields.raw("end").is_none().then_some(0.0);
    let setpoint = fields.number("end", quantity.noun(), range, default);
    let origin =
        fields.unless_zero("start", "ramp start", range).map_or(Origin::Measured, |start| Origin::Fixed(finite(start)));
    let curve = fields.word("curve", "ramp", &GAGGIUINO_CURVES, Some(DEFAULT_CURVE));
    let length = seconds(fields).inspect(|seconds| fields.record("time", "ramp length", *seconds, "s"));
    if fields.unless_zero("volume", "ramp volume", Range::of_stop(Pumped)).is_some() {
        fields.particular("volume", "the ramp's volume");
    }
    (setpoint, origin, CURVES[curve].map(|curve| Ramp { curve, over: Time, length }))
}
