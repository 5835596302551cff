//! Changes that wait for a person.

use serde_json::{Value, json};

use super::edit::Edit;
use super::equipment::Equipment;
use super::find::Wanted;
use super::weight::final_weight;
use super::{save, templates};
use crate::bindings::machines::{Draft, ProfileChange, ProfileSave};
use crate::bindings::profile_drafts;
use crate::reply::{Result, add_any, parsed};

/// Beside `draft`, whose own message the host replaces once the person has answered.
pub const NEEDS_APPROVAL: &str = "This is written only with the person's approval: see draft.";

pub enum Start<'a> {
    Template(&'a str),
    /// By its id on the machine.
    Profile(String),
}

/// A recommended profile, to be saved and selected.
pub struct Proposal<'a> {
    pub start: Start<'a>,
    pub label: Option<String>,
    pub temperature_c: Option<f64>,
    pub yield_g: Option<f64>,
    /// What the profile gave last time.
    pub last_yield_g: Option<f64>,
    /// Added to the time that the last phase may take.
    pub longer_s: Option<f64>,
    pub reason: String,
}

/// Makes a draft, and returns what belongs under a reply's `draft`.
pub fn propose(proposal: Proposal) -> Result<Value> {
    let Proposal { start, label, temperature_c, yield_g, last_yield_g, longer_s, reason } = proposal;
    let mut edit = Edit { final_weight: yield_g, longer_s, ..Edit::of(label, temperature_c)? };
    let send = |save| profile_drafts::propose(&ProfileChange::Save(save), true, &reason);
    let outcome = match start {
        Start::Template(name) => {
            let document = save::validated(templates::called(name)?.for_machine(&mut edit)?)?;
            send(ProfileSave { id: None, document, based_on: None, undo: false })?
        }
        Start::Profile(id) => {
            let profile = Wanted { id: Some(id), name: None }.on_machine()?;
            if final_weight(&mut parsed(&profile.document)).is_none() && !Equipment::of_machine()?.stops_by_weight {
                edit.pour_factor = edit.final_weight.take().zip(last_yield_g).map(|(wanted, last)| wanted / last);
            }
            save::edited(&profile, &edit, send)?
        }
    };
    let mut draft = outcome.draft.map_or_else(
        || json!({"status": "not_needed", "message": format!("'{}' is like this and selected.", outcome.profile.label)}),
        shown,
    );
    add_any(&mut draft, "clamped", outcome.clamps.into_iter().map(save::clamp));
    add_any(&mut draft, "warnings", save::warnings(&outcome.dropped, outcome.cautions));
    add_any(&mut draft, "not_carried_over", edit.losses);
    Ok(draft)
}

pub fn shown(Draft { id, title, changes, command }: Draft) -> Value {
    let message = format!("Nothing is written yet. The person approves it with `{command}` or on the local web page.");
    json!({"id": id, "status": "waiting", "title": title, "changes": changes, "message": message})
}
