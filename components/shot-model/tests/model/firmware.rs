//! The firmwares' rules, seen in simulated shots.

use demitasse_sdk::Named;
use serde_json::{Value, json};
use shot_model::Ending::{Duration, Pressure, SafetyTimeout, WaterPumped, Weight};
use shot_model::{Basket, Fault, Guest, Machine, ModelError, Setup, ShotModel};

use crate::support::*;

fn after_a_fill(phase: Value) -> demitasse_sdk::contract::shots::Shot {
    pull(&pro(json!([{"duration": 10, "pump": pressure(4.0, 0.0)}, phase]))).shot
}

#[test]
fn ramps_follow_their_curves() {
    // A quarter of the way from 4 to 8 bar.
    for (curve, share) in [("linear", 0.25), ("ease-in", 0.0625), ("ease-out", 0.4375), ("ease-in-out", 0.125)] {
        let ramp = json!({"duration": 30, "pump": pressure(8.0, 0.0), "transition": {"type": curve, "duration": 20}});
        assert_near(at(&after_a_fill(ramp), "target_pressure_bar", 15.0), 4.0 + 4.0 * share, 0.1);
    }
    let over_the_phase = json!({"duration": 10, "pump": pressure(8.0, 0.0), "transition": {"type": "linear"}});
    assert_near(at(&after_a_fill(over_the_phase), "target_pressure_bar", 15.0), 6.0, 0.1);
}

#[test]
fn a_ramp_over_weight_reaches_its_end_with_the_stop() {
    let shot =
        after_a_fill(json!({"duration": 90, "pump": pressure(8.0, 0.0), "targets": stop("volumetric", "gte", 40.0),
        "transition": {"type": "linear", "target": "volumetric"}}));
    let (start_g, now_g) = (at(&shot, "weight_g", 10.0), at(&shot, "weight_g", 30.0));
    assert_near(at(&shot, "target_pressure_bar", 30.0), 4.0 + 4.0 * (now_g - start_g) / (40.0 - start_g), 0.1);
}

#[test]
fn a_hold_keeps_the_reading_if_adaptive_and_else_the_previous_limit() {
    let held = |adaptive: bool| {
        let hold = json!({"duration": 9, "pump": pressure(-1.0, 0.0), "transition": {"adaptive": adaptive}});
        let shot = pull(&pro(json!([{"duration": 6, "pump": flow(5.0, 11.0)}, hold]))).shot;
        (at(&shot, "pressure_bar", 5.9), at(&shot, "target_pressure_bar", 12.0))
    };
    let (reading, target) = held(true);
    assert!(reading < 4.0);
    assert_near(target, reading, 0.3);
    assert_eq!(held(false).1, 11.0);
}

#[test]
fn a_limit_binds_before_the_setpoint() {
    let shot = after_a_fill(json!({"duration": 15, "pump": flow(8.0, 6.0)}));
    assert_near(at(&shot, "pressure_bar", 20.0), 6.0, 0.3);
    let shot = after_a_fill(json!({"duration": 30, "pump": pressure(9.0, 0.8)}));
    assert_near(at(&shot, "pump_flow_ml_s", 35.0), 0.8, 0.01);
}

#[test]
fn only_a_standard_profile_with_a_scale_waits_for_its_weight() {
    let mut profile = pro(json!([{"duration": 12, "pump": 100, "targets": stop("volumetric", "gte", 36.0)}]));
    assert_eq!(endings(&pull(&profile).phases), [Duration]);
    profile.weight_overrides_time = true;
    let weighed = pull(&profile);
    assert_eq!(endings(&weighed.phases), [Weight]);
    assert_near(weighed.shot.details.number("final_weight_g").unwrap() as f32, 36.0, 1.0);
    let unweighed = pull_with(&profile, Machine { scale: false, ..machine() }, setup());
    assert_eq!((endings(&unweighed.phases), end_s(&unweighed.phases)), (vec![Duration], 12.0));
    let blind = pull_with(&profile, machine(), Setup { basket: Basket::Blind, ..setup() });
    assert_eq!((endings(&blind.phases), end_s(&blind.phases)), (vec![SafetyTimeout], 300.0));
}

#[test]
fn trapped_pressure_skips_a_fill_and_leaves_no_mark() {
    let trapped = pull_with(&bloom(), machine(), Setup { trapped_bar: Some(6.0), ..setup() });
    assert_eq!((trapped.phases[0].ending, trapped.phases[0].end_s), (Pressure, 0.0));
    assert_eq!(trapped.shot.phases[0].number, 1);
}

#[test]
fn without_a_sensor_a_phase_of_no_flow_runs_the_pump_flat_out() {
    let rest = pro(json!([{"duration": 20, "pump": flow(0.0, 0.0), "targets": stop("pumped", "gte", 5.0)}]));
    let unsensed = pull_with(&rest, Machine { pressure_sensor: false, ..machine() }, setup());
    assert_eq!(endings(&unsensed.phases), [Duration]);
    assert!(at(&unsensed.shot, "weight_g", 19.0) > 10.0 && unsensed.shot.channel("pressure_bar").is_none());
    assert_eq!(at(&pull(&rest).shot, "weight_g", 19.0), 0.0);
}

#[test]
fn a_gaggiuino_ramps_from_a_given_start_and_stops_on_its_estimated_weight() {
    let phases = json!([
        {"type": "FLOW", "target": {"end": 5}, "stopConditions": {"waterPumpedInPhase": 30}},
        {"type": "PRESSURE", "target": {}, "skip": true},
        {"type": "PRESSURE", "target": {"start": 9, "end": 5, "curve": "LINEAR", "time": 20000}},
    ]);
    let pulled = pull_with(&gaggiuino(&phases, json!({"weight": 30})), Machine { scale: false, ..machine() }, setup());
    assert_eq!((endings(&pulled.phases), pulled.phases[1].number), (vec![WaterPumped, Weight], 2));
    // 30 ml at 5 ml/s, and the lag of the reading.
    assert_near(pulled.phases[0].end_s, 6.4, 0.2);
    assert_near(at(&pulled.shot, "pressure_bar", pulled.phases[1].start_s + 10.0), 7.0, 0.3);

    let endless = ShotModel::simulate(gaggiuino(&phases, json!({})), machine(), setup());
    assert!(matches!(endless, Err(ModelError::Invalid(text)) if text.contains("an hour")));
}

#[test]
fn a_seed_gives_one_dialled_in_shot() {
    let flat = pro(json!([{"duration": 60, "pump": pressure(9.0, 0.0), "targets": stop("volumetric", "gte", 36.0)}]));
    let machine = Machine { calibration: typical(), ..machine() };
    for seed in 0..20 {
        let setup = Setup { seed, basket: Basket::Coffee(None), trapped_bar: None, ..setup() };
        let pulled = pull_with(&flat, machine, setup);
        assert_eq!(pulled, pull_with(&flat, machine, setup));
        assert_eq!(pulled.shot.details.flag("simulated"), Some(true));
        assert_near(end_s(&pulled.phases), 27.0, 4.0);
    }
}

#[test]
fn each_fault_and_basket_shows() {
    let with = |fault| pull_with(&bloom(), machine(), Setup { fault: Some(fault), ..setup() });
    let clean = pull(&bloom());
    let channel = with(Fault::Channel(22.0));
    assert_eq!(at(&channel.shot, "weight_g", 21.0), at(&clean.shot, "weight_g", 21.0));
    assert!(channel.channel_gain >= Some(0.4) && end_s(&channel.phases) < end_s(&clean.phases) - 2.0);
    assert_eq!(with(Fault::Channel(200.0)).channel_gain, None);
    assert_eq!(with(Fault::Choked).phases[2].ending, Duration);
    assert!(end_s(&with(Fault::Gusher).phases) < 22.0);
    assert!(at(&with(Fault::ColdBoiler).shot, "temperature_c", 1.0) < 82.0);
    let dropout = with(Fault::ScaleDropout(20.0));
    assert_near(dropout.shot.details.number("scale_lost_s").unwrap() as f32, 20.0, 0.3);
    assert_eq!(dropout.phases[2].ending, Duration);

    let press = pro(json!([{"duration": 10, "pump": 100}]));
    let bar = |basket| at(&pull_with(&press, machine(), Setup { basket, ..setup() }).shot, "pressure_bar", 9.0);
    assert!(bar(Basket::Blind) > 11.5 && bar(Basket::Empty) < 1.5);
}
