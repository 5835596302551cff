//! Every field of a GaggiMate profile that changes a shot, as the firmware reads it.

use serde_json::Value;

use crate::device::outline::{self, Part, if_set, number, quoted, unless_zero};

pub fn outline(profile: &Value) -> Vec<Part> {
    let text = |key: &str| quoted(profile[key].as_str().unwrap_or_default());
    let whole = vec![
        ("name", text("label")),
        ("temperature", format!("{} °C", number(&profile["temperature"]))),
        ("dose", unless_zero(number(&profile["dose"]), "g")),
        ("type", if profile["type"] == "pro" { "pro" } else { "standard" }.into()),
        ("purpose", if_set(profile["utility"] == true, "cleaning")),
        ("description", text("description")),
    ];
    let before = |index: usize| index.checked_sub(1).map_or(&Value::Null, |before| &profile["phases"][before]);
    outline::parts(profile, whole, |index, each| phase(each, before(index)))
}

fn phase(phase: &Value, before: &Value) -> Vec<(&'static str, String)> {
    let stops: Vec<_> = phase["targets"].as_array().into_iter().flatten().map(stop).collect();
    vec![
        ("pump", pump(phase, before)),
        ("ramp", ramp(&phase["transition"])),
        ("duration", format!("{} s", number(&phase["duration"]))),
        ("stop at", stops.join(" or ")),
        ("own temperature", unless_zero(number(&phase["temperature"]), "°C")),
        ("valve", if_set(phase["valve"] != true && number(&phase["valve"]) == 0.0, "closed")),
        ("stage", if_set(phase["phase"] == "preinfusion", "pre-infusion")),
    ]
}

fn pump(phase: &Value, before: &Value) -> String {
    let pump = &phase["pump"];
    if !pump.is_object() {
        return format!("{} % power with no pressure limit", number(pump));
    }
    let amount = |(quantity, unit): (&str, &str)| match number(&pump[quantity]) {
        ..0.0 if phase["transition"]["adaptive"] == true => format!("the {quantity} measured as the phase starts"),
        ..0.0 => match number(&before["pump"][quantity]) {
            ..0.0 => format!("the {quantity} that the phase before holds"),
            setting => format!("{setting} {unit} (as set for the phase before)"),
        },
        value => format!("{value} {unit}"),
    };
    let (pressure, flow) = (("pressure", "bar"), ("flow", "ml/s"));
    let (target, limit) = if pump["target"] == "pressure" { (pressure, flow) } else { (flow, pressure) };
    match (number(&pump[target.0]), number(&pump[limit.0])) {
        (0.0, 0.0) => amount(target),
        (_, 0.0) => format!("{} with no {} limit", amount(target), limit.0),
        _ => format!("{} limited to {}", amount(target), amount(limit)),
    }
}

fn ramp(ramp: &Value) -> String {
    let Some(curve) = ramp["type"].as_str().filter(|curve| *curve != "instant") else { return String::new() };
    let length = match (number(&ramp["duration"]), ramp["target"].as_str()) {
        (0.0, _) => "the whole phase".into(),
        (length, Some("volumetric")) => format!("{length} g"),
        (length, Some("pumped")) => format!("{length} ml"),
        (length, _) => format!("{length} s"),
    };
    let from = if ramp["adaptive"] == true { "measured" } else { "previous" };
    format!("{} over {length} from the {from} value", curve.escape_debug())
}

fn stop(stop: &Value) -> String {
    let unit = match stop["type"].as_str() {
        Some("volumetric") => "g in the cup",
        Some("pressure") => "bar",
        Some("flow") => "ml/s",
        Some("pumped") => "ml pumped",
        Some("ratio") => "times the dose",
        _ => "of an unknown kind",
    };
    let side = if stop["operator"].as_str().is_none_or(|operator| operator == "gte") { "≥" } else { "≤" };
    format!("{side} {} {unit}", number(&stop["value"]))
}
