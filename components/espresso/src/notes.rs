//! `manage_shot_notes`.

use demitasse_sdk::tool::{Arguments, Failure, Outcome};
use serde_json::json;

use crate::bindings::machines::{MachineError, NotesEdit, NotesOutcome};
use crate::bindings::{machine_read, notes_write};
use crate::history;
use crate::kept::Kept;
use crate::reply::{add_any, parsed, success};

pub fn manage_shot_notes(arguments: &Arguments) -> Outcome {
    let action = arguments.choice("action", &["update", "get"])?;
    let shot = match history::shot_number(arguments)? {
        Some(shot) => shot,
        None => history::latest().map_err(without_latest)?.id,
    };
    if action == Some("get") { get(shot) } else { update(shot, arguments) }
}

/// Only the machine knows which shot is the latest, and a guess could rate the wrong one.
fn without_latest(mut failure: Failure) -> Failure {
    if let Failure::Problem(problem) = &mut failure {
        problem.suggestion +=
            " Nothing was saved: with the shot's number, a note is kept even while the machine is off.";
    }
    failure
}

fn get(shot: u32) -> Outcome {
    let on_machine = machine_read::notes(shot);
    let kept = Kept::read(Some(shot));
    let local = kept.on(shot, None);
    let mut reply = match (on_machine, local) {
        (Ok(note), _) => json!({"shot_id": shot.to_string(), "notes": note.as_deref().map(parsed), "source": "device"}),
        (
            Err(MachineError::Unreachable(why) | MachineError::Timeout(why) | MachineError::Interrupted(why))
            | Err(MachineError::ShotNotFound(why)),
            Some(local),
        ) => json!({"shot_id": shot.to_string(), "notes": local.values(), "source": "local", "device_error": why}),
        (Err(error), _) => return Err(error.into()),
    };
    if let Some(local) = local {
        if local.waiting {
            reply["waiting"] = true.into();
        }
        add_any(&mut reply, "not_sent", local.withheld.clone());
    }
    add_any(&mut reply, "warnings", kept.warnings);
    success(reply)
}

fn update(shot: u32, arguments: &Arguments) -> Outcome {
    let edit = NotesEdit {
        rating: arguments.integer("rating")?,
        text: arguments.text("notes")?,
        balance: arguments.choice("balance_taste", &["bitter", "balanced", "sour"])?.map(Into::into),
        grind: arguments.text("grind_setting")?,
        dose_in_g: arguments.number("dose_in")?,
        dose_out_g: arguments.number("dose_out")?,
    };
    let send = arguments.flag("sync_to_device")?.unwrap_or(true);
    let NotesOutcome { kept, undelivered } = notes_write::update(shot, &edit, send)?;
    let message = match (&undelivered, send) {
        (Some(_), _) => {
            "Saved on this computer. It is waiting for the machine and will be sent when that next answers."
        }
        (None, true) => "Saved on the machine and on this computer.",
        (None, false) => "Saved on this computer only.",
    };
    let mut reply = json!({
        "message": message,
        "shot_id": format!("{shot:06}"),
        "api_id": shot.to_string(),
        "rating": kept.entry(),
        "sync_status": {
            "device_synced": send && undelivered.is_none(),
            "local_saved": true,
            "waiting": kept.waiting,
            "device_error": undelivered,
        },
    });
    add_any(&mut reply, "warnings", Kept::read(Some(shot)).warnings);
    success(reply)
}
