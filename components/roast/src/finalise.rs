//! Ending a cold characterisation, with RoastPilot's evidence. A refusal is a reply, not an error.

use demitasse_sdk::Named;
use demitasse_sdk::contract::figures::{Figure, Group};
use demitasse_sdk::tool::Outcome;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::host::roast_sessions::Phase;
use crate::host::roast_sessions::{RoasterError, Session};
use crate::host::roast_timeline::Extent;
use crate::host::roaster::{self, Command};
use crate::reply::{merged, pick};
use crate::state::first_crack_status;

const STAGES: [&str; 4] = ["telemetry_sampler", "first_crack_runtime", "recording", "driver_disconnect"];
const LEVELS: [&str; 3] = ["heat_level_percent", "roast_fan_level_percent", "main_fan_level_percent"];
const SWITCHES: [&str; 3] = ["drum_motor_on", "cooling_motor_on", "solenoid_open"];

/// End a cold session and disconnect, if everything is off.
#[derive(Deserialize, JsonSchema)]
pub struct Finalise {
    /// The cold session
    session_id: String,
}

pub fn finalise(Finalise { session_id: id }: Finalise) -> Outcome {
    let session = match Session::read(Some(&id), Extent::Recent) {
        Err(RoasterError::NoSession(_)) => return Ok(rejected(&id, None, "unknown_session")),
        read => read?,
    };
    if let Some(result) = result(&session) {
        return Ok(result);
    }
    if let Some(reason) = objection(&session) {
        return Ok(rejected(&id, Some(&session), reason));
    }
    match roaster::send(&Command::Finalise(id.clone())) {
        Ok(_) | Err(RoasterError::Rejected(_)) => {}
        Err(error) => return Err(error.into()),
    }
    // With no result, another call changed something meanwhile.
    let session = Session::read(Some(&id), Extent::Recent)?;
    Ok(result(&session).unwrap_or_else(|| rejected(&id, Some(&session), "command_in_progress")))
}

/// Of a session that has been finalised. It is the same each time.
fn result(session: &Session) -> Option<Value> {
    let earlier =
        |group: &Group| Some(Group { name: group.name.strip_prefix("at_finalising.")?.into(), ..group.clone() });
    let before = Session { status: session.status.iter().filter_map(earlier).collect(), ..session.clone() };
    (!before.status.is_empty()).then(|| done(&before, session))
}

fn objection(session: &Session) -> Option<&'static str> {
    let objections = [
        (session.roast.details.flag("latest") != Some(true), "not_latest_session"),
        (session.phase == Phase::Fault, "session_faulted"),
        (!session.is_active(), "session_not_active"),
        (!session.is_cold(), "session_purpose_not_eligible"),
        (!is_connected(session), "driver_not_connected"),
        (!running(session).is_empty(), "driver_state_not_safe_zero"),
    ];
    objections.into_iter().find_map(|(holds, reason)| holds.then_some(reason))
}

fn is_connected(session: &Session) -> bool {
    session.group("device").flag("connected") == Some(true)
}

fn running(session: &Session) -> Vec<&'static str> {
    let figures = [session.group("device"), session.group("vendor")].concat();
    let levels = LEVELS.into_iter().filter(|name| figures.number(name) != Some(0.0));
    levels.chain(SWITCHES.into_iter().filter(|name| figures.flag(name) != Some(false))).collect()
}

fn is_mock(session: &Session) -> bool {
    session.group("device").text("driver") == Some("mock")
}

fn evidence(session: &Session) -> Value {
    let figures = [session.group("device"), session.group("vendor")].concat();
    let names = "driver connected command_loop_running command_send_attempts command_write_count \
        last_command_write_size command_loop_error_count status_packet_count status_read_error_count";
    let derived = json!({
        "command_streaming_required": !is_mock(session),
        "serial_open": (!is_mock(session)).then(|| is_connected(session)),
        "safe_zero": running(session).is_empty(),
        "non_zero_dimensions": running(session),
    });
    let evidence = merged(pick(&figures, &[names, &LEVELS.join(" "), &SWITCHES.join(" ")].join(" ")), derived);
    json!({"captured_at_utc": session.roast.utc(session.now_s), "outcome": "read", "error": null, "evidence": evidence})
}

fn stages(statuses: [&str; 4], completed_at_utc: Option<&str>) -> Value {
    let stage = |(stage, status)| {
        json!({
            "stage": stage,
            "status": status,
            "completed_at_utc": completed_at_utc,
            "completed_in_attempt": completed_at_utc.map(|_| 1),
            "detail": null,
        })
    };
    STAGES.into_iter().zip(statuses).map(stage).collect()
}

/// Every key, as it is before anything has been tried.
fn untried(id: &str, session: Option<&Session>) -> Value {
    let nulls = pick(
        &[],
        "rejection_reason abort_reason reservation_generation first_started_at_utc \
        first_started_session_elapsed_seconds last_ended_at_utc last_ended_session_elapsed_seconds \
        admission_driver_evidence pre_disconnect_driver_evidence final_driver_evidence sampler \
        pre_finalisation_first_crack_status first_crack_runtime recording",
    );
    let known = json!({
        "session_id": id,
        "session_purpose": session.map(Session::purpose),
        "status": "rejected",
        "clean": false,
        "retained": false,
        "attempt_number": 0,
        "recovered_after_failure": false,
        "emergency_stop_ordering": "not_reached",
        "stages": stages(["skipped"; 4], None),
        "failures": [],
        "disconnect": {
            "attempt_count": 0,
            "first_attempted_at_utc": null,
            "last_attempted_at_utc": null,
            "last_returned_without_error": null,
            "last_error": null,
            "connected_false_confirmed": false,
            "command_loop_stopped": "not_confirmed",
            "serial_closed": "not_confirmed",
        },
        "session_active_after": session.is_some_and(Session::is_active),
        "session_phase_after": session.map(|session| session.phase),
    });
    merged(known, nulls)
}

fn rejected(id: &str, session: Option<&Session>, reason: &str) -> Value {
    let evidence = session.filter(|_| reason.starts_with("driver_")).map(evidence);
    merged(untried(id, session), json!({"rejection_reason": reason, "admission_driver_evidence": evidence}))
}

/// The stage's status, and the evidence.
fn recording(session: &Session) -> (&'static str, Value) {
    let artifact = |[file, size]: &[Figure; 2]| {
        let (path, size) = (json!(file.value), json!(size.value));
        let filename = path.as_str().and_then(|path| path.rsplit(['/', '\\']).next());
        json!({"role": file.name, "filename": filename, "path": path, "exists": !size.is_null(), "size_bytes": size})
    };
    let artifacts: Vec<_> = session.group("recording").as_chunks().0.iter().map(artifact).collect();
    let reason = session.group("first_crack").text("recording_error");
    let (stage, outcome) = match artifacts.iter().filter(|artifact| artifact["exists"] == true).count() {
        _ if artifacts.is_empty() => ("not_applicable", "not_configured"),
        0 => ("failed", "not_started"),
        found if found < artifacts.len() || reason.is_some() => ("failed", "failed"),
        _ => ("completed", "finalised"),
    };
    (stage, json!({"expected": !artifacts.is_empty(), "outcome": outcome, "reason": reason, "artifacts": artifacts}))
}

fn done(before: &Session, after: &Session) -> Value {
    let is_closed = !is_connected(after);
    let (began, ended) = (before.roast.utc(before.now_s), after.roast.utc(after.now_s));
    let (last_stage, confirmed) = if is_closed { ("completed", "confirmed") } else { ("incomplete", "not_confirmed") };
    let is_capturing = after.group("first_crack").flag("audio_running") == Some(true);
    let (listening_stage, listening) = match before.group("first_crack").flag("audio_running") {
        _ if is_capturing => ("incomplete", "capture_still_running"),
        Some(_) => ("completed", "stopped"),
        None => ("not_applicable", "not_active"),
    };
    let (recording_stage, recording) = recording(after);
    let status = match is_closed {
        false => "disconnect_indeterminate",
        true if is_capturing || recording_stage == "failed" => "completed_not_clean",
        true => "clean",
    };
    let outcome = json!({
        "status": status,
        "clean": status == "clean",
        "retained": true,
        "attempt_number": 1,
        "reservation_generation": 1,
        "first_started_at_utc": began,
        "first_started_session_elapsed_seconds": before.now_s,
        "last_ended_at_utc": ended,
        "last_ended_session_elapsed_seconds": after.now_s,
        "emergency_stop_ordering": "finalisation_committed_first",
        "stages": stages(["completed", listening_stage, recording_stage, last_stage], Some(&ended)),
        "admission_driver_evidence": evidence(before),
        "pre_disconnect_driver_evidence": evidence(before),
        "final_driver_evidence": evidence(after),
        "sampler": {"owned_by_session_before_stop": true, "thread_alive_after_join": !is_closed, "last_error": null},
        "pre_finalisation_first_crack_status": first_crack_status(before),
        "first_crack_runtime": {
            "outcome": listening,
            "stop_error": null,
            "capture_running_after_stop": is_capturing,
            "final_status": first_crack_status(after),
        },
        "recording": recording,
        "disconnect": {
            "attempt_count": 1,
            "first_attempted_at_utc": ended,
            "last_attempted_at_utc": ended,
            "last_returned_without_error": true,
            "last_error": null,
            "connected_false_confirmed": is_closed,
            "command_loop_stopped": confirmed,
            "serial_closed": if is_mock(after) { "not_applicable" } else { confirmed },
        },
    });
    merged(untried(after.id(), Some(after)), outcome)
}
