//! Decides what a change may do. Whose a profile is comes from the machine's label, never from the request.

use serde_json::Value;
use sha2::{Digest, Sha256};

use super::{content, is_plain, shown, unmarked, versions};
use crate::contract::machines::{Clamp, MachineError, ProfileChange, ProfileOutcome, ProfileSave};
use crate::host::Host;
use crate::machine::device::{Rules, SafeProfile, StoredProfile};
use crate::machine::{Device, Outcome};

/// Before parsing. The machine's own limit is checked on what is sent.
const DOCUMENT_LIMIT: usize = 256 << 10;

/// The id in a plan, until the machine has picked one.
const NOT_YET_NUMBERED: &str = "new";

pub enum Step {
    Nothing,
    Select,
    Delete,
    Save { safe: SafeProfile, action: &'static str },
}

pub struct Plan {
    pub step: Step,
    /// The profile afterwards, or the one deleted.
    pub profile: StoredProfile,
    pub before: Option<StoredProfile>,
    pub clamps: Vec<Clamp>,
    dropped: Vec<String>,
    cautions: Vec<String>,
}

impl Plan {
    fn on(profile: &StoredProfile, step: Step) -> Self {
        Self {
            step,
            profile: profile.clone(),
            before: Some(profile.clone()),
            clamps: Vec::new(),
            dropped: Vec::new(),
            cautions: Vec::new(),
        }
    }

    /// What the machine holds under this id now.
    pub fn replaced(&self) -> Option<&StoredProfile> {
        self.before.as_ref().filter(|before| before.id == self.profile.id)
    }

    pub fn into_outcome(self, host: &Host) -> ProfileOutcome {
        ProfileOutcome {
            profile: shown(host, &self.profile),
            before: self.before.map(|before| shown(host, &before)),
            changed: !matches!(self.step, Step::Nothing),
            clamps: self.clamps,
            dropped: self.dropped,
            cautions: self.cautions,
            version: None,
            draft: None,
        }
    }
}

pub struct Planner<'a> {
    pub host: &'a Host,
    pub device: &'a dyn Device,
    pub rules: Rules<'a>,
    pub on_machine: Vec<StoredProfile>,
}

impl Planner<'_> {
    pub fn plan(&self, change: &ProfileChange) -> Outcome<Plan> {
        match change {
            ProfileChange::Save(save) => self.save(save),
            ProfileChange::Select(id) => self.select(self.find(id).ok_or_else(|| not_found(id))?),
            ProfileChange::Delete(id) => self.delete(self.find(id).ok_or_else(|| not_found(id))?),
        }
    }

    fn select(&self, profile: &StoredProfile) -> Outcome<Plan> {
        // Another tool may have left the assistant's profile beyond the limits. A person's is their own affair.
        if unmarked(self.host, profile).is_some()
            && let Some(clamp) = self.device.make_safe(&profile.document, None, &self.rules)?.clamps.first()
        {
            return Err(MachineError::Refused(format!(
                "'{}' has {} {}, and {}. Update it before selecting it.",
                profile.label, clamp.field, clamp.requested, clamp.reason
            )));
        }
        Ok(Plan::on(profile, Step::Select))
    }

    fn delete(&self, profile: &StoredProfile) -> Outcome<Plan> {
        if !self.is_writable(&profile.id) {
            return Err(MachineError::Refused(format!(
                "'{}' is not the assistant's. Only profiles marked {} can be deleted here.",
                profile.label,
                self.rules.mark.trim()
            )));
        }
        if profile.document.get("phases").is_none() {
            return Err(MachineError::Refused(
                "The machine does not tell this profile's phases, so no copy can be kept.".into(),
            ));
        }
        if profile.selected { Err(still_selected(profile)) } else { Ok(Plan::on(profile, Step::Delete)) }
    }

    fn save(&self, save: &ProfileSave) -> Outcome<Plan> {
        let document = parse(&save.document)?;
        let named = save.id.as_deref().and_then(|id| self.find(id));
        let safe = self.device.make_safe(&document, named.map(|named| &named.document), &self.rules)?;
        let (id, action) = match (save.id.as_deref(), named) {
            (None, _) => (self.id_for_new(&safe)?, "create"),
            (Some(id), None) if save.based_on.is_none() && self.was_deleted(id)? => {
                // Where the machine picks ids, a restore whose answer was lost is under another.
                let restored = self.twin(&safe).filter(|_| self.device.numbers_profiles());
                (restored.map_or(id, |twin| &twin.id).to_owned(), "restore")
            }
            (Some(id), None) => return Err(not_found(id)),
            (Some(id), Some(_)) if self.is_writable(id) => (id.to_owned(), if save.undo { "undo" } else { "update" }),
            (Some(_), Some(theirs)) => (self.id_for_copy(theirs, &safe)?, "copy"),
        };
        let existing = self.find(&id);
        let before = existing.or(named);
        if let Some((before, based_on)) = before.zip(save.based_on.as_deref())
            && content(&before.document) != content(&parse(based_on)?)
        {
            return Err(MachineError::Changed(shown(self.host, before)));
        }
        let (clamps, dropped, before) = (safe.clamps.clone(), safe.dropped.clone(), before.cloned());
        let cautions = safe.cautions.clone();
        if let Some(existing) = existing.filter(|existing| save.id.is_none() || self.equals(existing, &safe)) {
            return Ok(Plan { clamps, dropped, cautions, ..Plan::on(existing, Step::Nothing) });
        }
        let selected = existing.is_some_and(|existing| existing.selected);
        let profile = StoredProfile { id, label: safe.label.clone(), selected, document: safe.document.clone() };
        Ok(Plan { step: Step::Save { safe, action }, profile, before, clamps, dropped, cautions })
    }

    /// A create that is repeated finds the profile that it made the first time.
    fn id_for_new(&self, safe: &SafeProfile) -> Outcome<String> {
        if let Some(twin) = self.twin(safe) {
            return Ok(twin.id.clone());
        }
        if self.device.numbers_profiles() {
            return Ok(NOT_YET_NUMBERED.into());
        }
        // Older firmware drops fields that it does not know, so its copy may not be equal.
        let first_choice = self.derived_id(&safe.document, |_| true);
        let history = versions::of(self.host, &first_choice)?;
        let is_as_created = |held: &StoredProfile| {
            let mut versions = history.iter().map(|version| content(&version.profile.document));
            held.label == safe.label && versions.all(|version| version == content(&held.document))
        };
        Ok(self.derived_id(&safe.document, |id| id == first_choice && self.find(id).is_some_and(is_as_created)))
    }

    /// Changes to a person's profile gather in one copy. It is known by an id derived from that state of the
    /// original or, where the machine picks ids, by its label and its history.
    fn id_for_copy(&self, theirs: &StoredProfile, safe: &SafeProfile) -> Outcome<String> {
        if !self.device.numbers_profiles() {
            return Ok(self.derived_id(&content(&theirs.document), |id| self.is_writable(id)));
        }
        for held in self.on_machine.iter().filter(|held| held.label == safe.label && self.is_writable(&held.id)) {
            if versions::of(self.host, &held.id)?.first().is_some_and(|first| first.action == "copy") {
                return Ok(held.id.clone());
            }
        }
        self.id_for_new(safe)
    }

    fn twin(&self, safe: &SafeProfile) -> Option<&StoredProfile> {
        self.on_machine.iter().find(|held| self.is_writable(&held.id) && self.equals(held, safe))
    }

    /// The first id derived from `seed` that is free, or that is taken and may be `reused`.
    fn derived_id(&self, seed: &Value, reused: impl Fn(&str) -> bool) -> String {
        let ids = (0..).map(|attempt| format!("ai{}", hex::encode(&Sha256::digest(format!("{attempt}{seed}"))[..4])));
        ids.into_iter().find(|id| self.sharing_file(id).next().is_none() || reused(id)).expect("ids never run out")
    }

    fn equals(&self, held: &StoredProfile, safe: &SafeProfile) -> bool {
        let checked = self.device.make_safe(&held.document, Some(&held.document), &self.rules);
        checked.is_ok_and(|held| held.clamps.is_empty() && held.document == safe.document)
    }

    /// Only an id that the assistant once held can be claimed, because the machine may have files that it does not list.
    fn was_deleted(&self, id: &str) -> Outcome<bool> {
        let last = versions::of(self.host, id)?.pop();
        let was_ours = last.is_some_and(|last| unmarked(self.host, &last.profile).is_some());
        Ok(was_ours && is_plain(id) && self.sharing_file(id).next().is_none())
    }

    fn is_writable(&self, id: &str) -> bool {
        is_plain(id) && self.sharing_file(id).all(|profile| unmarked(self.host, profile).is_some())
    }

    /// An SD card does not tell upper case from lower.
    fn sharing_file(&self, id: &str) -> impl Iterator<Item = &StoredProfile> {
        self.on_machine.iter().filter(move |profile| profile.id.eq_ignore_ascii_case(id))
    }

    fn find(&self, id: &str) -> Option<&StoredProfile> {
        self.on_machine.iter().find(|profile| profile.id == id)
    }
}

fn parse(document: &str) -> Outcome<Value> {
    if document.len() > DOCUMENT_LIMIT {
        return Err(MachineError::Invalid(format!("The profile is over the limit of {} KiB.", DOCUMENT_LIMIT >> 10)));
    }
    serde_json::from_str(document).map_err(|error| MachineError::Invalid(format!("The profile is not JSON: {error}.")))
}

fn not_found(id: &str) -> MachineError {
    MachineError::ProfileNotFound(format!("The machine has no profile with the id '{id:.64}'."))
}

pub fn still_selected(profile: &StoredProfile) -> MachineError {
    MachineError::Refused(format!("'{}' is the selected profile. Select another before deleting it.", profile.label))
}
