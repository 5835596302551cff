//! What the validator says of a profile, in sentences.

use demitasse_sdk::contract::profiles::Profile;
use serde_json::Value;

use crate::bindings::machines::MachineError;
use crate::bindings::profile_reports::{CheckedProfile, Problem, ProfileError};
use crate::bindings::profile_validator;
use crate::reply::Result;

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

/// What a document makes the machine do, if it is valid.
pub fn brewing_of(document: &str) -> Option<Profile> {
    check(document).ok()?.profile
}

pub fn brew_alike(one: &Profile, other: &Profile) -> bool {
    (&one.phases, &one.stops, one.temperature_c) == (&other.phases, &other.stops, other.temperature_c)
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
