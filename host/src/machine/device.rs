//! What the host needs of any espresso machine. There is no operation here that makes one move.

use futures_util::future::BoxFuture;
use serde_json::{Map, Value};

use super::Outcome;
use super::config::Limits;
use crate::contract::figures::{self, Figure};
use crate::contract::machines::{Clamp, Machine, ProbeStep};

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
    pub readings: Vec<Figure>,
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

    /// The latest that the machine has said of itself.
    fn status(&self) -> Pending<'_, Status>;
    /// Waits, briefly, until `status` is newer than this call.
    fn refresh_status(&self) -> Pending<'_, ()>;

    /// For a machine with no index: its shots are numbered from 1 to this, with gaps. `None` if it has an index.
    fn last_shot(&self) -> Pending<'_, Option<u32>>;
    fn shot_index(&self) -> Pending<'_, Option<Vec<u8>>>;
    fn shot_file(&self, shot: u32) -> Pending<'_, Vec<u8>>;
    /// The start time as the file has it. With the number, it identifies a shot.
    fn shot_start(&self, file: &[u8]) -> Option<u32>;

    /// The machine chooses a new profile's id itself, and may use that of a deleted one.
    fn numbers_profiles(&self) -> bool;
    fn read_profile(&self, document: Value) -> StoredProfile;
    /// The last check. `stored` is the profile on the machine that `document` was made from.
    fn make_safe(&self, document: &Value, stored: Option<&Value>, rules: &Rules) -> Outcome<SafeProfile>;
    fn profiles(&self) -> Pending<'_, Vec<StoredProfile>>;
    fn save_profile<'a>(&'a self, id: &'a str, profile: &'a SafeProfile, is_new: bool) -> Pending<'a, StoredProfile>;
    fn select_profile<'a>(&'a self, id: &'a str) -> Pending<'a, ()>;
    fn delete_profile<'a>(&'a self, id: &'a str) -> Pending<'a, ()>;

    fn keeps_notes(&self) -> bool;
    /// Empty if the shot has none.
    fn notes(&self, shot: u32) -> Pending<'_, Note>;
    /// Replaces the whole note.
    fn save_notes<'a>(&'a self, shot: u32, note: &'a Note) -> Pending<'a, ()>;
}
