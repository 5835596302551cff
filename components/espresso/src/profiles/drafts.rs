//! Changes that wait for a person.

use super::edit::Edit;
use super::equipment::Equipment;
use super::find::Wanted;
use super::outcome::{self, ShownDraft, Status};
use super::templates::Template;
use super::weight::final_weight;
use super::{dry_run, save, validator};
use crate::bindings::machines::{MachineError, Profile, ProfileChange, ProfileSave};
use crate::bindings::profile_drafts;
use crate::reply::{Result, parsed};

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
    /// It corrects a shot that ran the profile, so it must not go into a copy that brews otherwise.
    pub rests_on_a_shot: bool,
    /// Whose pucks the dry run takes. Default: the current bag's.
    pub coffee: Option<&'a str>,
    pub reason: String,
}

pub fn propose(proposal: Proposal) -> Result<ShownDraft> {
    let Proposal { start, label, temperature_c, yield_g, last_yield_g, longer_s, rests_on_a_shot, coffee, reason } =
        proposal;
    let mut edit = Edit { final_weight: yield_g, longer_s, ..Edit::of(label, temperature_c)? };
    let brewing = dry_run::brewing(coffee);
    let send = |save| profile_drafts::propose(&ProfileChange::Save(save), &brewing, true, &reason);
    let made = match start {
        Start::Template(name) => {
            let document = validator::validated(Template::called(name)?.for_machine(&mut edit)?)?;
            send(ProfileSave { id: None, document, based_on: None, undo: false })?
        }
        Start::Profile(id) => {
            let profile = Wanted { id: Some(id), name: None }.on_machine()?;
            if final_weight(&mut parsed(&profile.document)).is_none() && !Equipment::of_machine()?.stops_by_weight {
                edit.pour_factor = edit.final_weight.take().zip(last_yield_g).map(|(wanted, last)| wanted / last);
            }
            let send_unless_other = |save| match send(save) {
                Err(MachineError::Changed(copy)) if rests_on_a_shot && is_other_copy(&copy, &profile) => {
                    Err(MachineError::Refused(format!(
                        "The change would go into '{}', which has changed since this shot. Pull one with that, and ask again.",
                        copy.label
                    )))
                }
                sent => sent,
            };
            save::edited(&profile, &edit, send_unless_other)?
        }
    };
    let mut draft = made.draft.map(ShownDraft::from).unwrap_or_else(|| {
        ShownDraft::without_changes(Status::NotNeeded, format!("'{}' is like this and selected.", made.profile.label))
    });
    draft.clamped = made.clamps.into_iter().map(outcome::clamp).collect();
    draft.warnings = outcome::warnings(&made.dropped, made.cautions);
    draft.dry_run = made.dry_run.map(Into::into);
    draft.not_carried_over = edit.losses;
    Ok(draft)
}

fn is_other_copy(copy: &Profile, original: &Profile) -> bool {
    let brewings = || validator::brewing_of(&copy.document).zip(validator::brewing_of(&original.document));
    copy.id != original.id && brewings().is_some_and(|(copy, original)| !validator::brew_alike(&copy, &original))
}
