//! One session's append-only record. A mark is corrected by a later entry, never in place.

use serde_json::{Value as Json, json};

use super::policy::{Controls, Reading};
use demitasse_contract::figures::{Channel, Figure, Value};
use demitasse_contract::roasts::{Roast, RoastEvent};
use demitasse_contract::to_object;

pub const CHARGE: &str = "beans_added";
pub const FIRST_CRACK: &str = "first_crack_detected";
pub const DROP: &str = "beans_dropped";
pub const COOLING_STARTED: &str = "cooling_started";
pub const COOLING_STOPPED: &str = "cooling_stopped";
pub const FAULT: &str = "fault";
pub const ALERT: &str = "alert";
pub const COMMAND: &str = "command";
/// A model's score for one window of audio.
pub const WINDOW: &str = "fc_window";

/// RoastPilot's kinds of event and the phase that each leads to. The first that a session has decides.
const PHASES: [(&str, &str); 6] = [
    (FAULT, "fault"),
    (COOLING_STOPPED, "complete"),
    (COOLING_STARTED, "cooling"),
    (DROP, "dropped"),
    (FIRST_CRACK, "development"),
    (CHARGE, "roasting"),
];

#[derive(Clone, Copy)]
pub struct Sample {
    pub time_s: f64,
    pub reading: Reading,
    pub controls: Controls,
}

#[derive(Default)]
pub struct Timeline {
    pub samples: Vec<Sample>,
    /// Marks, alerts and commands, in the order recorded.
    pub events: Vec<RoastEvent>,
    pub now_s: f64,
    /// When the session stopped being active.
    pub stopped_s: Option<f64>,
    /// Nothing more is sampled. After a fault that is only once cooling has been stopped.
    pub closed: bool,
}

/// How much of a timeline a reader has had.
#[derive(Clone, Copy, Default)]
pub struct Cursor {
    samples: usize,
    events: usize,
}

impl Timeline {
    pub fn is_active(&self) -> bool {
        self.stopped_s.is_none()
    }

    pub fn mark(&self, kind: &str) -> Option<&RoastEvent> {
        mark(&self.events, kind)
    }

    pub fn phase(&self) -> &'static str {
        phase(&self.events)
    }

    /// What is new since `cursor`, which moves past it.
    pub fn since(&self, cursor: &mut Cursor) -> (Vec<Sample>, Vec<RoastEvent>) {
        let from = std::mem::replace(cursor, Cursor { samples: self.samples.len(), events: self.events.len() });
        (self.samples[from.samples..].to_vec(), self.events[from.events..].to_vec())
    }

    /// The samples from `from_s` on, with every mark and alert.
    pub fn roast(&self, from_s: f64, mut details: Vec<Figure>) -> Roast {
        let samples = &self.samples[self.samples.partition_point(|sample| sample.time_s < from_s)..];
        let channel = |name: &str, value: fn(&Sample) -> f32| Channel {
            name: name.into(),
            values: samples.iter().map(value).collect(),
        };
        details.extend(self.stopped_s.into_iter().flat_map(|stopped_s| figures(json!({"stopped_s": stopped_s}))));
        Roast {
            time_s: samples.iter().map(|sample| sample.time_s).collect(),
            channels: vec![
                channel("bean_temp_c", |sample| sample.reading.bean_c as f32),
                channel("env_temp_c", |sample| sample.reading.env_c as f32),
                channel("heat_level_percent", |sample| sample.controls.heat.into()),
                channel("fan_level_percent", |sample| sample.controls.fan.into()),
                channel("cooling_on", |sample| u8::from(sample.controls.cooling).into()),
            ],
            events: self.events.iter().filter(|event| event.kind != COMMAND).cloned().collect(),
            details,
            warnings: Vec::new(),
        }
    }
}

pub fn is_mark(event: &RoastEvent) -> bool {
    PHASES.iter().any(|(kind, _)| *kind == event.kind)
}

/// The mark of this kind that counts: the last, unless that withdraws it.
pub fn mark<'a>(events: &'a [RoastEvent], kind: &str) -> Option<&'a RoastEvent> {
    let is_withdrawal = |figure: &Figure| figure.name == "withdrawn" && matches!(figure.value, Value::Flag(true));
    events.iter().rfind(|event| event.kind == kind).filter(|event| !event.payload.iter().any(is_withdrawal))
}

pub fn phase(events: &[RoastEvent]) -> &'static str {
    PHASES.iter().find(|(kind, _)| mark(events, kind).is_some()).map_or("pre_roast", |(_, phase)| phase)
}

/// The phase that an event leads to.
pub fn phase_after(kind: &str) -> &'static str {
    PHASES.iter().find(|(known, _)| *known == kind).map_or("pre_roast", |(_, phase)| phase)
}

pub fn event(kind: &str, time_s: f64, payload: Vec<Figure>) -> RoastEvent {
    RoastEvent { kind: kind.into(), time_s, payload }
}

/// A flat JSON object as figures.
pub fn figures(object: Json) -> Vec<Figure> {
    let Json::Object(entries) = object else { return Vec::new() };
    let value = |json| match json {
        Json::Bool(flag) => Value::Flag(flag),
        Json::String(text) => Value::Text(text),
        other => other.as_f64().map_or(Value::Absent(String::new()), Value::Number),
    };
    entries.into_iter().map(|(name, json)| Figure { name, value: value(json) }).collect()
}

/// As RoastPilot writes times.
pub fn utc(unix_s: f64) -> String {
    let moment = jiff::Timestamp::from_microsecond((unix_s * 1e6).round() as i64).unwrap_or_default();
    format!("{:.6}", moment.display_with_offset(jiff::tz::Offset::UTC))
}

pub fn unix_now_s() -> f64 {
    jiff::Timestamp::now().as_microsecond() as f64 / 1e6
}

impl Controls {
    pub fn to_json(self) -> Json {
        json!({"heat_level_percent": self.heat, "fan_level_percent": self.fan, "cooling_on": self.cooling})
    }
}

impl Sample {
    pub fn to_json(self) -> Json {
        let mut row = self.controls.to_json();
        row["monotonic_seconds"] = self.time_s.into();
        row["bean_temp_c"] = self.reading.bean_c.into();
        row["env_temp_c"] = self.reading.env_c.into();
        row
    }
}

pub fn event_json(event: &RoastEvent) -> Json {
    json!({"kind": event.kind, "monotonic_seconds": event.time_s, "payload": to_object(&event.payload)})
}
