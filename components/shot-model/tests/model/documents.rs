//! Profiles for the tests, from valid JSON documents of the three machines. Nothing is checked.

use demitasse_sdk::contract::profiles::Quantity::{Flow, Pressure, Pumped, Time, Weight};
use demitasse_sdk::contract::profiles::{
    Control, Curve, Firmware, Level, Origin, Phase, Profile, Pump, Quantity, Ramp, Stop,
};
use serde_json::Value;

fn number(value: &Value) -> f32 {
    value.as_f64().or_else(|| value.as_str()?.parse().ok()).unwrap_or(0.0) as f32
}

/// Zero and absence both mean off.
fn set(value: &Value) -> Option<f32> {
    Some(number(value)).filter(|number| *number != 0.0)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn stop(quantity: Quantity, above: bool, value: &Value) -> Option<Stop> {
    Some(Stop { quantity, above, value: set(value)? })
}

fn pump(by_pressure: bool, setpoint: &Value, limit: &Value) -> Pump {
    let level = |value| if value == -1.0 { Level::Hold } else { Level::Fixed(value) };
    let control = Control { setpoint: level(number(setpoint)), limit: set(limit).map(level) };
    if by_pressure { Pump::Pressure(control) } else { Pump::Flow(control) }
}

fn ramp(curve: &Value, over: Quantity, length: Option<f32>) -> Option<Ramp> {
    let curve = match &*text(curve).to_lowercase().replace('_', "-") {
        "linear" | "smooth" => Curve::Linear,
        "ease-in" => Curve::EaseIn,
        "ease-out" => Curve::EaseOut,
        "ease-in-out" => Curve::EaseInOut,
        _ => return None,
    };
    Some(Ramp { curve, over, length })
}

fn quantity(word: &Value) -> Quantity {
    match text(word) {
        "volumetric" => Weight,
        "pressure" => Pressure,
        "flow" => Flow,
        "pumped" => Pumped,
        _ => Time,
    }
}

fn profile(firmware: Firmware, phases: Vec<Phase>, stops: Vec<Stop>) -> Profile {
    let name = String::new();
    Profile { firmware, name, temperature_c: 93.0, dose_g: None, weight_overrides_time: false, phases, stops }
}

pub fn gaggimate(document: &Value) -> Profile {
    let phase = |(phase, place): (&Value, u32)| {
        let (control, transition) = (&phase["pump"], &phase["transition"]);
        let target = |target: &Value| stop(quantity(&target["type"]), target["operator"] != "lte", &target["value"]);
        Phase {
            number: place,
            name: text(&phase["name"]).into(),
            valve_open: phase["valve"] != 0,
            duration_s: set(&phase["duration"]),
            temperature_c: set(&phase["temperature"]),
            pump: match text(&control["target"]) {
                "pressure" => pump(true, &control["pressure"], &control["flow"]),
                "flow" => pump(false, &control["flow"], &control["pressure"]),
                _ => Pump::Power(number(control)),
            },
            origin: if transition["adaptive"] == true { Origin::Measured } else { Origin::Previous },
            ramp: ramp(&transition["type"], quantity(&transition["target"]), set(&transition["duration"])),
            stops: list(&phase["targets"]).filter_map(target).collect(),
        }
    };
    let phases = list(&document["phases"]).zip(0..).map(phase).collect();
    Profile { weight_overrides_time: document["type"] == "standard", ..profile(Firmware::Gaggimate, phases, vec![]) }
}

pub fn gaggiuino(document: &Value) -> Profile {
    let phase = |(phase, number): (&Value, u32)| {
        let (target, stops) = (&phase["target"], &phase["stopConditions"]);
        let keys = [
            (Pressure, true, "pressureAbove"),
            (Pressure, false, "pressureBelow"),
            (Flow, true, "flowAbove"),
            (Flow, false, "flowBelow"),
            (Weight, true, "weight"),
            (Pumped, true, "waterPumpedInPhase"),
        ];
        Phase {
            number,
            name: text(&phase["name"]).into(),
            valve_open: true,
            duration_s: set(&stops["time"]).map(|ms| ms / 1e3),
            temperature_c: None,
            pump: pump(phase["type"] == "PRESSURE", &target["end"], &phase["restriction"]),
            origin: set(&target["start"]).map_or(Origin::Measured, Origin::Fixed),
            ramp: ramp(&target["curve"], Time, set(&target["time"]).map(|ms| ms / 1e3)),
            stops: keys.into_iter().filter_map(|(quantity, above, key)| stop(quantity, above, &stops[key])).collect(),
        }
    };
    let phases = list(&document["phases"]).zip(0..).filter(|(phase, _)| phase["skip"] != true).map(phase);
    let all = &document["globalStopConditions"];
    let time = set(&all["time"]).map(|ms| Stop { quantity: Time, above: true, value: ms / 1e3 });
    let stops = [time, stop(Weight, true, &all["weight"]), stop(Pumped, true, &all["waterPumped"])];
    profile(Firmware::Gaggiuino, phases.collect(), stops.into_iter().flatten().collect())
}

pub fn decent(document: &Value) -> Profile {
    let phase = |(step, number): (&Value, u32)| {
        let (exit, control) = (&step["exit"], text(&step["pump"]));
        let stops = [
            stop(quantity(&exit["type"]), exit["condition"] == "over", &exit["value"]),
            stop(Pumped, true, &step["volume"]),
            stop(Weight, true, &step["weight"]),
        ];
        Phase {
            number,
            name: text(&step["name"]).into(),
            valve_open: true,
            duration_s: Some(self::number(&step["seconds"])),
            temperature_c: set(&step["temperature"]),
            pump: pump(control == "pressure", &step[control], &step["limiter"]["value"]),
            origin: Origin::Measured,
            ramp: ramp(&step["transition"], Time, None),
            stops: stops.into_iter().flatten().collect(),
        }
    };
    let phases = list(&document["steps"]).zip(0..).map(phase).collect();
    profile(Firmware::Decent, phases, Vec::from_iter(stop(Weight, true, &document["target_weight"])))
}
