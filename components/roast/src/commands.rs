//! The tools that command the roaster or mark the roast. The host decides; these only ask.

use demitasse_sdk::tool::{Arguments, Failure, Outcome};
use serde_json::json;

use crate::host::roast_export;
use crate::host::roast_sessions::Session;
use crate::host::roast_timeline::Extent;
use crate::host::roaster::{self, Command, Milestone};
use crate::reply::{self, merged, object, pick, plain, reply};
use crate::state;

pub fn start(arguments: &Arguments) -> Outcome {
    let purpose = plain(arguments.choice("purpose", &["roast", "cold_characterisation"]))?;
    let receipt = roaster::send(&Command::Start(purpose.is_some_and(|purpose| purpose != "roast")))?;
    let session = Session::read(receipt.session_id.as_deref(), Extent::Recent)?;
    // A session that has just begun has no figures, so starting one does not depend on `roast-metrics`.
    let state = state::describe(&session, &session.roast.meter().figures(0.0));
    reply(json!({"session": merged(state, json!({"device_state": null}))}))
}

pub fn heat(arguments: &Arguments) -> Outcome {
    control(&Command::Heat(level(arguments, "heat_level_percent")?))
}

pub fn fan(arguments: &Arguments) -> Outcome {
    control(&Command::Fan(level(arguments, "fan_level_percent")?))
}

pub fn level(arguments: &Arguments, name: &str) -> Result<i32, Failure> {
    match plain(arguments.required(name, Arguments::integer))? {
        percent @ 0..=100 => Ok(percent as i32),
        _ => Err(Failure::Plain(format!("{name} must be between 0 and 100."))),
    }
}

fn control(command: &Command) -> Outcome {
    let receipt = roaster::send(command)?;
    reply(merged(json!({"session_id": receipt.session_id, "phase": receipt.phase}), object(&receipt.outcome)))
}

pub fn mark_charge(arguments: &Arguments) -> Outcome {
    mark(arguments, Milestone::Charge)
}

pub fn mark_first_crack(arguments: &Arguments) -> Outcome {
    mark(arguments, Milestone::FirstCrack)
}

fn mark(arguments: &Arguments, milestone: Milestone) -> Outcome {
    let ago_s = plain(arguments.number("seconds_ago"))?.filter(|ago_s| *ago_s != 0.0);
    event_result(&Command::Mark((milestone, ago_s)))
}

pub fn correct(arguments: &Arguments) -> Outcome {
    let names = ["beans_added", "first_crack", "first_crack_detected", "beans_dropped"];
    let milestone = match plain(arguments.required("mark", |arguments, name| arguments.choice(name, &names)))? {
        "beans_added" => Milestone::Charge,
        "beans_dropped" => Milestone::Drop,
        _ => Milestone::FirstCrack,
    };
    let time_s = plain(arguments.number("monotonic_seconds"))?;
    if time_s.is_some() == plain(arguments.flag("withdraw"))?.unwrap_or(false) {
        return Err(Failure::Plain("Give either monotonic_seconds, the mark's true time, or withdraw: true.".into()));
    }
    event_result(&Command::Correct((milestone, time_s)))
}

pub fn start_cooling(arguments: &Arguments) -> Outcome {
    event_result(&Command::StartCooling(plain(arguments.text("expected_session_id"))?))
}

pub fn stop_cooling(arguments: &Arguments) -> Outcome {
    event_result(&Command::StopCooling(plain(arguments.text("expected_session_id"))?))
}

fn event_result(command: &Command) -> Outcome {
    let receipt = roaster::send(command)?;
    let result = json!({
        "session_id": receipt.session_id,
        "phase": receipt.phase,
        "event": receipt.event.map(|event| reply::event(&event, receipt.event_at_utc)),
        "event_count": receipt.event_count,
    });
    reply(merged(result, pick(&receipt.outcome, "verdict verdict_reason cooling_runs_on_seconds")))
}

pub fn export(arguments: &Arguments) -> Outcome {
    let paths = roast_export::write(plain(arguments.text("session_id"))?.as_deref())?;
    let note = "The log is appended as the roast goes. The other files are written again when the session ends.";
    reply(merged(object(&paths), json!({"ready": true, "note": note})))
}

pub fn label(arguments: &Arguments) -> Outcome {
    let origin = plain(arguments.required("origin", Arguments::text))?;
    let number = u32::try_from(plain(arguments.required("roast_num", Arguments::integer))?)
        .map_err(|_| Failure::Plain("roast_num must be a whole number, 0 or more.".into()))?;
    roaster::label_next(&origin, number)?;
    reply(json!({"origin": origin.trim(), "roast_num": number}))
}
