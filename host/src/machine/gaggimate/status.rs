//! The machine's state, put together from its `evt:status` frames.

use serde_json::{Map, Value};

use crate::machine::device::{Status, readings};

/// Bounds what a broken machine can make us remember.
const MOST_KEYS: usize = 256;
const MODES: [&str; 5] = ["standby", "brew", "steam", "water", "grind"];
const READINGS: [(&str, &str); 10] = [
    ("ct", "temperature_c"),
    ("tt", "target_temperature_c"),
    ("pr", "pressure_bar"),
    ("pt", "target_pressure_bar"),
    ("fl", "pump_flow_ml_s"),
    ("wl", "water_level_percent"),
    ("puid", "profile_id"),
    ("p", "profile_name"),
    ("bc", "scale_connected"),
    ("cp", "pressure_sensor"),
];

#[derive(Default)]
pub struct Merged {
    values: Map<String, Value>,
    /// How many frames have told whether a shot is running.
    pub live_frames: u64,
}

impl Merged {
    /// Newer firmware sends readings and settings in separate frames, where an absent key keeps its value.
    /// Older firmware sends both at once, and leaves `process` out when there is none.
    pub fn add(&mut self, frame: Map<String, Value>) {
        let has_readings = frame.contains_key("ct");
        self.live_frames += u64::from(has_readings || frame.contains_key("process"));
        if has_readings && frame.contains_key("m") {
            self.values.remove("process");
        }
        for (key, value) in frame {
            if self.values.len() < MOST_KEYS || key == "process" || self.values.contains_key(&key) {
                self.values.insert(key, value);
            }
        }
    }

    pub fn status(&self) -> Status {
        let get = |key: &str| self.values.get(key).unwrap_or(&Value::Null);
        let active = &get("process")["a"];
        let shot_running = active == true || active.as_f64().is_some_and(|active| active != 0.0);
        let mode = get("m").as_u64().and_then(|mode| MODES.get(mode as usize)).map(|mode| Value::from(*mode));
        let named = READINGS.iter().map(|(key, name)| (*name, get(key).clone()));
        let process = get("process");
        let of_shot = [
            ("weight_g", if get("bc") == true { get("cw").clone() } else { Value::Null }),
            ("elapsed_s", process["e"].as_f64().map(|milliseconds| milliseconds / 1e3).into()),
            ("phase", process["l"].clone()),
        ];
        let state = [("shot_running", shot_running.into()), ("mode", mode.unwrap_or_default())];
        let readings = readings(state.into_iter().chain(named).chain(of_shot));
        Status { shot_running, selected_profile: get("puid").as_str().map(Into::into), readings }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn after(frames: Value) -> Status {
        let mut merged = Merged::default();
        for frame in serde_json::from_value::<Vec<_>>(frames).unwrap() {
            merged.add(frame);
        }
        merged.status()
    }

    #[test]
    fn a_partial_frame_changes_only_what_it_names() {
        let status = after(json!([{"m": 1, "puid": "a"}, {"ct": 93, "process": {"a": 1}}, {"m": 1}, {"ct": 92}]));
        assert!(status.shot_running);
        assert_eq!(status.selected_profile.as_deref(), Some("a"));
        assert!(!after(json!([{"ct": 93, "process": {"a": 1}}, {"ct": 93, "process": null}])).shot_running);
    }

    #[test]
    fn a_whole_frame_without_a_process_ends_the_shot() {
        assert!(!after(json!([{"ct": 93, "m": 1, "process": {"a": 1}}, {"ct": 93, "m": 1}])).shot_running);
    }
}
