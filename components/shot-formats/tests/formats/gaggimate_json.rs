use demitasse_sdk::Named;
use serde_json::{Value, json};

use crate::slog_file::version_5;
use crate::{decode_json, refusal};

/// The shot of `version_5`, as the web page exports it.
fn export() -> Value {
    let sample = |(t, raw)| {
        json!({"t": t, "tt": 93, "ct": 92.5, "tp": 9, "cp": 8.8, "fl": 2.15, "tf": 2.5, "pf": 1.98, "vf": -1.5,
            "v": 36.1, "ev": 40.2, "pr": 0.77, "systemInfo": {"raw": raw}})
    };
    json!({
        "id": "57", "version": 5, "profile": "Café", "timestamp": 1_780_000_000, "duration": 1100, "volume": 36.3,
        "notes": {"doseIn": "18", "grindSetting": "2,5", "rating": 4}, "data": null, "finalExitReason": 7,
        "phaseTransitions": [
            {"sampleIndex": 0, "phaseNumber": 0, "phaseName": "Fill"},
            {"sampleIndex": 2, "phaseNumber": 1, "phaseName": "Brew", "transitionReason": 2}],
        "samples": ([(0, 4), (250, 4), (500, 6), (750, 20)].map(sample)),
    })
}

#[test]
fn an_export_means_the_same_as_its_log() {
    let (exported, logged) = (decode_json(&export()), shot_formats::decode(&version_5()).unwrap());
    assert_eq!((&exported.time_s, &exported.channels), (&logged.time_s, &logged.channels));
    assert_eq!(exported.phases, logged.phases);
    let numbers = ["id", "dose_g", "rating", "pump_off_s"].map(|name| exported.details.number(name).unwrap());
    assert_eq!(numbers, [57.0, 18.0, 4.0, 0.75]);
    assert_eq!(exported.details.text("grind_setting"), Some("2,5"));
}

#[test]
fn a_byte_order_mark_and_line_ends_change_nothing() {
    let saved = format!("\u{FEFF}\r\n{:#}\r\n", export()).replace('\n', "\r\n");
    assert_eq!(shot_formats::decode(saved.as_bytes()).unwrap(), decode_json(&export()));
}

#[test]
fn an_early_export_does_not_pass_pump_flow_as_scale_flow() {
    let shot = decode_json(&json!({"version": "1", "profile": {"label": "Bloom", "phases": []},
        "samples": [{"t": 0, "cp": 1, "fl": 3, "vf": 3, "v": 0}, {"t": 100, "cp": 2, "fl": 4, "vf": 4, "v": 1}]}));
    assert_eq!(shot.channel("scale_flow_g_s"), None);
    assert_eq!(shot.channel("weight_g").unwrap(), [0.0, 1.0]);
    assert_eq!((shot.details.text("profile_name"), shot.details.number("duration_s")), (Some("Bloom"), Some(0.1)));
}

#[test]
fn a_series_with_many_gaps_is_left_out_with_a_warning() {
    let mut file = export();
    file["samples"][1]["cp"] = Value::Null;
    let shot = decode_json(&file);
    assert_eq!(shot.channel("pressure_bar"), None);
    assert!(shot.warnings[0].contains("pressure_bar is missing from 1 of 4"));
}

#[test]
fn a_start_in_milliseconds_is_the_same_moment() {
    let mut file = export();
    file["timestamp"] = 1_780_000_000_250_u64.into();
    assert_eq!(decode_json(&file).details.number("started_at_unix_s"), Some(1_780_000_000.0));
}

#[test]
fn too_many_samples_are_refused() {
    assert!(refusal(format!(r#"{{"samples": [{}{{}}]}}"#, "{},".repeat(100_000)).as_bytes()).contains("100000"));
}
