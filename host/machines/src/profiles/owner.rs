//! Whose a profile is. That comes from its label on the machine, never from a request.

use demitasse_contract::machines::Profile;
use sha2::{Digest, Sha256};

use crate::device::StoredProfile;
use crate::machine::Machine;

/// What the label of an assistant's profile ends in.
pub fn mark(machine: &Machine) -> &str {
    machine.settings.get("GAGGIMATE_AI_PROFILE_SUFFIX").unwrap_or(" [AI]")
}

pub fn shown(machine: &Machine, profile: &StoredProfile) -> Profile {
    Profile {
        id: profile.id.clone(),
        label: profile.label.clone(),
        name: unmarked(machine, &profile.label).to_owned(),
        by_assistant: is_assistants(machine, profile),
        selected: profile.selected,
        document: profile.text().to_owned(),
    }
}

/// A label without the assistant's mark.
pub fn unmarked<'a>(machine: &Machine, label: &'a str) -> &'a str {
    label.trim_end().strip_suffix(mark(machine).trim()).unwrap_or(label).trim()
}

pub fn is_assistants(machine: &Machine, profile: &StoredProfile) -> bool {
    let copies_begin = machine.kind().ok().and_then(|kind| kind.display_copies_begin);
    let is_display_copy =
        copies_begin.is_some_and(|words| profile.label.starts_with(words)) && !is_derived(&profile.id);
    profile.label.trim_end().ends_with(mark(machine).trim()) && !is_display_copy
}

/// An id for a profile of the assistant's, which is the same whenever `seed` is.
pub fn derived_id(seed: &str) -> String {
    format!("ai{}", hex::encode(&Sha256::digest(seed)[..4]))
}

fn is_derived(id: &str) -> bool {
    id.strip_prefix("ai").is_some_and(|digest| digest.len() == 8 && hex::decode(digest).is_ok())
}
