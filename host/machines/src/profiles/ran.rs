//! Finds the profile that a shot ran, so that the library can judge the shot by it for ever.

use std::collections::BTreeMap;

use super::content;
use super::versions::{History, Version};
use crate::library::{Library, Unprofiled};
use crate::machine::Machine;
use crate::outcome::{Outcome, storage};
use demitasse_contract::machines::VersionAction;

/// Each costs a request. The rest wait for the next call.
const MOST_PROFILES: usize = 16;

/// Asks the machine once for each profile. A change that the person made there since the shot cannot be seen.
pub async fn keep(machine: &Machine, library: &Library, shots: Vec<Unprofiled>) -> Outcome<()> {
    let mut by_profile = BTreeMap::<_, Vec<_>>::new();
    for shot in shots {
        by_profile.entry(shot.profile_id.clone()).or_default().push(shot);
    }
    for (id, shots) in by_profile.into_iter().take(MOST_PROFILES) {
        let on_machine = machine.device()?.profile(&id).await?;
        let versions = History::of(machine, &id)?.versions;
        let now = on_machine.as_ref().or(versions.last().map(|version| &version.profile.document));
        let ran = |shot: &Unprofiled| {
            let then = shot.ended.and_then(|ended| in_force(&versions, ended));
            let document = then.map(|version| &version.profile.document).or(now);
            (shot.key, document.map(|document| content(document).to_string()).unwrap_or_default())
        };
        library.keep_profiles(&shots.iter().map(ran).collect::<Vec<_>>()).map_err(storage)?;
    }
    Ok(())
}

/// What the profile was at a time, if it has been written since.
fn in_force(versions: &[Version], second: i64) -> Option<&Version> {
    let next = versions.iter().position(|version| version.at.as_second() > second)?;
    // A write first saves what it finds, unless that is the latest version already.
    let is_found = versions[next].action == VersionAction::Found;
    versions.get(if is_found { next } else { next.saturating_sub(1) })
}
