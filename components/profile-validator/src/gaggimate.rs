//! The GaggiMate schema, and how its firmware reads each field.

use serde_json::Value;

use crate::fields::{Fields, Range};
use crate::model::Quantity::{self, Flow, Pressure, Pumped, Ratio, Time, Weight};
use crate::model::{
    CURVES, Firmware, GAGGIMATE_CURVES, LONGEST_PHASE_S, Measure, Origin, Phase, Profile, Pump, Ramp, SHORTEST_PHASE_S,
    Stop, quoted,
};

pub const TARGETS: [(&str, Quantity); 5] =
    [("volumetric", Weight), ("pressure", Pressure), ("flow", Flow), ("pumped", Pumped), ("ratio", Ratio)];
const LARGEST_MESSAGE_BYTES: usize = 64 << 10;
const LONGEST_LOGGED_ID: usize = 31;

pub fn read(fields: &Fields, text_bytes: usize) -> Profile {
    // It is sent without its layout, so a long text may still fit.
    let bytes = if text_bytes < LARGEST_MESSAGE_BYTES { text_bytes } else { fields.json.to_string().len() };
    if bytes >= LARGEST_MESSAGE_BYTES {
        fields.error(
            "too_large",
            "",
            &format!("it takes {bytes} bytes and the machine reads under 64 KiB. Shorten it."),
        );
    }
    check_id(fields);
    for key in ["favorite", "selected"] {
        fields.typed(key, false, "true or false", Value::as_bool);
    }
    let name = fields.title("label");
    if !fields.text("description", false).is_empty() {
        fields.particular("description", "the description");
    }
    let utility = fields.flag("utility", "utility");
    if utility {
        fields.particular("utility", "the mark as a cleaning program");
    }
    Profile {
        format: Firmware::Gaggimate,
        name,
        utility,
        makes_espresso: !utility,
        weight_overrides_time: fields.word("type", "type", &["standard", "pro"], None) == 0,
        temperature_c: fields.number("temperature", "temperature", Range::TEMPERATURE, None),
        dose_g: fields.unless_zero("dose", "dose", Range::DOSE),
        phases: fields.phases("phases", |index, fields| Some(phase(index, fields))),
        stops: Vec::new(),
    }
}

/// The id becomes a file name on the machine, unchecked there.
fn check_id(fields: &Fields) {
    let plain = |id: &&str| id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
    let id =
        fields.typed("id", false, "only letters, digits, _ and -, or leave it out", |id| id.as_str().filter(plain));
    if id.is_some_and(|id| id.len() > LONGEST_LOGGED_ID) {
        fields.warn(
            "long_id",
            "id",
            &format!("shot logs keep only {LONGEST_LOGGED_ID} characters of `id`. Shorten it."),
        );
    }
}

fn phase(index: usize, fields: &Fields) -> Phase {
    let name = fields.text("name", true).to_owned();
    let kind = fields.typed("phase", true, "preinfusion or brew", Value::as_str).unwrap_or("brew");
    if !["preinfusion", "brew", "decline"].contains(&kind) {
        let message =
            format!("`phase` is {}, which the machine stores as brew. Use preinfusion or brew.", quoted(&kind.into()));
        fields.warn("unknown_phase_kind", "phase", &message);
    }
    let preinfusion = kind == "preinfusion";
    fields.record("phase", "kind", if preinfusion { kind } else { "brew" }, "");
    let valve = fields
        .typed("valve", true, "1 (open) or 0 (closed)", |valve| valve.as_f64().filter(|v| [0.0, 1.0].contains(v)));
    fields.record("valve", "valve", valve, "");
    let seconds = Range { least: SHORTEST_PHASE_S, ..Range::up_to(LONGEST_PHASE_S, "s") };
    let duration_s = fields.number("duration", "duration", seconds, None);
    let temperature_c = fields.phase_temperature("temperature");
    let pump = pump(fields);
    let (origin, ramp) = fields.within("transition", false, transition);
    Phase {
        index,
        step: None,
        name,
        preinfusion,
        valve_open: valve != Some(0.0),
        duration_s: Some(duration_s),
        temperature_c,
        pump,
        origin,
        ramp: ramp.filter(|_| matches!(pump, Pump::Controlled { .. })),
        stops: fields.each("targets", stop),
    }
}

fn pump(fields: &Fields) -> Pump {
    let wanted = "a whole percentage, or an object with target, pressure and flow";
    match fields.typed("pump", true, wanted, |pump| (pump.is_object() || pump.is_number()).then_some(pump)) {
        Some(Value::Object(_)) => fields.within("pump", true, controlled_pump),
        Some(number) => {
            let mut percent = fields.bounded("pump", Range::up_to(100.0, "%"), None);
            if number.is_f64() && percent != 0.0 {
                let message = format!(
                    "`pump` is {number}, and the machine does not pump at all for a number with a decimal point."
                );
                fields.warn("fractional_pump_power", "pump", &format!("{message} Write {}.", percent.round()));
                percent = 0.0;
            }
            fields.record("pump", "pump power", percent, "%");
            Pump::Power(percent)
        }
        None => Pump::Power(0.0),
    }
}

fn controlled_pump(fields: &Fields) -> Pump {
    let quantity = [Pressure, Flow][fields.word("target", "pump control", &["pressure", "flow"], None)];
    let level = |of: Quantity, label: &str, default| {
        fields.number(of.noun(), label, Range { may_hold: true, ..Range::of_pump(of) }, default)
    };
    let setpoint = level(quantity, quantity.noun(), None);
    let limit = level(quantity.other(), &format!("{} limit", quantity.other().noun()), Some(0.0));
    Pump::Controlled { quantity, setpoint, limit }
}

fn transition(fields: &Fields) -> (Origin, Option<Ramp>) {
    let curve = fields.word("type", "ramp", &GAGGIMATE_CURVES, Some(0));
    let over =
        [Time, Weight, Pumped][fields.word("target", "ramp measure", &["time", "volumetric", "pumped"], Some(0))];
    let length = fields.number("duration", "ramp length", Range::of_stop(over), Some(0.0));
    let adaptive = fields.flag("adaptive", "ramp from the measured value");
    let origin = if adaptive { Origin::Measured } else { Origin::Previous };
    // The schema calls a length of 0 instant; the firmware stretches it over the phase.
    (origin, CURVES[curve].map(|curve| Ramp { curve, over, length: (length != 0.0).then_some(length) }))
}

fn stop(fields: &Fields) -> Option<Stop> {
    let kinds = TARGETS.map(|(word, _)| word).join(", ");
    let kind = fields.typed("type", true, &format!("one of {kinds}"), Value::as_str);
    let quantity = TARGETS.into_iter().find(|(word, _)| Some(*word) == kind).map(|(_, quantity)| quantity);
    // The firmware takes any other word for `lte`, which would turn the stop round.
    let above = fields.one_of("operator", &["gte", "lte"], Some(0)) == 0;
    let value = fields.bounded("value", Range::of_stop(quantity.unwrap_or(Weight)), None);
    let Some(quantity) = quantity else {
        let shown = quoted(&kind?.into());
        let advice = format!("Use one of {kinds}; volumetric is the weight in the cup.");
        fields.warn(
            "dropped_target",
            "type",
            &format!("the machine silently drops a target of type {shown}. {advice}"),
        );
        fields.particular("type", &format!("the target of type {shown}"));
        return None;
    };
    if quantity == Weight && value == 0.0 {
        let message = "a weight stop of 0 is off on newer firmware, but 1.8.1 ends the phase at once. Leave it out.";
        fields.warn("zero_weight_stop", "value", message);
        return None;
    }
    Some(fields.stop("value", quantity, above, value))
}
