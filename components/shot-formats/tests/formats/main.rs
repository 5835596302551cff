//! Each format, from files written here by their published layouts.

mod gaggimate_json;
mod index;
mod other_machines;
mod slog;
mod slog_file;

use demitasse_sdk::contract::shots::Shot;
use serde_json::Value;

fn decode_json(file: &Value) -> Shot {
    shot_formats::decode(file.to_string().as_bytes()).unwrap()
}

/// The error's kind and text.
fn refusal(bytes: &[u8]) -> String {
    format!("{:?}", shot_formats::decode(bytes).unwrap_err())
}

#[track_caller]
fn assert_channels(shot: &Shot, expected: &[(&str, f32)]) {
    for (name, last) in expected {
        assert_eq!(shot.channel(name).and_then(<[f32]>::last), Some(last), "{name}");
    }
}
