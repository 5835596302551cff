//! A Gaggiuino profile run against the puck model, and logged in tenths as the firmware logs it.

use anyhow::Result;
use serde_json::{Value, json};

use crate::puck::{self, Sample};
use crate::pull::Pull;

const LONGEST_PHASE_S: f64 = 300.0;

pub fn pull(id: u32, timestamp: i64, profile_id: u32, profile: &Value, pull: &Pull) -> Result<Value> {
    let recording = puck::pull(&for_the_model(profile), &pull.setup()?)?;
    let weight = |sample: &Sample| if sample.scale_connected { sample.weight_g } else { sample.estimated_weight_g };
    let is_past =
        |key, reading: f32| set(&profile["globalStopConditions"][key]).is_some_and(|stop| f64::from(reading) > stop);
    // The log ends with the pump, before the last drips.
    let is_over = |sample: &Sample| {
        sample.settling
            || is_past("time", sample.time_ms as f32)
            || is_past("weight", weight(sample))
            || is_past("waterPumped", sample.water_pumped_ml)
    };
    let samples: Vec<_> = recording.samples.iter().skip(1).take_while(|sample| !is_over(sample)).collect();
    let tenths = |read: &dyn Fn(&Sample) -> f32| -> Vec<u32> {
        samples.iter().map(|sample| (read(sample) * 10.0).round() as u32).collect()
    };
    let times = tenths(&|sample| sample.time_ms as f32 / 1e3);
    let mut profile = profile.clone();
    profile["id"] = profile_id.into();
    Ok(json!({
        "id": id, "timestamp": timestamp, "duration": times.last(), "simulated": true, "profile": profile,
        "datapoints": {
            "timeInShot": times,
            "pressure": tenths(&|sample| sample.pressure_bar),
            "pumpFlow": tenths(&|sample| sample.pump_flow_ml_s),
            "weightFlow": tenths(&|sample| sample.scale_flow_g_s),
            "temperature": tenths(&|sample| sample.temperature_c),
            "shotWeight": tenths(&weight),
            "waterPumped": tenths(&|sample| sample.water_pumped_ml),
            "targetTemperature": tenths(&|sample| sample.target_temperature_c),
            "targetPumpFlow": tenths(&|sample| sample.target_flow_ml_s),
            "targetPressure": tenths(&|sample| sample.target_pressure_bar),
        },
    }))
}

/// 0 and absence both mean off.
fn set(value: &Value) -> Option<f64> {
    value.as_f64().filter(|number| *number > 0.0)
}

/// The model reads a GaggiMate's profile. There, every ramp starts from the measured value.
fn for_the_model(profile: &Value) -> Value {
    let or_zero = |value: &Value| set(value).unwrap_or(0.0);
    let phase = |phase: &Value| {
        let (target, stops) = (&phase["target"], &phase["stopConditions"]);
        let (end, limit) = (or_zero(&target["end"]), or_zero(&phase["restriction"]));
        let pump = match phase["type"].as_str() {
            Some("PRESSURE") => json!({"target": "pressure", "pressure": end, "flow": limit}),
            _ => json!({"target": "flow", "pressure": limit, "flow": end}),
        };
        let curve = target["curve"].as_str().unwrap_or("EASE_IN_OUT").to_lowercase().replace('_', "-");
        let targets = [
            (&stops["pressureAbove"], "pressure", "gte"),
            (&stops["pressureBelow"], "pressure", "lte"),
            (&stops["flowAbove"], "flow", "gte"),
            (&stops["flowBelow"], "flow", "lte"),
            (&stops["waterPumpedInPhase"], "pumped", "gte"),
            (&stops["weight"], "volumetric", "gte"),
        ];
        let targets =
            targets.map(|(value, kind, side)| Some(json!({"type": kind, "operator": side, "value": set(value)?})));
        json!({
            "valve": 1,
            "pump": pump,
            "duration": set(&stops["time"]).map_or(LONGEST_PHASE_S, |time| time / 1e3),
            "temperature": or_zero(&phase["waterTemperature"]),
            "transition": {"type": curve, "duration": or_zero(&target["time"]) / 1e3, "adaptive": true},
            "targets": targets.into_iter().flatten().collect::<Vec<_>>(),
        })
    };
    let phases = profile["phases"].as_array().into_iter().flatten().filter(|phase| phase["skip"] != true);
    json!({"type": "pro", "temperature": or_zero(&profile["waterTemperature"]), "phases": phases.map(phase).collect::<Vec<_>>()})
}
