//! `manage_profile`.

mod edit;
mod find;
mod save;
mod templates;
mod versions;

use demitasse_sdk::tool::{Arguments, Failure, Outcome};
use serde::Serialize;
use serde_json::{Value, json};

use crate::bindings::machines::{MachineError, Profile, ProfileChange, ProfileOutcome};
use crate::bindings::{machine_read, profile_write};
use crate::reply::{Result, add_any, parsed, success};
use find::Wanted;

const ACTIONS: [&str; 8] = ["list", "get", "create", "update", "delete", "select", "history", "undo"];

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

fn change(change: &ProfileChange, preview: bool) -> std::result::Result<ProfileOutcome, MachineError> {
    if preview { profile_write::preview(change) } else { profile_write::apply(change) }
}

fn list() -> Result<Value> {
    let profiles = machine_read::profiles()?;
    let documents: Vec<_> = profiles.iter().map(|profile| parsed(&profile.document)).collect();
    let mut reply = json!({"profiles": documents, "count": profiles.len()});
    let faulty = |profile: &Profile| {
        let errors = match save::check(&profile.document, Vec::new()) {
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
        (None, Some(template)) if wanted.is_any() => Ok(json!({"profile": template})),
        _ => Ok(json!({"profile": parsed(&wanted.on_machine_by_any_name()?.document)})),
    }
}

fn select(wanted: &Wanted, preview: bool) -> Result<Value> {
    let Profile { id, label, .. } = change(&ProfileChange::Select(wanted.on_machine()?.id), preview)?.profile;
    let message = format!("'{label}' {} selected.", if preview { "would be" } else { "is" });
    Ok(json!({"profile_id": id, "profile_name": label, "message": message}))
}

fn delete(arguments: &Arguments, wanted: &Wanted, preview: bool) -> Result<Value> {
    if !preview && arguments.flag("confirm_delete")? != Some(true) {
        let suggestion = "Ask the person, then call again with confirm_delete true.";
        return Err(Failure::invalid_input("Deleting needs confirm_delete.", suggestion));
    }
    let Profile { id, label, .. } = change(&ProfileChange::Delete(wanted.on_machine()?.id), preview)?.profile;
    let message =
        format!("'{label}' {} deleted. Action undo brings it back.", if preview { "would be" } else { "was" });
    Ok(json!({"deleted_profile": {"id": id, "label": label}, "message": message}))
}
