//! Writes `roast.jsonl`. Its readers know only RoastPilot's rows, so any other event goes into the `annotations` of
//! the row before it or, if that one has been written already, of the row after it.

use demitasse_contract::roasts::Roast;
use demitasse_contract::to_object;
use serde_json::{Value as Json, json};

use crate::timeline::{MarkKind, WINDOW, utc};

pub const FILE: &str = "roast.jsonl";
const VERSION: u32 = 1;
const TIME: &str = "monotonic_seconds";

/// A roast from any source as a whole log. One with no session gets an id made from its start time.
pub fn convert(mut roast: Roast) -> Vec<u8> {
    /// These describe the file that the roast came from, or are in every row.
    const LEFT_OUT: [&str; 5] = ["format", "samples", "session_id", "started_at_unix_s", "sample_interval_seconds"];
    let details = Json::from(to_object(&roast.details));
    let started_unix_s = details["started_at_unix_s"].as_f64().unwrap_or_default();
    let id = details["session_id"].as_str().map_or(format!("{:032x}", started_unix_s as u64), |id| format!("{id:.64}"));
    roast.details.retain(|detail| !LEFT_OUT.contains(&detail.name.as_str()));
    Writer::new(id, started_unix_s, details["simulated"] == true).write(&roast)
}

#[derive(Default)]
pub(crate) struct Writer {
    session_id: String,
    started_unix_s: f64,
    simulated: bool,
    has_rows: bool,
    /// They are waiting for the next row.
    pub annotations: Vec<Json>,
}

impl Writer {
    pub fn new(session_id: String, started_unix_s: f64, simulated: bool) -> Self {
        Self { session_id, started_unix_s, simulated, ..Self::default() }
    }

    /// The lines for the next part of a roast. Events keep the order recorded, so that corrections still come last.
    pub fn write(&mut self, part: &Roast) -> Vec<u8> {
        let mut rows: Vec<(Json, Vec<Json>)> = Vec::new();
        let mut samples = (0..part.time_s.len()).peekable();
        for event in &part.events {
            while let Some(sample) = samples.next_if(|&sample| part.time_s[sample] < event.time_s || rows.is_empty()) {
                rows.push((telemetry(part, sample), self.annotations.split_off(0)));
            }
            let mut row = event.to_json();
            if event.kind == WINDOW {
                row = row["payload"].take();
                (row["type"], row[TIME]) = (WINDOW.into(), event.time_s.into());
            } else if MarkKind::named(&event.kind).is_some() {
                row["type"] = "event".into();
            } else {
                rows.last_mut().map_or(&mut self.annotations, |(_, annotations)| annotations).push(row);
                continue;
            }
            rows.push((row, self.annotations.split_off(0)));
        }
        rows.extend(samples.map(|sample| (telemetry(part, sample), self.annotations.split_off(0))));
        rows.into_iter().flat_map(|(row, annotations)| self.line(row, annotations, part).into_bytes()).collect()
    }

    fn line(&mut self, mut row: Json, annotations: Vec<Json>, part: &Roast) -> String {
        row["session_id"] = self.session_id.as_str().into();
        row["recorded_at_utc"] = utc(self.started_unix_s + row[TIME].as_f64().unwrap_or_default()).into();
        if self.simulated {
            row["simulated"] = true.into();
        }
        if !annotations.is_empty() {
            row["annotations"] = annotations.into();
        }
        if !std::mem::replace(&mut self.has_rows, true) {
            (row["log_version"], row["details"]) = (VERSION.into(), to_object(&part.details).into());
        }
        row.sort_all_objects();
        format!("{row}\n")
    }
}

fn telemetry(roast: &Roast, sample: usize) -> Json {
    let value = |name| roast.reading(name, sample);
    let degrees = |name| value(name).map(|celsius| (celsius * 1000.0).round() / 1000.0);
    let level = |name| value(name).map(|level| level.round() as i64);
    json!({
        "type": "telemetry",
        TIME: roast.time_s[sample],
        "bean_temp_c": degrees("bean_temp_c"),
        "env_temp_c": degrees("env_temp_c"),
        "heat_level_percent": level("heat_level_percent"),
        "fan_level_percent": level("fan_level_percent"),
        "cooling_on": level("cooling_on") == Some(1),
    })
}
