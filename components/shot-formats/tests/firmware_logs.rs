//! Logs that GaggiMate's own code wrote, against the values that its own parser reads from them.

use std::path::Path;

use demitasse_sdk::Named;
use demitasse_sdk::contract::figures::Figure;
use serde_json::Value;

const CHANNELS: [(&str, &str); 10] = [
    ("tt", "target_temperature_c"),
    ("ct", "temperature_c"),
    ("tp", "target_pressure_bar"),
    ("cp", "pressure_bar"),
    ("fl", "pump_flow_ml_s"),
    ("tf", "target_flow_ml_s"),
    ("pf", "puck_flow_ml_s"),
    ("vf", "scale_flow_g_s"),
    ("v", "weight_g"),
    ("ev", "estimated_weight_g"),
];

#[test]
fn every_log_and_index_reads_as_the_firmware_reads_it() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/corpus/espresso/firmware");
    let Ok(expected) = std::fs::read(folder.join("expected.json")) else {
        return eprintln!("skipped: {} is absent", folder.display());
    };
    let expected: Value = serde_json::from_slice(&expected).unwrap();
    let files = expected["files"].as_object().unwrap();
    assert!(!files.is_empty());
    for (name, expected) in files {
        let bytes = std::fs::read(folder.join(name)).unwrap();
        if name.ends_with(".slog") { assert_log(name, &bytes, expected) } else { assert_index(name, &bytes, expected) }
    }
}

fn assert_log(name: &str, bytes: &[u8], expected: &Value) {
    let (shot, samples) = (shot_formats::decode(bytes).unwrap(), expected["samples"].as_array().unwrap());
    let column = |key: &str, divisor: f64| -> Vec<f32> {
        samples.iter().map(|sample| (sample[key].as_f64().unwrap() / divisor) as f32).collect()
    };
    assert_eq!(shot.time_s, column("t", 1e3), "{name}");
    for (key, channel) in CHANNELS {
        // A channel that no instrument fed is left out.
        let read = shot.channel(channel).map_or_else(|| vec![0.0; samples.len()], <[f32]>::to_vec);
        assert_eq!(read, column(key, 1.0), "{channel} of {name}");
    }
    let phases = expected["phaseTransitions"].as_array().unwrap().iter();
    let phases = phases.map(|phase| ["sampleIndex", "phaseNumber", "phaseName"].map(|key| phase[key].clone()));
    let read = shot.phases.iter().map(|it| [Value::from(it.first_sample), it.number.into(), it.name.clone().into()]);
    assert_eq!(read.collect::<Vec<_>>(), phases.collect::<Vec<_>>(), "{name}");
    let ending = expected["finalExitReasonLabel"].as_str().map(|label| match label {
        "Volumetric target" => "weight",
        "Aborted" => "manual",
        other => other,
    });
    let details = &shot.details[..];
    assert_eq!(details.text("ended_by"), ending, "{name}");
    assert_eq!(details.text("profile_name"), expected["profile"].as_str(), "{name}");
    assert_shared(name, details, expected);
}

fn assert_index(name: &str, bytes: &[u8], expected: &Value) {
    let (entries, expected) = (shot_formats::decode_index(bytes).unwrap(), expected["entries"].as_array().unwrap());
    assert_eq!(entries.len(), expected.len(), "{name}");
    for (entry, expected) in entries.iter().zip(expected) {
        let details = &entry.details[..];
        assert_eq!(expected["id"], entry.id, "{name}");
        assert_eq!(details.text("profile_name"), expected["profileName"].as_str(), "{name}");
        assert_shared(name, details, expected);
        for (flag, key) in [("completed", "completed"), ("deleted", "deleted"), ("has_notes", "hasNotes")] {
            assert_eq!(details.flag(flag), expected[key].as_bool(), "{flag} in {name}");
        }
        let numbers = [
            ("rating", "rating"),
            ("avg_temperature_c", "avgTemp"),
            ("peak_pressure_bar", "maxPressure"),
            ("avg_flow_ml_s", "avgFlow"),
        ];
        for (number, key) in numbers {
            assert_eq!(details.number(number), expected[key].as_f64().filter(|it| *it > 0.0), "{number} in {name}");
        }
    }
}

/// What a log's header and an entry of the index both have.
fn assert_shared(name: &str, details: &[Figure], expected: &Value) {
    assert_eq!(details.text("profile_id"), expected["profileId"].as_str(), "{name}");
    assert_eq!(details.number("started_at_unix_s"), expected["timestamp"].as_f64(), "{name}");
    assert_eq!(details.number("duration_s"), expected["duration"].as_f64().map(|ms| ms / 1e3), "{name}");
    assert_eq!(details.number("final_weight_g"), expected["volume"].as_f64(), "{name}");
}
