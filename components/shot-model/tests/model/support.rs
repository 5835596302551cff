//! Machines, profiles and shots to test with.

use demitasse_sdk::contract::profiles::{Firmware, Profile};
use demitasse_sdk::contract::shots::Shot;
use demitasse_sdk::instruments;
use profile_validator::{Guest as _, ProfileValidator};
use serde_json::{Value, json};
use shot_model::{Basket, Calibration, Ending, Guest, Machine, PhaseRun, Puck, Setup, ShotModel, SimulatedShot};

/// Something that goes wrong with one series.
pub type Disturbance = fn(&mut [f32]);

pub const PUCK: Puck = Puck { seconds: 22.0, erosion: 1.2, headspace_ml: 12.0 };

pub fn typical() -> Calibration {
    ShotModel::calibrate(Firmware::Gaggimate, vec![])
}

/// With every instrument, and no noise in its pressure.
pub fn machine() -> Machine {
    Machine { scale: true, pressure_sensor: true, calibration: Calibration { ripple_bar: 0.0, ..typical() } }
}

pub fn setup() -> Setup {
    Setup { seed: 1, basket: Basket::Coffee(Some(PUCK)), grind: 0.0, trapped_bar: Some(0.0), fault: None }
}

/// The profile in a valid document of any machine.
pub fn checked(document: impl Into<Vec<u8>>) -> Profile {
    let checked = ProfileValidator::check(document.into(), vec![]).unwrap().remove(0);
    checked.profile.unwrap_or_else(|| panic!("{:?}", checked.errors))
}

/// A GaggiMate's profile, with the required fields that a test leaves out.
pub fn pro(mut phases: Value) -> Profile {
    for phase in phases.as_array_mut().unwrap() {
        for (key, value) in [("name", json!("")), ("phase", json!("brew")), ("valve", json!(1))] {
            phase.as_object_mut().unwrap().entry(key).or_insert(value);
        }
    }
    checked(json!({"label": "Test", "type": "pro", "temperature": 93, "phases": phases}).to_string())
}

pub fn gaggiuino(phases: &Value, stops: Value) -> Profile {
    checked(
        json!({"name": "Test", "waterTemperature": 93, "phases": phases, "globalStopConditions": stops}).to_string(),
    )
}

pub fn pressure(bar: f32, limit_ml_s: f32) -> Value {
    json!({"target": "pressure", "pressure": bar, "flow": limit_ml_s})
}

pub fn flow(ml_s: f32, limit_bar: f32) -> Value {
    json!({"target": "flow", "flow": ml_s, "pressure": limit_bar})
}

pub fn stop(kind: &str, operator: &str, value: f32) -> Value {
    json!([{"type": kind, "operator": operator, "value": value}])
}

/// Fills to 3 bar, rests for 5 s, then holds 9 bar until 36 g.
pub fn bloom() -> Profile {
    pro(json!([
        {"duration": 15, "pump": flow(6.0, 0.0), "targets": stop("pressure", "gte", 3.0)},
        {"duration": 5, "pump": 0},
        {"duration": 90, "pump": pressure(9.0, 0.0), "targets": stop("volumetric", "gte", 36.0)},
    ]))
}

pub fn pull(profile: &Profile) -> SimulatedShot {
    pull_with(profile, machine(), setup())
}

pub fn pull_with(profile: &Profile, machine: Machine, setup: Setup) -> SimulatedShot {
    ShotModel::simulate(profile.clone(), machine, setup).unwrap()
}

pub fn endings(phases: &[PhaseRun]) -> Vec<Ending> {
    phases.iter().map(|phase| phase.ending).collect()
}

pub fn end_s(phases: &[PhaseRun]) -> f32 {
    phases.last().unwrap().end_s
}

pub fn at(shot: &Shot, channel: &str, time_s: f32) -> f32 {
    shot.channel(channel).unwrap()[shot.time_s.partition_point(|&seconds| seconds < time_s)]
}

pub fn series<'a>(shot: &'a mut Shot, name: &str) -> &'a mut [f32] {
    &mut shot.channels.iter_mut().find(|channel| channel.name == name).unwrap().values
}

#[track_caller]
pub fn assert_near(value: f32, expected: f32, within: f32) {
    assert!((value - expected).abs() <= within, "{value} is not within {within} of {expected}");
}

pub fn without_scale(shot: &Shot) -> Shot {
    let mut shot = shot.clone();
    shot.channels.retain(|channel| !["weight_g", "scale_flow_g_s"].contains(&&*channel.name));
    shot.details.retain(|figure| figure.name != "final_weight_g");
    shot
}

/// A shot as it stood after this many samples, on a true clock and with nothing known of its end.
pub fn so_far(shot: &Shot, samples: usize) -> Shot {
    let (stretch, mut live) = (instruments::clock_stretch(shot), shot.clone());
    live.time_s = shot.time_s[..samples].iter().map(|seconds| seconds * stretch).collect();
    live.channels.iter_mut().for_each(|channel| channel.values.truncate(samples));
    live.phases.retain(|phase| (phase.first_sample as usize) < samples);
    live.phases.iter_mut().for_each(|phase| phase.details.clear());
    live.details.clear();
    live
}
