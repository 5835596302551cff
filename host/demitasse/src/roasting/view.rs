//! A session and the settings, as components read them.

use serde_json::{Value as Json, json};

use super::control::Moment;
use super::logs::{self, Found};
use super::options::Options;
use super::pilot;
use super::session::Session;
use super::timeline::{self, figures};
use crate::host::Host;
use crate::sandbox::Call;
use demitasse_contract::figures::{Figure, Group, Value};
use demitasse_contract::roast_sessions::Extent;
use demitasse_contract::roast_sessions::{self, RoasterError};
use demitasse_contract::roasts::{Roast, RoastEvent};

/// The fixed window of RoastPilot's deltas.
const DELTA_WINDOW_S: f64 = 60.0;

pub fn settings(host: &Host) -> Result<Vec<Figure>, RoasterError> {
    let options = host.roasting.options(&host.settings)?;
    let mut all = options.describe().map_err(RoasterError::unavailable)?;
    all["version"] = env!("CARGO_PKG_VERSION").into();
    all["started_at_utc"] = timeline::utc(host.roasting.started_unix_s).into();
    all["session_presence"] = match host.roasting.latest().map(|session| session.timeline.lock().is_active()) {
        None => "none",
        Some(true) => "active",
        Some(false) => "stopped",
    }
    .into();
    let warning = |text: &String| Figure { name: "warning".into(), value: Value::Text(text.clone()) };
    Ok(figures(all).into_iter().chain(options.config.warnings.iter().map(warning)).collect())
}

pub fn read(call: &Call, id: Option<&str>, extent: Extent) -> Result<roast_sessions::Session, RoasterError> {
    let (mut session, folder, is_latest) = match logs::find(call, id)? {
        Found::Live(session) => (live(&session, extent), session.folder.clone(), true),
        Found::Past { folder, roast, options, .. } => (past(roast, &options), folder, false),
    };
    let mut more = json!({"log_dir": folder.to_string_lossy(), "latest": is_latest});
    if matches!(extent, Extent::Whole) {
        more["local_date"] = local_date(&session.roast).into();
    }
    session.roast.details.extend(figures(more));
    Ok(session)
}

fn local_date(roast: &Roast) -> Option<String> {
    let started = roast.details.iter().find(|detail| detail.name == "started_at_unix_s")?.value.to_json().as_f64()?;
    Some(
        jiff::ZonedDateTime::new(jiff::Timestamp::from_second(started as i64).ok()?, jiff::tz::TimeZone::system())
            .date()
            .to_string(),
    )
}

fn live(session: &Session, extent: Extent) -> roast_sessions::Session {
    let mut details = figures(session.details());
    let timeline = session.timeline.lock();
    details.extend(figures(json!({"live": !timeline.closed})));
    let from_s = match (extent, timeline.samples.last()) {
        (Extent::Recent, Some(last)) => last.time_s - session.options.ror_window_s.max(DELTA_WINDOW_S),
        _ => 0.0,
    };
    let (roast, now_s, cursor) = (timeline.roast(from_s, details), timeline.now_s, timeline.events.len() as u32);
    drop(timeline);
    let mut status = status(session);
    let earlier = |group: &Group| Group { name: format!("at_finalising.{}", group.name), ..group.clone() };
    status.extend(session.at_finalising.get().into_iter().flatten().map(earlier));
    roast_sessions::Session { phase: timeline::phase(&roast.events).into(), now_s, roast, cursor, status }
}

pub(super) fn status(session: &Session) -> Vec<Group> {
    let moment = *session.device.lock();
    let mut status = vec![
        controls_group(moment.controls.to_json(), moment.cooling_s(), pilot::status(session)),
        group("device", device(session, &moment)),
        group("vendor", vendor(&session.options, &moment)),
    ];
    status.extend(sensors(&session.options, |subject| session.reported(subject)));
    status
}

fn past(roast: Roast, options: &Options) -> roast_sessions::Session {
    let last = |name: &str| {
        let channel = roast.channels.iter().find(|channel| channel.name == name);
        channel.and_then(|channel| channel.values.last()).map_or(0.0, |value| value.round())
    };
    let mut controls = json!({
        "heat_level_percent": last("heat_level_percent"),
        "fan_level_percent": last("fan_level_percent"),
        "cooling_on": last("cooling_on") > 0.0,
    });
    // The event that ended a session is later than its last sample.
    let is_late = |event: &&RoastEvent| Some(&event.time_s) >= roast.time_s.last();
    for figure in roast.events.iter().filter(is_late).flat_map(|event| &event.payload) {
        if let Some(control) = controls.get_mut(&figure.name) {
            *control = figure.value.to_json();
        }
    }
    roast_sessions::Session {
        phase: timeline::phase(&roast.events).into(),
        now_s: logs::end_s(&roast),
        cursor: 0,
        status: [controls_group(controls, 0.0, pilot::Status::default())]
            .into_iter()
            .chain(sensors(options, |_| Vec::new()))
            .collect(),
        roast,
    }
}

fn group(name: &str, object: Json) -> Group {
    Group { name: name.into(), figures: figures(object), annotations: Vec::new() }
}

fn controls_group(mut levels: Json, cooling_s: f64, pilot: pilot::Status) -> Group {
    levels["cooling_runs_on_seconds"] = cooling_s.into();
    let mut controls = group("controls", levels);
    controls.figures.extend(figures(json!(pilot)));
    controls
}

fn sensors(options: &Options, reported: impl Fn(&str) -> Vec<Figure>) -> [Group; 4] {
    [
        ("t0", json!({"auto_detection_enabled": options.auto_t0, "drop_threshold_c": options.auto_t0_drop_c})),
        (
            "first_crack",
            json!({"mode": options.first_crack_mode, "allow_manual_override": options.allow_manual_override}),
        ),
        ("recording", json!({})),
        ("ambient", json!({"mode": options.ambient_mode})),
    ]
    .map(|(subject, settings)| {
        let mut status = group(subject, settings);
        status.figures.extend(reported(subject));
        status
    })
}

/// What the roaster reports, which may not be what it is sent.
pub(super) fn device(session: &Session, moment: &Moment) -> Json {
    let reading = moment.sight.ok();
    json!({
        "driver": session.options.driver,
        "connected": moment.facts.connected,
        "bean_temp_c": reading.map(|reading| reading.bean_c),
        "env_temp_c": reading.map(|reading| reading.env_c),
        "heat_level_percent": moment.reported.heat,
        "fan_level_percent": moment.reported.fan,
        "cooling_on": moment.reported.cooling,
        "stale": reading.is_none() || !moment.facts.connected,
        "simulated": session.simulated,
    })
}

fn vendor(options: &Options, Moment { facts, reported: controls, .. }: &Moment) -> Json {
    let mut vendor = json!({
        "port": options.port,
        "baudrate": options.baudrate,
        "temperature_unit": options.temperature_unit,
        "resolved_temperature_unit": facts.unit.map(|unit| unit.name()),
        "raw_bean_temperature": facts.last.map(|status| status.bean),
        "raw_env_temperature": facts.last.map(|status| status.environment),
        "last_packet_valid": facts.last.map(|_| facts.last_was_possible),
        "status_packet_count": facts.packets,
        "ignored_temperature_packet_count": facts.ignored_packets,
        "status_read_error_count": facts.read_errors,
        "command_interval_seconds": options.command_interval_s,
        "command_loop_running": facts.connected,
        "command_loop_iterations": facts.send_attempts,
        "command_frame_poll_count": facts.send_attempts,
        "command_send_attempts": facts.send_attempts,
        "command_write_count": facts.writes,
        "last_command_write_size": if facts.writes > 0 { super::hottop::frame::LENGTH } else { 0 },
        "command_loop_error_count": facts.send_attempts - facts.writes,
        "roast_fan_level_percent": 0,
        "main_fan_level_percent": controls.fan,
        "solenoid_open": controls.door,
        "drum_motor_on": controls.drum,
        "cooling_motor_on": controls.cooling,
        "readback_matches": facts.obeyed,
    });
    if let Some(simulation) = facts.last.and_then(|status| status.simulation) {
        vendor["telemetry_model"] = "simulated_hottop".into();
        vendor["simulation_speed"] = simulation.speed.into();
        vendor["sample_index"] = facts.packets.into();
        vendor["beans_dropped"] = controls.door.into();
    }
    vendor
}
