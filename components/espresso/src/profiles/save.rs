//! Creating and updating: the validator explains, then the host decides.

use demitasse_sdk::contract::figures::Figure;
use demitasse_sdk::tool::{Arguments, Failure};
use serde_json::{Value, json};

use super::edit::Edit;
use super::find::Wanted;
use super::templates;
use crate::bindings::machines::{MachineError, ProfileChange, ProfileOutcome, ProfileSave};
use crate::bindings::profile_reports::{CheckedProfile, Problem, ProfileError};
use crate::bindings::{machine_read, profile_validator};
use crate::reply::{Result, add_any, parsed};

/// Each lost race means that another update landed, so this many can come at once.
const MOST_ATTEMPTS: usize = 64;

pub fn create(arguments: &Arguments, wanted: Wanted, preview: bool) -> Result<Value> {
    let edit = Edit::read(arguments, wanted.name)?;
    let start = match templates::named(arguments)? {
        Some(template) => template,
        None if edit.label.is_some() && edit.temperature.is_some() && edit.phases.is_some() => {
            json!({"type": "pro", "description": ""})
        }
        None => {
            let message = "create needs a template, or all of profile_name, temperature and phases.";
            return Err(Failure::invalid_input(message, "Call again with them."));
        }
    };
    let document = validated(edit.applied_to(start))?;
    Ok(reply(send(ProfileSave { id: None, document, based_on: None, undo: false }, preview)?, preview))
}

pub fn update(arguments: &Arguments, wanted: &Wanted, preview: bool) -> Result<Value> {
    let edit = Edit::read(arguments, wanted.name.clone().filter(|_| wanted.id.is_some()))?;
    if edit.is_empty() {
        let suggestion = "Give temperature, phases or description; to rename, profile_id and profile_name.";
        return Err(Failure::invalid_input("There is nothing to change.", suggestion));
    }
    let named = wanted.on_machine_by_any_name()?;
    let (mut base, mut attempts) = (named.clone(), 1);
    let outcome = loop {
        let document = validated(edit.applied_to(parsed(&base.document)))?;
        match send(ProfileSave { id: Some(base.id), document, based_on: Some(base.document), undo: false }, preview) {
            Err(MachineError::Changed(newer)) if attempts < MOST_ATTEMPTS => (base, attempts) = (newer, attempts + 1),
            outcome => break outcome?,
        }
    };
    let is_copy = outcome.profile.id != named.id;
    let mut reply = reply(outcome, preview);
    if is_copy {
        reply["copied_from"] = json!({"id": named.id, "label": named.label});
        let note = format!(" '{}' is the person's own and stays as it is: the change is in this copy.", named.label);
        reply["message"] = format!("{}{note}", reply["message"].as_str().unwrap_or_default()).into();
    }
    Ok(reply)
}

pub fn send(save: ProfileSave, preview: bool) -> std::result::Result<ProfileOutcome, MachineError> {
    super::change(&ProfileChange::Save(save), preview)
}

pub fn reply(outcome: ProfileOutcome, preview: bool) -> Value {
    let ProfileOutcome { profile, before, changed, clamps, dropped, version } = outcome;
    let done = match (changed, preview) {
        (false, _) => "The machine already has this profile, so nothing was written.",
        (true, true) => "Preview only: nothing was written.",
        (true, false) => "Saved.",
    };
    let hint = if profile.selected || preview { "" } else { " It is not the selected profile." };
    let mut reply =
        json!({"profile": parsed(&profile.document), "changed": changed, "message": format!("{done}{hint}")});
    if let Some(version) = version {
        reply["version_info"] = json!({
            "profile_name": profile.label, "version": version.number, "file_path": version.file, "timestamp": version.timestamp,
        });
    }
    add_any(&mut reply, "changes", before.iter().flat_map(|before| differences(&before.document, &profile.document)));
    let clamps = clamps.into_iter().map(|clamp| {
        json!({"field": clamp.field, "requested": clamp.requested, "applied": clamp.applied, "reason": clamp.reason})
    });
    add_any(&mut reply, "clamped", clamps);
    let mut warnings: Vec<_> =
        dropped.iter().map(|field| format!("{field} is not a known field and was left out.")).collect();
    if let Ok(checked) = check(&profile.document, machine_read::status().unwrap_or_default()) {
        warnings.extend(checked.warnings.iter().map(sentence));
        add_any(&mut reply, "explanation", checked.explanation.into_iter().filter(|_| preview));
    }
    add_any(&mut reply, "warnings", warnings);
    reply
}

/// Where the validator cannot compare, as with a broken profile, the texts are compared.
pub fn differences(before: &str, after: &str) -> Vec<String> {
    match profile_validator::compare(before, after) {
        Ok(differences) => differences.into_iter().map(|difference| difference.message).collect(),
        Err(_) => (before != after).then(|| "The profile differs.".to_owned()).into_iter().collect(),
    }
}

/// Numbers past a limit are let through, because the host clamps them and says so.
fn validated(mut profile: Value) -> Result<String> {
    // The host chooses the id, so an odd one on the machine is no fault of this edit.
    if let Some(fields) = profile.as_object_mut() {
        fields.shift_remove("id");
    }
    let document = profile.to_string();
    let errors = match check(&document, Vec::new()) {
        Ok(checked) => checked.errors.iter().filter(|error| error.name != "out_of_range").map(sentence).collect(),
        Err(reason) => vec![reason],
    };
    if errors.is_empty() { Ok(document) } else { Err(MachineError::Invalid(errors.join(" ")).into()) }
}

/// `setup` is what is known of the machine.
pub fn check(document: &str, setup: Vec<Figure>) -> std::result::Result<CheckedProfile, String> {
    match profile_validator::check(document.as_bytes(), &setup) {
        Ok(checked) => checked.into_iter().next().ok_or_else(|| "The validator found no profile.".into()),
        Err(ProfileError::Unreadable(reason) | ProfileError::UnsupportedFormat(reason)) => Err(reason),
        Err(ProfileError::Invalid(problems)) => Err(problems.iter().map(sentence).collect::<Vec<_>>().join(" ")),
    }
}

pub fn sentence(problem: &Problem) -> String {
    if problem.field.is_empty() { problem.message.clone() } else { format!("{}: {}", problem.field, problem.message) }
}
