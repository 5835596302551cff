//! A GaggiMate's log does not hold its profile, so the stops come from the profile on the machine.

use demitasse_sdk::Named;
use demitasse_sdk::contract::figures::Figure;
use demitasse_sdk::contract::shots::{Phase, Shot};
use serde_json::Value;

use crate::bindings::machine_read;
use crate::contact::Contact;
use crate::profiles::{Format, set_final_weight};
use crate::reply::parsed;

/// Returns whether it added any. A profile whose phases no longer have the log's names is not used.
pub fn add(shot: &mut Shot, contact: &mut Contact) -> bool {
    let is_lacking =
        shot.details.text("format") == Some("gaggimate-slog") && shot.details.value("target_weight_g").is_none();
    let Some(id) = shot.details.text("profile_id").filter(|_| is_lacking) else { return false };
    let profiles = contact.ask(machine_read::profiles).ok().flatten().unwrap_or_default();
    let Some(profile) = profiles.iter().find(|profile| profile.id == id) else { return false };
    let (is_selected, mut profile) = (profile.selected, parsed(&profile.document));
    if is_selected && let Some(grams) = dialled_weight(shot, &profile, contact) {
        set_final_weight(&mut profile, Format::Gaggimate, grams);
    }
    let planned = |phase: &Phase| &profile["phases"][phase.number as usize];
    // The log cuts a name short, perhaps inside a letter.
    let fits = |phase: &Phase| {
        planned(phase)["name"]
            .as_str()
            .is_some_and(|name| name.trim().starts_with(phase.name.trim_end_matches('\u{fffd}')))
    };
    if shot.phases.is_empty() || !shot.phases.iter().all(fits) {
        return false;
    }
    for phase in &mut shot.phases {
        let stops = of_phase(planned(phase), profile["type"] == "standard");
        phase.details.extend(stops);
    }
    shot.details.extend(target_weight(&profile).map(|grams| Figure::new("target_weight_g", grams)));
    true
}

fn target_weight(profile: &Value) -> Option<f64> {
    of_phase(profile["phases"].as_array()?.last()?, false).number("stop_weight_g")
}

/// The weight on the machine's display, if the shot came nearer to that than to the selected profile's own.
fn dialled_weight(shot: &Shot, profile: &Value, contact: &mut Contact) -> Option<f64> {
    /// One press of the display's + or −.
    const STEP_G: f64 = 1.0;
    let in_cup = f64::from(*shot.channel("weight_g")?.last()?);
    let missed_by = Some((target_weight(profile)? - in_cup).abs()).filter(|missed| *missed > STEP_G / 2.0)?;
    let dialled = contact.ask(machine_read::status).ok()??.number("target_weight_g")?;
    ((dialled - in_cup).abs() < missed_by).then_some(dialled)
}

/// In a standard profile, a weight stop lifts the time limit.
fn of_phase(phase: &Value, is_standard: bool) -> Vec<Figure> {
    let stop = |target: &Value| {
        let name = match (target["type"].as_str()?, target["operator"].is_null() || target["operator"] == "gte") {
            ("volumetric", true) => "stop_weight_g",
            ("pumped", true) => "stop_water_ml",
            ("pressure", true) => "stop_pressure_above_bar",
            ("pressure", false) => "stop_pressure_below_bar",
            ("flow", true) => "stop_flow_above_ml_s",
            ("flow", false) => "stop_flow_below_ml_s",
            _ => return None,
        };
        Some(Figure::new(name, target["value"].as_f64().filter(|value| *value > 0.0)?))
    };
    let mut stops: Vec<_> = phase["targets"].as_array().into_iter().flatten().filter_map(stop).collect();
    if !(is_standard && stops.value("stop_weight_g").is_some()) {
        stops.extend(phase["duration"].as_f64().map(|seconds| Figure::new("stop_duration_s", seconds)));
    }
    stops
}
