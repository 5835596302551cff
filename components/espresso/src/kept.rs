//! The notes that are kept on this computer, matched to shots.

use serde_json::{Value, json};

use crate::bindings::machine_read;
use crate::bindings::machines::KeptNote;
use crate::reply::{add_any, parsed};

pub struct Kept {
    notes: Vec<KeptNote>,
    pub warnings: Vec<String>,
}

impl Kept {
    pub fn read(shot: Option<u32>) -> Self {
        let (notes, warnings) = machine_read::kept_notes(shot);
        Self { notes, warnings }
    }

    /// A number that we know to have belonged to another shot has no older notes to offer either.
    pub fn on(&self, shot: u32, raw_start_s: Option<f64>) -> Option<&KeptNote> {
        let mut same_number = self.notes.iter().rev().filter(|note| note.shot == shot);
        let is_this_shot = |note: &&KeptNote| note.shot_start.map(f64::from) == raw_start_s;
        let newest = same_number.clone().next().filter(|note| note.shot_start.is_none() || raw_start_s.is_none());
        newest.or_else(|| same_number.find(is_this_shot).filter(|note| note.shot_start.is_some()))
    }
}

impl KeptNote {
    pub fn values(&self) -> Value {
        parsed(&self.fields)
    }

    /// In the form of an entry of Gaggimate MCP's `ratings.json`.
    pub fn entry(&self) -> Value {
        let values = self.values();
        let mut entry = json!({
            "shot_id": format!("{:06}", self.shot),
            "rating": values["rating"],
            "notes": values["notes"],
            "timestamp": self.timestamp,
        });
        if self.waiting {
            entry["waiting"] = true.into();
        }
        add_any(&mut entry, "not_sent", self.withheld.clone());
        entry
    }
}
