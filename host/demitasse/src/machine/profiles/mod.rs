//! Profile writes. A component's goes through [`apply`], and every one through [`carry_out`].

mod dial;
mod plan;
mod versions;
mod visit;

use std::time::Instant;

pub use plan::{Plan, Step};
pub use versions::{history, unreadable_versions};
pub use visit::Visit;

use super::config::{self, Limits};
use super::device::{Rules, StoredProfile};
use super::{Author, Device, Outcome, device, misconfigured, take_turn};
use crate::host::Host;
use demitasse_contract::machines::{MachineError, Profile, ProfileChange, ProfileVersion};
use dial::Dial;
use plan::Planner;

pub async fn list(host: &Host, visit: &Visit) -> Outcome<Vec<Profile>> {
    Ok(visit.profiles(host).await?.iter().map(|profile| shown(host, profile)).collect())
}

/// Whether a component's write must become a draft.
pub fn needs_approval(host: &Host) -> Outcome<bool> {
    config::always_needs_approval(&host.settings).map_err(misconfigured)
}

/// Blocks on the disk and must not be cut short: run it [`super::detached`].
pub async fn apply(host: &Host, visit: &Visit, author: &Author, change: &ProfileChange) -> Outcome<Plan> {
    let write = async {
        let _turn = take_turn(host, "profiles").await?;
        carry_out(host, visit, plan(host, visit, change, false).await?).await
    };
    let outcome = write.await.inspect(|done| audit_success(host, author, change, done));
    outcome.inspect_err(|error| audit_failure(host, author, change, error))
}

pub(super) fn audit_success(host: &Host, author: &Author, change: &ProfileChange, done: &Plan) {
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
pub(super) async fn carry_out(host: &Host, visit: &Visit, mut plan: Plan) -> Outcome<Plan> {
    let status = visit.status(host).await?;
    if status.shot_running {
        return Err(MachineError::Refused("A shot is running. No profile is changed until it has ended.".into()));
    }
    if matches!(plan.step, Step::Delete) && status.selected_profile.as_ref() == Some(&plan.profile.id) {
        return Err(plan::still_selected(&plan.profile));
    }
    if let (Step::Save { .. } | Step::Delete, Some(replaced)) = (&plan.step, &plan.replaced) {
        versions::keep_if_new(host, replaced)?;
        // With what was dialled on the display, so that an undo gives the person that back.
        if let Some(brewed) = plan.before.as_ref().filter(|_| replaced.selected) {
            versions::keep_if_new(host, brewed)?;
        }
    }

    let planned_id = plan.profile.id.clone();
    let written = write(device(host)?, &mut plan).await;
    visit.note_write(host);
    let action = written.map_err(|error| match &plan.dial {
        Some(dial) if !matches!(plan.step, Step::Delete) => error.worded(|why| format!("{why} {}", dial.at_risk())),
        _ => error,
    })?;
    // The machine has the change, so this is no failure: the next write saves what it finds there.
    plan.version = action.and_then(|action| {
        let kept = keep_version(host, &plan, action, &planned_id);
        kept.inspect_err(|error| tracing::warn!("{}", error.message())).ok()
    });
    Ok(plan)
}

/// Leaves in `plan` the profile as the machine then holds it. Returns the history's word for the step, if it has one.
async fn write(device: &dyn Device, plan: &mut Plan) -> Outcome<Option<&'static str>> {
    match &plan.step {
        Step::Nothing => Ok(None),
        Step::Select => {
            device.select_profile(&plan.profile.id).await?;
            plan.profile.selected = true;
            Ok(None)
        }
        Step::Delete => device.delete_profile(&plan.profile.id).await.map(|()| Some("delete")),
        Step::Save { safe, action } => {
            plan.profile = device.save_profile(&plan.profile.id, safe, plan.replaced.as_ref()).await?;
            Ok(Some(action))
        }
    }
}

fn keep_version(host: &Host, plan: &Plan, action: &str, planned_id: &str) -> Outcome<ProfileVersion> {
    let profile = &plan.profile;
    if !device(host)?.numbers_profiles() {
        return versions::keep(host, profile, action);
    }
    if profile.id != planned_id {
        versions::retire(host, &profile.id)?;
        versions::rename(host, planned_id, &profile.id)?;
    }
    if let Some(theirs) = plan.before.as_ref().filter(|_| plan.replaced.is_none()) {
        versions::keep(host, &StoredProfile { id: profile.id.clone(), ..theirs.clone() }, "original")?;
    }
    let version = versions::keep(host, profile, action)?;
    if action == "delete" {
        versions::retire(host, &profile.id)?;
    }
    Ok(version)
}

/// What `change` would do. With `then_select`, the profile is going to be selected afterwards.
pub async fn plan(host: &Host, visit: &Visit, change: &ProfileChange, then_select: bool) -> Outcome<Plan> {
    let limits = Limits::read(&host.settings).map_err(misconfigured)?;
    let rules = Rules { limits, mark: config::profile_mark(&host.settings) };
    let device = device(host)?;
    let listed = async { Ok((visit.profiles(host).await?, visit.status(host).await?)) };
    let ((on_machine, mut status), ()) = tokio::try_join!(listed, visit.recognise(host))?;
    // Newer firmware reports the weight and time in a frame of their own. Until that has followed another write, the
    // old values would look just like a turn of the dial.
    if Dial::find(device, &on_machine, &status).is_some() {
        status = device.status_since(Instant::now()).await?;
    }
    let dial = Dial::find(device, &on_machine, &status);
    Planner { host, device, rules, on_machine, dial, readings: status.readings }.plan(change, then_select)
}

fn shown(host: &Host, profile: &StoredProfile) -> Profile {
    Profile {
        id: profile.id.clone(),
        label: profile.label.clone(),
        name: unmarked(host, profile).unwrap_or(&profile.label).trim().to_owned(),
        by_assistant: is_assistants(host, profile),
        selected: profile.selected,
        document: profile.document.to_string(),
    }
}

/// The label without the assistant's mark, if it has that.
fn unmarked<'a>(host: &Host, profile: &'a StoredProfile) -> Option<&'a str> {
    profile.label.trim_end().strip_suffix(config::profile_mark(&host.settings).trim())
}

/// "Save as new" on a GaggiMate's display keeps the mark, in a copy that is the person's.
fn is_assistants(host: &Host, profile: &StoredProfile) -> bool {
    let is_display_copy = profile.label.starts_with("Copy of ")
        && !plan::is_derived(&profile.id)
        && !device(host).is_ok_and(Device::numbers_profiles);
    unmarked(host, profile).is_some() && !is_display_copy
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
