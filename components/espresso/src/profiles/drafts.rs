//! Changes that wait for a person.

use serde_json::{Value, json};

use super::edit::Edit;
use super::find::Wanted;
use super::{save, templates};
use crate::bindings::machines::{Draft, ProfileChange, ProfileSave};
use crate::bindings::profile_drafts;
use crate::reply::{Result, add_any};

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
    /// Added to the time that the last phase may take.
    pub longer_s: Option<f64>,
    pub reason: String,
}

/// Makes a draft, and returns what belongs under a reply's `draft`.
pub fn propose(Proposal { start, label, temperature_c, yield_g, longer_s, reason }: Proposal) -> Result<Value> {
    let mut edit = Edit { final_weight: yield_g, longer_s, ..Edit::of(label, temperature_c)? };
    let send = |save| profile_drafts::propose(&ProfileChange::Save(save), true, &reason);
    let outcome = match start {
        Start::Template(name) => {
            let template = edit.adopt_template(templates::called(name)?)?;
            let document = save::validated(edit.applied_to(template))?;
            send(ProfileSave { id: None, document, based_on: None, undo: false })?
        }
        Start::Profile(id) => save::edited(&Wanted { id: Some(id), name: None }.on_machine()?, &edit, send)?,
    };
    let mut draft = outcome.draft.map_or_else(
        || json!({"status": "not_needed", "message": format!("'{}' is like this and selected.", outcome.profile.label)}),
        shown,
    );
    add_any(&mut draft, "clamped", outcome.clamps.into_iter().map(save::clamp));
    add_any(&mut draft, "not_carried_over", edit.losses);
    Ok(draft)
}

pub fn shown(Draft { id, title, changes, command }: Draft) -> Value {
    let message = format!("Nothing is written yet. The person approves it with `{command}` or on the local web page.");
    json!({"id": id, "status": "waiting", "title": title, "changes": changes, "message": message})
}
