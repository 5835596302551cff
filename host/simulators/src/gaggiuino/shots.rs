//! A shot in tenths, as the firmware logs it.

use serde_json::{Value, json};

use crate::brew::{Recording, Sample};

pub fn log(id: u32, timestamp: i64, profile_id: u32, profile: &Value, recording: &Recording) -> Value {
    let weight = |sample: &Sample| if sample.scale_connected { sample.weight_g } else { sample.estimated_weight_g };
    // The log ends with the pump, before the last drips.
    let samples: Vec<_> = recording.samples.iter().skip(1).take_while(|sample| !sample.settling).collect();
    let tenths = |read: &dyn Fn(&Sample) -> f32| -> Vec<u32> {
        samples.iter().map(|sample| (read(sample) * 10.0).round() as u32).collect()
    };
    let times = tenths(&|sample| sample.time_ms as f32 / 1e3);
    let mut profile = profile.clone();
    profile["id"] = profile_id.into();
    json!({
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
    })
}
