//! `manage_profile`.

mod drafts;
mod edit;
mod equipment;
mod find;
mod format;
mod save;
mod templates;
mod versions;
mod weight;

use demitasse_sdk::tool::{Arguments, Failure, Outcome};
use serde::Serialize;
use serde_json::{Value, json};

pub use drafts::{Proposal, Start, propose};

use crate::bindings::machines::{Draft, Profile, ProfileChange, ProfileOutcome};
use crate::bindings::{machine_read, profile_write};
use crate::reply::{Result, add_any, parsed, success};
use find::Wanted;
pub use format::Format;
pub use weight::set_final_weight;

const ACTIONS: [&str; 8] = ["list", "get", "create", "update", "delete", "select", "history", "undo"];

const NAMES_ONLY: &str = "This firmware tells only the profiles' names. They can be selected, not read or changed.";
const NONE_LISTED: &str =
    "If the machine does have profiles, it has run out of file handles. Restarting it mends that.";

#[derive(Serialize)]
struct Done {
    action: &'static str,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    preview: bool,
    #[serde(flatten)]
    body: Value,
}

pub fn manage_profile(arguments: &Arguments) -> Outcome {
    let action = arguments.required("action", |arguments, name| arguments.choice(name, &ACTIONS))?;
    let (wanted, preview) = (Wanted::read(arguments)?, arguments.flag("preview")? == Some(true));
    let body = match action {
        "list" => list(),
        "get" => get(arguments, &wanted),
        "create" => save::create(arguments, wanted, preview),
        "update" => save::update(arguments, &wanted, preview),
        "delete" => delete(arguments, &wanted, preview),
        "select" => select(&wanted, preview),
        "history" => versions::history(&wanted),
        _ => versions::undo(arguments, &wanted, preview),
    }?;
    success(Done { action, preview, body })
}

fn change(change: &ProfileChange, preview: bool) -> save::Sent {
    if preview { profile_write::preview(change) } else { profile_write::apply(change) }
}

/// As a Gaggiuino's older firmware gives it.
fn is_name_only(document: &Value) -> bool {
    document.get("phases").is_none()
}

fn with_phases(profile: &Profile) -> Result<Value> {
    let unsupported = || Failure::new("unsupported", NAMES_ONLY, "Updating the machine's firmware mends this.");
    Some(parsed(&profile.document)).filter(|document| !is_name_only(document)).ok_or_else(unsupported)
}

fn list() -> Result<Value> {
    let profiles = machine_read::profiles()?;
    let documents: Vec<_> = profiles.iter().map(|profile| parsed(&profile.document)).collect();
    let mut reply = json!({"profiles": documents, "count": profiles.len()});
    if documents.iter().all(is_name_only) {
        reply["message"] = if documents.is_empty() { NONE_LISTED } else { NAMES_ONLY }.into();
        return Ok(reply);
    }
    let faulty = |profile: &Profile| {
        let errors = match save::check(&profile.document) {
            Ok(checked) => checked.errors.iter().map(save::sentence).collect(),
            Err(reason) => vec![reason],
        };
        (!errors.is_empty()).then(|| json!({"id": profile.id, "label": profile.label, "errors": errors}))
    };
    add_any(&mut reply, "invalid", profiles.iter().filter_map(faulty));
    Ok(reply)
}

fn get(arguments: &Arguments, wanted: &Wanted) -> Result<Value> {
    match (arguments.integer("version")?, templates::named(arguments)?) {
        (Some(number), _) => versions::get(wanted, number),
        (None, Some(template)) if wanted.is_any() => {
            let mut losses = Vec::new();
            let mut reply = json!({"profile": template.in_format(Format::of_machine()?, &mut losses)?});
            add_any(&mut reply, "not_carried_over", losses);
            Ok(reply)
        }
        _ => Ok(json!({"profile": with_phases(&wanted.on_machine_by_any_name()?)?})),
    }
}

fn select(wanted: &Wanted, preview: bool) -> Result<Value> {
    let ProfileOutcome { profile: Profile { id, label, .. }, draft, cautions, .. } =
        change(&ProfileChange::Select(wanted.on_machine()?.id), preview)?;
    let message = format!("'{label}' {} selected.", if preview { "would be" } else { "is" });
    let mut reply = draft.map_or_else(|| json!({"profile_id": id, "profile_name": label, "message": message}), waiting);
    add_any(&mut reply, "warnings", cautions);
    Ok(reply)
}

fn delete(arguments: &Arguments, wanted: &Wanted, preview: bool) -> Result<Value> {
    if !preview && arguments.flag("confirm_delete")? != Some(true) {
        let suggestion = "Ask the person, then call again with confirm_delete true.";
        return Err(Failure::invalid_input("Deleting needs confirm_delete.", suggestion));
    }
    let ProfileOutcome { profile: Profile { id, label, .. }, draft, .. } =
        change(&ProfileChange::Delete(wanted.on_machine()?.id), preview)?;
    let message =
        format!("'{label}' {} deleted. Action undo brings it back.", if preview { "would be" } else { "was" });
    Ok(draft.map_or_else(|| json!({"deleted_profile": {"id": id, "label": label}, "message": message}), waiting))
}

fn waiting(draft: Draft) -> Value {
    json!({"message": drafts::NEEDS_APPROVAL, "draft": drafts::shown(draft)})
}
