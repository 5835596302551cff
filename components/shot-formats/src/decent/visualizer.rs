//! A shot as visualizer.coffee's API gives it.

use demitasse_sdk::contract::shots::Shot;
use serde::Deserialize;

use super::{Curves, Profile, Recording};
use crate::Result;
use crate::json::{Series, Text, parse};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Download {
    start_time: Text,
    timeframe: Series,
    data: Curves,
}

pub fn decode(text: &str) -> Result<Shot> {
    let download: Download = parse(text)?;
    let start = download.start_time.0.parse::<jiff::Timestamp>();
    let recording = Recording {
        clock_s: start.map_or(f64::NAN, |start| start.as_second() as f64),
        elapsed: download.timeframe,
        curves: download.data,
        profile: Profile::default(),
        // The settings are keys of the same object.
        settings: parse(text)?,
    };
    recording.into_shot()
}
