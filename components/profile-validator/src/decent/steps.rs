//! The steps of an advanced Decent profile.

use serde_json::Value;

use super::{SECONDS, TEMPERATURE, is_on, level};
use crate::fields::{Fields, Range};
use crate::model::Quantity::{self, Flow, Pressure, Pumped, Time, Weight};
use crate::model::{Curve, Measure, Origin, Phase, Pump, Ramp, Stop};

/// Each `exit_type` in Tcl, the key of its value, and what it means.
const TCL_EXITS: [(&str, &str, Quantity, bool); 4] = [
    ("pressure_over", "exit_pressure_over", Pressure, true),
    ("pressure_under", "exit_pressure_under", Pressure, false),
    ("flow_over", "exit_flow_over", Flow, true),
    ("flow_under", "exit_flow_under", Flow, false),
];
pub const SMOOTH: Ramp = Ramp { curve: Curve::Linear, over: Time, length: None };

/// A step with no ramp, stop or name.
pub fn plain(field: String, seconds: f64, temperature_c: f64, pump: Pump) -> Phase {
    Phase {
        index: 0,
        step: Some(field),
        name: String::new(),
        preinfusion: false,
        valve_open: true,
        duration_s: Some(seconds),
        temperature_c: Some(temperature_c),
        pump,
        origin: Origin::Measured,
        ramp: None,
        stops: Vec::new(),
    }
}

/// The steps before `first_poured` are pre-infusion.
pub fn phases(fields: &Fields, key: &'static str, first_poured: usize) -> Vec<Phase> {
    let steps = fields.raw(key).and_then(Value::as_array).map_or(&[][..], Vec::as_slice);
    if let Some(index) = steps.iter().position(|step| step["sensor"] == "water") {
        let what = "measuring a step's temperature in the water, and not at the coffee,";
        fields.particular(&format!("{key}[{index}].sensor"), what);
    }
    if let Some(index) = steps.iter().position(|step| step.get("popup").is_some()) {
        fields.particular(&format!("{key}[{index}].popup"), "the message that a step shows");
    }
    fields.phases(key, |index, fields| Some(Phase { index, preinfusion: index < first_poured, ..step(fields) }))
}

fn step(fields: &Fields) -> Phase {
    for key in ["sensor", "popup", "pressure", "flow", "max_flow_or_pressure_range"] {
        fields.raw(key);
    }
    let name = fields.text("name", false).to_owned();
    let quantity = [Pressure, Flow][fields.word("pump", "pump control", &["pressure", "flow"], None)];
    let setpoint = fields.number(quantity.noun(), quantity.noun(), level(quantity), None);
    let pump = Pump::Controlled { quantity, setpoint, limit: limit(fields, quantity.other()) };
    let seconds = fields.number("seconds", "duration", SECONDS, None);
    let temperature_c = fields.number("temperature", "temperature", TEMPERATURE, None);
    let is_smooth = fields.word("transition", "ramp", &["fast", "smooth"], Some(0)) == 1;
    let stops = [exit(fields), amount_stop(fields, "volume", Pumped), amount_stop(fields, "weight", Weight)];
    Phase {
        name,
        ramp: is_smooth.then_some(SMOOTH),
        stops: stops.into_iter().flatten().collect(),
        ..plain(fields.path(""), seconds, temperature_c, pump)
    }
}

fn limit(fields: &Fields, quantity: Quantity) -> f64 {
    let value = |fields: &Fields, key| fields.unless_zero(key, &format!("{} limit", quantity.noun()), level(quantity));
    let in_json = fields.within("limiter", false, |limiter| {
        limiter.raw("range");
        value(limiter, "value")
    });
    in_json.or(value(fields, "max_flow_or_pressure")).unwrap_or_default()
}

fn exit(fields: &Fields) -> Option<Stop> {
    // Tcl keeps the values of the exits that are not chosen.
    for key in TCL_EXITS.map(|(_, key, ..)| key).into_iter().chain(["exit_type"]) {
        fields.raw(key);
    }
    if is_on(fields, "exit_if") {
        let (_, key, quantity, above) = TCL_EXITS[fields.one_of("exit_type", &TCL_EXITS.map(|exit| exit.0), None)];
        return exit_stop(fields, key, quantity, above);
    }
    fields.raw("exit").filter(|exit| !exit.is_null())?;
    fields.within("exit", true, |exit| {
        let quantity = [Pressure, Flow, Weight][exit.one_of("type", &["pressure", "flow", "weight"], None)];
        exit_stop(exit, "value", quantity, exit.one_of("condition", &["over", "under"], None) == 0)
    })
}

/// Nothing falls under 0, so such an exit is off.
pub fn exit_stop(fields: &Fields, key: &'static str, quantity: Quantity, above: bool) -> Option<Stop> {
    let value = fields.bounded(key, Range::of_stop(quantity), None);
    (above || value > 0.0).then(|| fields.stop(key, quantity, above, value))
}

/// A stop at a weight or a volume, which is off at 0.
pub fn amount_stop(fields: &Fields, key: &'static str, quantity: Quantity) -> Option<Stop> {
    let value = fields.bounded(key, Range::of_stop(quantity), Some(0.0));
    (value > 0.0).then(|| fields.stop(key, quantity, true, value))
}
