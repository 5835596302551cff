//! The groups of a session's status, in RoastPilot's keys.

use demitasse_contract::figures::{Figure, Group};
use demitasse_contract::roast_sessions::Levels;
use demitasse_contract::to_figures;
use demitasse_roaster::Snapshot;
use demitasse_roaster::driver::Connection;
use serde_json::{Value as Json, json};

use super::options::Options;
use super::pilot;

pub fn controls(levels: Levels, cooling_s: f64, pilot: pilot::Status) -> Group {
    let figures = [to_figures(levels), to_figures(json!({"cooling_runs_on_seconds": cooling_s})), to_figures(pilot)];
    Group::new("controls", figures.concat())
}

pub fn roaster(to: &Connection, snapshot: &Snapshot, pilot: pilot::Status) -> Vec<Group> {
    vec![
        controls(snapshot.sent.levels(), snapshot.cooling_s(), pilot),
        Group::new("device", to_figures(device(to, snapshot))),
        Group::new("vendor", to_figures(vendor(to, snapshot))),
    ]
}

/// The settings of each, with what it reports.
pub fn sensors(options: &Options, [t0, first_crack, ambient]: [Vec<Figure>; 3]) -> [Group; 3] {
    let Options { auto_t0, auto_t0_drop_c, first_crack_mode, allow_manual_override, ambient_mode, .. } = options;
    let group = |name, settings, reported| Group::new(name, [to_figures(settings), reported].concat());
    [
        group("t0", json!({"auto_detection_enabled": auto_t0, "drop_threshold_c": auto_t0_drop_c}), t0),
        group(
            "first_crack",
            json!({"mode": first_crack_mode, "allow_manual_override": allow_manual_override}),
            first_crack,
        ),
        group("ambient", json!({"mode": ambient_mode}), ambient),
    ]
}

/// What the roaster reports, which may not be what it is sent.
pub fn device(to: &Connection, snapshot: &Snapshot) -> Json {
    let reading = snapshot.reading.ok();
    json!({
        "driver": to.model.name,
        "connected": snapshot.traffic.connected,
        "bean_temp_c": reading.map(|reading| reading.bean_c),
        "env_temp_c": reading.map(|reading| reading.env_c),
        "heat_level_percent": snapshot.reported.heat,
        "fan_level_percent": snapshot.reported.fan,
        "cooling_on": snapshot.reported.cooling,
        "stale": reading.is_none() || !snapshot.traffic.connected,
        "simulated": snapshot.is_simulated(),
    })
}

pub fn vendor(connection: &Connection, Snapshot { traffic, reported: controls, .. }: &Snapshot) -> Json {
    let mut vendor = json!({
        "port": connection.named_port(),
        "baudrate": connection.baudrate,
        "temperature_unit": connection.unit,
        "resolved_temperature_unit": traffic.unit,
        "raw_bean_temperature": traffic.last.map(|status| status.bean),
        "raw_env_temperature": traffic.last.map(|status| status.environment),
        "last_packet_valid": traffic.last.map(|_| traffic.last_was_possible),
        "status_packet_count": traffic.packets,
        "ignored_temperature_packet_count": traffic.ignored_packets,
        "status_read_error_count": traffic.read_errors,
        "command_interval_seconds": connection.interval_s,
        "command_loop_running": traffic.connected,
        "command_loop_iterations": traffic.send_attempts,
        "command_frame_poll_count": traffic.send_attempts,
        "command_send_attempts": traffic.send_attempts,
        "command_write_count": traffic.writes,
        "last_command_write_size": if traffic.writes > 0 { connection.model.command_bytes } else { 0 },
        "command_loop_error_count": traffic.send_attempts - traffic.writes,
        "roast_fan_level_percent": 0,
        "main_fan_level_percent": controls.fan,
        "solenoid_open": controls.door,
        "drum_motor_on": controls.drum,
        "cooling_motor_on": controls.cooling,
        "readback_matches": traffic.obeyed,
    });
    if let Some(simulation) = traffic.last.and_then(|status| status.simulation) {
        vendor["telemetry_model"] = "simulated_hottop".into();
        vendor["simulation_speed"] = simulation.speed.into();
        vendor["sample_index"] = traffic.packets.into();
        vendor["beans_dropped"] = controls.door.into();
    }
    vendor
}
