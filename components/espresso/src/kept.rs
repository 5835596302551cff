//! The notes that are kept on this computer, matched to shots.

use serde_json::{Value, json};

use crate::bindings::library::StoredShot;
use crate::bindings::machine_read;
use crate::bindings::machines::KeptNote;
use crate::reply::{add_any, number};

pub struct Kept {
    notes: Vec<KeptNote>,
    pub warnings: Vec<String>,
}

impl Kept {
    pub fn read(shot: Option<u32>) -> Self {
        let (notes, warnings) = machine_read::kept_notes(shot);
        Self { notes, warnings }
    }

    /// Gaggimate MCP's notes are tied to no start.
    pub fn any_inherited(&self) -> bool {
        self.notes.iter().any(|note| note.shot_start.0 != note.shot_start.1)
    }

    /// The newest note on that number, of those that fit the shot's start if that is known.
    pub fn on(&self, shot: u32, raw_start: Option<u32>) -> Option<&KeptNote> {
        self.notes.iter().rfind(|note| {
            let (earliest, latest) = note.shot_start;
            note.shot == shot && raw_start.is_none_or(|start| (earliest..=latest).contains(&start))
        })
    }

    pub fn of(&self, shot: &StoredShot) -> Option<&KeptNote> {
        self.on(shot.number?, Some(shot.raw_start))
    }
}

impl KeptNote {
    /// In the form of an entry of Gaggimate MCP's `ratings.json`.
    pub fn entry(&self) -> Value {
        let mut entry = json!({
            "shot_id": format!("{:06}", self.shot),
            "rating": self.notes.rating.map(number),
            "notes": self.notes.text,
            "timestamp": self.timestamp,
        });
        if self.waiting {
            entry["waiting"] = true.into();
        }
        add_any(&mut entry, "not_sent", self.withheld.clone());
        entry
    }
}
