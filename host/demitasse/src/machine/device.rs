//! What the host needs of any espresso machine. There is no operation here that makes one move.

use std::time::Instant;

use futures_util::future::BoxFuture;
use serde_json::{Map, Value};

use super::Outcome;
use super::config::Limits;
use super::stamp::Stamp;
use demitasse_contract::figures::{self, Figure};
use demitasse_contract::machines::{Clamp, Machine, MachineError, ProbeStep};

pub type Pending<'a, T> = BoxFuture<'a, Outcome<T>>;

/// A shot's notes, by GaggiMate's keys.
pub type Note = Map<String, Value>;

#[derive(Clone)]
pub struct StoredProfile {
    pub id: String,
    pub label: String,
    pub selected: bool,
    pub document: Value,
}

/// A profile that has passed the host's last check. Nothing else can be saved.
pub struct SafeProfile {
    /// Without an id, and with defaults spelt out, so that two which brew alike are equal.
    pub document: Value,
    pub label: String,
    pub clamps: Vec<Clamp>,
    pub dropped: Vec<String>,
    /// A sentence for each thing that was left out because the firmware misreads it.
    pub mended: Vec<String>,
    pub cautions: Vec<String>,
}

/// What a profile is checked against.
pub struct Rules<'a> {
    pub limits: Limits,
    /// Ends the label.
    pub mark: &'a str,
}

pub struct Status {
    pub shot_running: bool,
    pub selected_profile: Option<String>,
    /// Those of the next shot, as far as the machine tells them.
    pub targets: Targets,
    pub readings: Vec<Figure>,
}

/// What a person can change on a machine's display without saving it.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Targets {
    pub temperature_c: Option<f64>,
    pub weight_g: Option<f64>,
    /// Of all phases together.
    pub duration_s: Option<f64>,
}

/// For a failure to read a write back.
pub fn unconfirmed(error: MachineError) -> MachineError {
    MachineError::Timeout(format!("The change was sent, but is NOT confirmed. {}", error.message()))
}

/// For a write that was answered and not made. `change` completes "it did not".
pub fn not_done(change: &str) -> MachineError {
    MachineError::Device(format!("The machine answered, but it did not {change}. Its storage may be full."))
}

/// Without the tail that a machine's 32-bit numbers leave.
pub fn hundredths(number: f64) -> f64 {
    (number * 100.0).round() / 100.0
}

/// Leaves out those that the machine did not give.
pub fn readings(named: impl IntoIterator<Item = (&'static str, Value)>) -> Vec<Figure> {
    let figure = |(name, value): (&str, Value)| {
        let value = match value {
            Value::Bool(flag) => figures::Value::Flag(flag),
            Value::String(text) => figures::Value::Text(text),
            other => figures::Value::Number(other.as_f64()?),
        };
        Some(Figure { name: name.into(), value })
    };
    named.into_iter().filter_map(figure).collect()
}

pub trait Device: Send + Sync {
    fn describe(&self) -> Machine;
    fn probe(&self) -> BoxFuture<'_, Vec<ProbeStep>>;

    /// What the machine has said of itself after `since`, and within the last second. Fails if it stays silent.
    fn status_since(&self, since: Instant) -> Pending<'_, Status>;
    /// The firmware's version, if it tells it.
    fn firmware(&self) -> BoxFuture<'_, Option<String>>;

    /// For a machine with no index: its shots are numbered from 1 to this, with gaps. `None` if it has an index.
    fn last_shot(&self) -> Pending<'_, Option<u32>>;
    fn shot_index(&self) -> Pending<'_, Option<Vec<u8>>>;
    fn shot_file(&self, shot: u32) -> Pending<'_, Vec<u8>>;
    /// `None` if the file has no header.
    fn shot_stamp(&self, shot: u32, file: &[u8]) -> Option<Stamp>;
    /// Of every shot in an index, deleted ones too, by number.
    fn index_stamps(&self, index: &[u8]) -> Outcome<Vec<Stamp>>;

    /// The machine chooses a new profile's id itself, and may use that of a deleted one.
    fn numbers_profiles(&self) -> bool;
    fn read_profile(&self, document: Value) -> StoredProfile;
    /// The last check. `stored` is the profile on the machine that `document` was made from.
    fn make_safe(&self, document: &Value, stored: Option<&Value>, rules: &Rules) -> Outcome<SafeProfile>;
    fn profiles(&self) -> Pending<'_, Vec<StoredProfile>>;
    fn targets_of(&self, document: &Value) -> Targets;
    /// The profile as it runs once `targets` are dialled on the display.
    fn dialled(&self, document: &Value, targets: Targets) -> Value;
    /// After a restart it is back on its boot profile, whatever was selected.
    fn forgets_selection(&self) -> bool;

    // Each of these three succeeds only once the machine has been asked again, and shows the change.
    fn save_profile<'a>(
        &'a self,
        id: &'a str,
        profile: &'a SafeProfile,
        replaced: Option<&'a StoredProfile>,
    ) -> Pending<'a, StoredProfile>;
    fn select_profile<'a>(&'a self, id: &'a str) -> Pending<'a, ()>;
    fn delete_profile<'a>(&'a self, id: &'a str) -> Pending<'a, ()>;

    fn keeps_notes(&self) -> bool;
    /// Empty if the shot has none.
    fn notes(&self, shot: u32) -> Pending<'_, Note>;
    /// Replaces the whole note.
    fn save_notes<'a>(&'a self, shot: u32, note: &'a Note) -> Pending<'a, ()>;
}
