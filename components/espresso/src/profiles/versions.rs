//! A profile's history, and going back in it.

use demitasse_sdk::tool::{self, Answer, Failure};
use serde_json::{Value, json};

use super::find::Wanted;
use super::validator::differences;
use super::{dry_run, outcome, save};
use crate::bindings::machine_read;
use crate::bindings::machines::{Profile, ProfileChange, ProfileSave, ProfileVersion, VersionAction};
use crate::reply::{Result, add_any, parsed, with_more};

const MOST_SHOWN: usize = 30;

pub fn history(wanted: &Wanted, offset: u32) -> Result<Value> {
    let is_on = machine_read::recognise().is_ok();
    let id = if wanted.is_any() { None } else { Some(id_of(wanted, &profiles_if(is_on))?) };
    let versions = machine_read::profile_versions(id.as_deref())?;
    let shown = |(at, version): (usize, &ProfileVersion)| {
        let ProfileVersion { profile, action, number, timestamp, .. } = version;
        let mut row = json!({"profile_id": profile.id, "version": number, "action": action, "timestamp": timestamp, "label": profile.label});
        if let Some(earlier) = versions[..at].iter().rfind(|earlier| earlier.profile.id == profile.id) {
            add_any(&mut row, "changes", differences(&earlier.profile.document, &profile.document));
        }
        row
    };
    let rows = versions.iter().enumerate().rev().skip(offset as usize).take(MOST_SHOWN).map(shown);
    let (rows, more) = tool::page(rows, offset, &());
    Ok(with_more(json!({"versions": rows, "count": versions.len()}), more))
}

pub fn get(wanted: &Wanted, number: i64) -> Result<Value> {
    let id = id_of(wanted, &profiles_if(machine_read::recognise().is_ok()))?;
    let versions = machine_read::profile_versions(Some(&id))?;
    Ok(json!({"profile": parsed(&numbered(&versions, number)?.profile.document), "version": number}))
}

pub fn undo(wanted: &Wanted, number: Option<i64>, preview: bool) -> Result<Answer<Value>> {
    let profiles = machine_read::recognise().and_then(|()| machine_read::profiles())?;
    let id = id_of(wanted, &profiles)?;
    let (versions, current) =
        (machine_read::profile_versions(Some(&id))?, profiles.iter().find(|profile| profile.id == id));
    // It may have been saved on another machine that holds the same shots, or none.
    if let Some(last) =
        versions.last().filter(|last| wanted.is_any() && current.is_none() && last.action != VersionAction::Delete)
    {
        let message = format!("The profile that was changed last, '{}', is not on this machine.", last.profile.label);
        return Err(Failure::new("nothing_to_undo", message, "To put it there, call again with its profile_name."));
    }
    let target = match number {
        Some(number) => numbered(&versions, number)?,
        None => previous(&versions, current)?,
    };
    let is_step_back = number.is_none();
    let based_on = current.filter(|_| is_step_back).map(|current| current.document.clone());
    let save = ProfileSave { id: Some(id), document: target.profile.document.clone(), based_on, undo: is_step_back };
    let sent = save::change(&ProfileChange::Save(save), || dry_run::brewing(None), preview);
    let mut reply = outcome::saved(sent?, preview);
    reply.body["restored_version"] = target.number.into();
    Ok(reply)
}

fn profiles_if(is_on: bool) -> Vec<Profile> {
    is_on.then(|| machine_read::profiles().ok()).flatten().unwrap_or_default()
}

/// A person's own profile has no history, so its name means the assistant's copy if there is one.
fn id_of(wanted: &Wanted, on_machine: &[Profile]) -> Result<String> {
    match wanted.among(on_machine)? {
        Some(ours) if ours.by_assistant => Ok(ours.id.clone()),
        Some(theirs) => wanted.in_history().or(Ok(theirs.id.clone())),
        None => wanted.in_history(),
    }
}

fn numbered(versions: &[ProfileVersion], number: i64) -> Result<&ProfileVersion> {
    versions.iter().find(|version| i64::from(version.number) == number).ok_or_else(|| {
        let message = format!("There is no version {number}: this profile has {}.", versions.len());
        Failure::invalid_input(message, "Action history lists them.")
    })
}

/// Each undo goes one step further back, so the steps already undone are left out.
fn previous<'a>(versions: &'a [ProfileVersion], current: Option<&Profile>) -> Result<&'a ProfileVersion> {
    let differs =
        |version: &ProfileVersion, from: &Profile| !differences(&version.profile.document, &from.document).is_empty();
    let mut trail: Vec<&ProfileVersion> = Vec::new();
    for version in versions.iter().filter(|version| version.action != VersionAction::Original) {
        let returned_to =
            trail.iter().rposition(|step| version.action == VersionAction::Undo && !differs(step, &version.profile));
        match returned_to {
            Some(step) => trail.truncate(step + 1),
            None => trail.push(version),
        }
    }
    trail.into_iter().rfind(|step| current.is_none_or(|current| differs(step, current))).ok_or_else(|| {
        Failure::new("nothing_to_undo", "This profile has no earlier version.", "To remove it, use action delete.")
    })
}
