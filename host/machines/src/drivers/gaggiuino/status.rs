//! The machine's state, from its answer to `/api/system/status`. Older builds give only a part of it.

use serde_json::Value;

use super::loose;
use crate::device::{Status, Targets, hundredths, readings};

/// By `readinessState`. The machine's own page takes any higher number for the first.
const READINESS: [&str; 8] =
    ["waiting", "warming", "heating", "ready", "standby", "steaming", "flushing", "maintenance"];

/// `None` if it does not say whether a shot is running.
pub fn read(said: &Value) -> Option<Status> {
    let is_on = |key: &str| loose::switch(&said[key]) == Some(true);
    let is_off = |key: &str| loose::switch(&said[key]) == Some(false);
    let number = |key: &str, is_real: bool| loose::number(&said[key]).filter(|_| is_real).map(hundredths).into();
    let shot_running = loose::switch(&said["brewSwitchState"])? || is_on("brewActive");
    let selected_profile = loose::id(&said["profileId"]).map(|id| id.to_string());
    let mode = match said["operationMode"].as_str() {
        _ if is_on("steamSwitchState") || is_on("steamActive") => "steam".into(),
        _ if is_on("hotWaterActive") => "water".into(),
        Some("HOT_WATER") => "water".into(),
        Some("POWER_OFF") => "standby".into(),
        None | Some("HOME" | "BREW_AUTO" | "BREW_MANUAL") => "brew".into(),
        Some(other) => other.to_lowercase(),
    };
    let readiness =
        loose::id(&said["readinessState"]).map(|state| *READINESS.get(state as usize).unwrap_or(&READINESS[0]));
    let sensors = [("thermocouple", "temperature sensor"), ("pressureSensor", "pressure sensor")];
    let fault = sensors.into_iter().find(|(key, _)| is_on(&format!("{key}Faulted"))).map(|(key, sensor)| {
        let reason = said[format!("{key}FaultReason")].as_str().filter(|reason| !reason.is_empty());
        format!("the {sensor} has failed{}", reason.map(|reason| format!(" ({reason:.200})")).unwrap_or_default())
    });
    let readings = readings([
        ("shot_running", shot_running.into()),
        ("mode", mode.into()),
        ("readiness", readiness.into()),
        ("warmup_remaining_s", number("warmupRemainingSeconds", true)),
        ("fault", fault.into()),
        ("profile_id", selected_profile.clone().into()),
        ("profile_name", said["profileName"].clone()),
        ("temperature_c", number("temperature", !is_on("thermocoupleFaulted"))),
        ("target_temperature_c", number("targetTemperature", true)),
        ("pressure_bar", number("pressure", !is_on("pressureSensorFaulted"))),
        ("scale_connected", loose::switch(&said["scalesPresent"]).into()),
        ("weight_g", number("weight", !is_off("scalesPresent"))),
        ("water_level_percent", number("waterLevel", !is_off("tofReady"))),
    ]);
    Some(Status { shot_running, selected_profile, targets: Targets::default(), readings })
}
