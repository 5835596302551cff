//! Profile writes. A component's goes through [`apply`], and every one through [`carry_out`].

mod plan;
mod versions;

pub(super) use plan::{Plan, Step};
pub use versions::history;

use super::config::{self, Limits};
use super::device::{Rules, StoredProfile};
use super::{Author, Outcome, device, drafts, misconfigured, take_turn};
use crate::contract::machines::{MachineError, Profile, ProfileChange, ProfileOutcome, ProfileVersion};
use crate::host::Host;
use plan::Planner;

pub async fn list(host: &Host) -> Outcome<Vec<Profile>> {
    Ok(device(host)?.profiles().await?.iter().map(|profile| shown(host, profile)).collect())
}

pub async fn preview(host: &Host, change: &ProfileChange) -> Outcome<ProfileOutcome> {
    Ok(plan(host, change).await?.into_outcome(host))
}

/// Blocks on the disk and must not be cut short: run it [`super::detached`].
pub async fn apply(host: &Host, author: &Author, change: &ProfileChange) -> Outcome<ProfileOutcome> {
    if config::always_needs_approval(&host.settings).map_err(misconfigured)? {
        return drafts::propose(host, author, change, false, "").await;
    }
    let write = async {
        device(host)?.refresh_status().await?;
        let _turn = take_turn(host, "profiles").await?;
        carry_out(host, plan(host, change).await?).await
    };
    let outcome = write.await.inspect(|done| audit_success(host, author, change, done));
    outcome.inspect_err(|error| audit_failure(host, author, change, error))
}

pub(super) fn audit_success(host: &Host, author: &Author, change: &ProfileChange, done: &ProfileOutcome) {
    let verdict = if done.clamps.is_empty() { "allow" } else { "clamp" };
    author.audit(host, asked(change).0, &format!("{} ({})", done.profile.id, done.profile.label), verdict);
}

pub(super) fn audit_failure(host: &Host, author: &Author, change: &ProfileChange, error: &MachineError) {
    let (action, id) = asked(change);
    author.audit(host, action, id, &error.verdict());
}

fn asked(change: &ProfileChange) -> (&'static str, &str) {
    match change {
        ProfileChange::Save(save) => ("save profile", save.id.as_deref().unwrap_or("new")),
        ProfileChange::Select(id) => ("select profile", id),
        ProfileChange::Delete(id) => ("delete profile", id),
    }
}

/// The caller has had the turn for `profiles` since before `plan` was made.
pub(super) async fn carry_out(host: &Host, mut plan: Plan) -> Outcome<ProfileOutcome> {
    let device = device(host)?;
    if let (Step::Save { .. } | Step::Delete, Some(replaced)) = (&plan.step, plan.replaced()) {
        versions::keep_if_new(host, replaced)?;
    }

    let status = device.status().await?;
    if status.shot_running {
        return Err(MachineError::Refused("A shot is running. No profile is changed until it has ended.".into()));
    }
    let planned_id = plan.profile.id.clone();
    let action = match &plan.step {
        Step::Nothing => None,
        Step::Select => {
            device.select_profile(&plan.profile.id).await?;
            None
        }
        Step::Delete if status.selected_profile.as_ref() == Some(&plan.profile.id) => {
            return Err(plan::still_selected(&plan.profile));
        }
        Step::Delete => {
            device.delete_profile(&plan.profile.id).await?;
            Some("delete")
        }
        Step::Save { safe, action } => {
            plan.profile = device.save_profile(&plan.profile.id, safe, plan.replaced().is_none()).await?;
            Some(*action)
        }
    };
    // The machine has the change, so this is no failure: the next write saves what it finds there.
    let version = action.and_then(|action| {
        let kept = keep_version(host, &plan.profile, action, &planned_id);
        kept.inspect_err(|error| tracing::warn!("{}", error.message())).ok()
    });
    Ok(ProfileOutcome { version, ..plan.into_outcome(host) })
}

fn keep_version(host: &Host, profile: &StoredProfile, action: &str, planned_id: &str) -> Outcome<ProfileVersion> {
    if !device(host)?.numbers_profiles() {
        return versions::keep(host, profile, action);
    }
    if profile.id != planned_id {
        versions::retire(host, &profile.id)?;
        versions::rename(host, planned_id, &profile.id)?;
    }
    let version = versions::keep(host, profile, action)?;
    if action == "delete" {
        versions::retire(host, &profile.id)?;
    }
    Ok(version)
}

pub(super) async fn plan(host: &Host, change: &ProfileChange) -> Outcome<Plan> {
    let limits = Limits::read(&host.settings).map_err(misconfigured)?;
    let rules = Rules { limits, mark: config::profile_mark(&host.settings) };
    let device = device(host)?;
    Planner { host, device, rules, on_machine: device.profiles().await? }.plan(change)
}

fn shown(host: &Host, profile: &StoredProfile) -> Profile {
    let unmarked = unmarked(host, profile);
    Profile {
        id: profile.id.clone(),
        label: profile.label.clone(),
        name: unmarked.unwrap_or(&profile.label).trim().to_owned(),
        by_assistant: unmarked.is_some(),
        selected: profile.selected,
        document: profile.document.to_string(),
    }
}

/// The label without the assistant's mark; `None` for a person's own profile.
fn unmarked<'a>(host: &Host, profile: &'a StoredProfile) -> Option<&'a str> {
    profile.label.trim_end().strip_suffix(config::profile_mark(&host.settings).trim())
}

/// A document without what the machine fills in from its settings.
pub(super) fn content(document: &serde_json::Value) -> serde_json::Value {
    let mut content = document.clone();
    if let Some(fields) = content.as_object_mut() {
        fields.retain(|key, _| !["favorite", "selected"].contains(&key.as_str()));
    }
    content
}

/// An id is a file name, on the machine and here.
fn is_plain(id: &str) -> bool {
    (1..=64).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
}
