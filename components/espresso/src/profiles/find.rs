//! Which profile a call means. A name must fit exactly one.

use demitasse_sdk::tool::Failure;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use crate::bindings::machine_read;
use crate::bindings::machines::{MachineError, Profile};
use crate::reply::{Result, parsed};

pub const NAMES_ONLY: &str = "This firmware tells only the profiles' names. They can be selected, not read or changed.";

#[derive(Deserialize, JsonSchema)]
pub struct Wanted {
    /// From list
    #[serde(rename = "profile_id")]
    pub id: Option<String>,
    /// Finds one; with profile_id, update renames
    #[serde(rename = "profile_name")]
    pub name: Option<String>,
}

impl Wanted {
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref().map(str::trim)
    }

    pub fn is_any(&self) -> bool {
        self.id.is_none() && self.name.is_none()
    }

    pub fn on_machine(&self) -> Result<Profile> {
        self.require()?;
        self.among(&machine_read::profiles()?)?.cloned().ok_or_else(|| self.missing())
    }

    /// Also by a name that it had before, so that a rename does not pull the rug from under another call.
    pub fn on_machine_by_any_name(&self) -> Result<Profile> {
        self.require()?;
        let profiles = machine_read::profiles()?;
        if let Some(found) = self.among(&profiles)? {
            return Ok(found.clone());
        }
        let id = self.in_history()?;
        profiles.into_iter().find(|profile| profile.id == id).ok_or_else(|| self.missing())
    }

    /// The id of a profile that may have been deleted or renamed since. Of namesakes, the one changed last.
    pub fn in_history(&self) -> Result<String> {
        let mut versions = machine_read::profile_versions(self.id.as_deref())?;
        // A Gaggiuino may use a deleted profile's id again, so the host keeps its history under another.
        if let Some(id) = self.id.as_ref().filter(|_| versions.is_empty()) {
            versions = machine_read::profile_versions(None)?;
            versions.retain(|version| version.profile.id.starts_with(&format!("deleted-{id}-")));
        }
        let mut versions = versions.into_iter().map(|version| version.profile);
        let fits = |profile: &Profile| match (&self.id, self.name()) {
            (None, Some(name)) => is_called(profile, name),
            _ => true,
        };
        versions.rfind(fits).map(|profile| profile.id).ok_or_else(|| self.missing())
    }

    pub fn among<'a>(&self, profiles: &'a [Profile]) -> Result<Option<&'a Profile>> {
        let (None, Some(name)) = (&self.id, self.name()) else {
            return Ok(profiles.iter().find(|profile| Some(profile.id.trim()) == self.id.as_deref().map(str::trim)));
        };
        let mut found: Vec<_> = profiles.iter().filter(|profile| profile.label.trim() == name).collect();
        if found.is_empty() {
            found.extend(profiles.iter().filter(|profile| is_called(profile, name)));
        }
        if found.len() > 1 {
            let each: Vec<_> = found.iter().map(|profile| format!("'{}' ({})", profile.label, profile.id)).collect();
            let message = format!("'{name}' fits {} profiles: {}.", found.len(), each.join(", "));
            return Err(Failure::invalid_input(message, "Call again with the profile_id of one."));
        }
        Ok(found.pop())
    }

    fn require(&self) -> Result<()> {
        if self.is_any() {
            return Err(Failure::invalid_input("profile_id or profile_name is required.", "Action list shows both."));
        }
        Ok(())
    }

    fn missing(&self) -> Failure {
        MachineError::ProfileNotFound(match self.id.as_deref().or(self.name()) {
            Some(wanted) => format!("There is no profile '{wanted:.80}'."),
            None => "No profile has been changed yet.".into(),
        })
        .into()
    }
}

fn is_called(profile: &Profile, name: &str) -> bool {
    [&profile.label, &profile.name].iter().any(|known| known.trim().to_lowercase() == name.to_lowercase())
}

/// As a Gaggiuino's older firmware gives it.
pub fn is_name_only(document: &Value) -> bool {
    document.get("phases").is_none()
}

pub fn with_phases(profile: &Profile) -> Result<Value> {
    let unsupported = || Failure::new("unsupported", NAMES_ONLY, "Updating the machine's firmware mends this.");
    Some(parsed(&profile.document)).filter(|document| !is_name_only(document)).ok_or_else(unsupported)
}
