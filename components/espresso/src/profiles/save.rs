//! Creating and updating: the validator explains, then the host decides.

use demitasse_sdk::tool::{Arguments, Failure};
use serde_json::{Value, json};

use super::edit::Edit;
use super::find::Wanted;
use super::{drafts, templates};
use crate::bindings::machines::{Clamp, MachineError, Profile, ProfileChange, ProfileOutcome, ProfileSave};
use crate::bindings::profile_reports::{CheckedProfile, Problem, ProfileError};
use crate::bindings::profile_validator;
use crate::reply::{Result, add_any, parsed};

/// Each lost race means that another update landed, so this many can come at once.
const MOST_ATTEMPTS: usize = 64;

pub type Sent = std::result::Result<ProfileOutcome, MachineError>;

pub fn create(arguments: &Arguments, wanted: Wanted, preview: bool) -> Result<Value> {
    let mut edit = Edit::read(arguments, wanted.name)?;
    let profile = match templates::named(arguments)? {
        Some(template) => template.for_machine(&mut edit)?,
        None if edit.label.is_some() && edit.temperature.is_some() && edit.phases.is_some() => {
            edit.applied_to(edit.format.blank())
        }
        None => {
            let message = "create needs a template, or all of profile_name, temperature and phases.";
            return Err(Failure::invalid_input(message, "Call again with them."));
        }
    };
    let document = validated(profile)?;
    let mut reply = reply(send(ProfileSave { id: None, document, based_on: None, undo: false }, preview)?, preview);
    add_any(&mut reply, "not_carried_over", edit.losses);
    Ok(reply)
}

pub fn update(arguments: &Arguments, wanted: &Wanted, preview: bool) -> Result<Value> {
    let edit = Edit::read(arguments, wanted.name.clone().filter(|_| wanted.id.is_some()))?;
    if edit.is_empty() {
        let suggestion = "Give temperature, phases or description; to rename, profile_id and profile_name.";
        return Err(Failure::invalid_input("There is nothing to change.", suggestion));
    }
    let named = wanted.on_machine_by_any_name()?;
    let outcome = edited(&named, &edit, |save| send(save, preview))?;
    let is_copy = outcome.profile.id != named.id && !named.by_assistant;
    let mut reply = reply(outcome, preview);
    if is_copy {
        reply["copied_from"] = json!({"id": named.id, "label": named.label});
        let note = format!(" '{}' is the person's own and stays as it is: the change is in this copy.", named.label);
        reply["message"] = format!("{}{note}", reply["message"].as_str().unwrap_or_default()).into();
    }
    add_any(&mut reply, "not_carried_over", edit.losses);
    Ok(reply)
}

/// Sends `profile` with the edit made, and makes it again on a newer state if the host has one: after another
/// update, in the assistant's copy, or with what is dialled on the display.
pub fn edited(profile: &Profile, edit: &Edit, send: impl Fn(ProfileSave) -> Sent) -> Result<ProfileOutcome> {
    let (mut base, mut attempts) = (profile.clone(), 1);
    loop {
        let mut start = super::with_phases(&base)?;
        // A person's profile that has the mark already would share its label with the assistant's copy.
        if !base.by_assistant && base.name != base.label.trim() {
            start[edit.format.label_key()] = format!("{} 2", base.name).into();
        }
        let document = validated(edit.applied_to(start))?;
        match send(ProfileSave { id: Some(profile.id.clone()), document, based_on: Some(base.document), undo: false }) {
            Err(MachineError::Changed(newer)) if attempts < MOST_ATTEMPTS => (base, attempts) = (newer, attempts + 1),
            outcome => return Ok(outcome?),
        }
    }
}

pub fn send(save: ProfileSave, preview: bool) -> Sent {
    super::change(&ProfileChange::Save(save), preview)
}

pub fn reply(outcome: ProfileOutcome, preview: bool) -> Value {
    let ProfileOutcome { profile, before, changed, clamps, dropped, cautions, version, draft } = outcome;
    let done = match (changed, preview) {
        (false, _) => "The machine already has this profile, so nothing was written.",
        _ if draft.is_some() => drafts::NEEDS_APPROVAL,
        (true, true) => "Preview only: nothing was written.",
        (true, false) => "Saved.",
    };
    let hint = if profile.selected || preview || draft.is_some() { "" } else { " It is not the selected profile." };
    let mut reply =
        json!({"profile": parsed(&profile.document), "changed": changed, "message": format!("{done}{hint}")});
    if let Some(version) = version {
        reply["version_info"] = json!({
            "profile_name": profile.label, "version": version.number, "file_path": version.file, "timestamp": version.timestamp,
        });
    }
    match (draft, before) {
        (Some(draft), _) => (reply["draft"], reply["changed"]) = (drafts::shown(draft), false.into()),
        (None, Some(before)) => add_any(&mut reply, "changes", differences(&before.document, &profile.document)),
        (None, None) => {}
    }
    add_any(&mut reply, "clamped", clamps.into_iter().map(clamp));
    if preview && let Ok(checked) = check(&profile.document) {
        add_any(&mut reply, "explanation", checked.explanation);
    }
    add_any(&mut reply, "warnings", warnings(&dropped, cautions));
    reply
}

pub fn warnings(dropped: &[String], cautions: Vec<String>) -> Vec<String> {
    dropped.iter().map(|field| format!("{field} is not a known field and was left out.")).chain(cautions).collect()
}

pub fn clamp(Clamp { field, requested, applied, mut reason }: Clamp) -> Value {
    // Gaggimate MCP's tool text calls it an offset, and prompts have learnt that.
    if field.ends_with("].temperature") && requested < applied {
        reason += "; a phase's temperature is absolute, not an offset, and 0 means the profile's";
    }
    json!({"field": field, "requested": requested, "applied": applied, "reason": reason})
}

/// Where the validator cannot compare, as with a broken profile, the texts are compared.
pub fn differences(before: &str, after: &str) -> Vec<String> {
    match profile_validator::compare(before, after) {
        Ok(differences) => differences.into_iter().map(|difference| difference.message).collect(),
        Err(_) => (before != after).then(|| "The profile differs.".to_owned()).into_iter().collect(),
    }
}

/// Numbers past a limit are let through, because the host clamps them and says so.
pub fn validated(mut profile: Value) -> Result<String> {
    // The host chooses the id, so an odd one on the machine is no fault of this edit.
    if let Some(fields) = profile.as_object_mut() {
        fields.shift_remove("id");
    }
    let document = profile.to_string();
    let errors = match check(&document) {
        Ok(checked) => checked.errors.iter().filter(|error| error.name != "out_of_range").map(sentence).collect(),
        Err(reason) => vec![reason],
    };
    if errors.is_empty() { Ok(document) } else { Err(MachineError::Invalid(errors.join(" ")).into()) }
}

pub fn check(document: &str) -> std::result::Result<CheckedProfile, String> {
    let checked = profile_validator::check(document.as_bytes(), &[]).map_err(reason)?;
    checked.into_iter().next().ok_or_else(|| "The validator found no profile.".into())
}

pub fn reason(error: ProfileError) -> String {
    match error {
        ProfileError::Unreadable(reason) | ProfileError::UnsupportedFormat(reason) => reason,
        ProfileError::Invalid(problems) => problems.iter().map(sentence).collect::<Vec<_>>().join(" "),
    }
}

pub fn sentence(problem: &Problem) -> String {
    if problem.field.is_empty() { problem.message.clone() } else { format!("{}: {}", problem.field, problem.message) }
}
