//! Reading logs: fits, endings, replays and the time left.

use demitasse_sdk::contract::figures::{Channel, Figure};
use demitasse_sdk::contract::profiles::Firmware;
use demitasse_sdk::contract::shots::Shot;
use profile_validator::{Guest as _, ProfileValidator};
use serde_json::json;
use shot_model::Ending::{Duration, Manual, Pressure, Unknown, Weight};
use shot_model::{Basis, Basket, Calibration, Guest, Machine, ModelError, Puck, Setup, ShotModel};

use crate::corpus;
use crate::support::*;

fn seconds(shot: &Shot) -> f32 {
    shot_model::fit_calibrated(shot.clone(), typical()).unwrap().puck.seconds
}

#[test]
fn the_number_is_the_time_for_36_g_at_9_bar() {
    // 1.2 g/s at 4.5 bar is 2.4 g/s at 9 bar.
    let time_s: Vec<_> = (0..130).map(|sample| sample as f32 / 4.0).collect();
    let channel =
        |name: &str, value: fn(&f32) -> f32| Channel { name: name.into(), values: time_s.iter().map(value).collect() };
    let channels = vec![channel("pressure_bar", |_| 4.5), channel("weight_g", |seconds| 1.2 * seconds)];
    assert_near(seconds(&Shot { time_s, channels, phases: vec![], details: vec![], warnings: vec![] }), 15.0, 0.4);
}

#[test]
fn a_puck_is_recovered_from_whichever_instruments_there_are() {
    for truth in [9.0, 22.0, 70.0] {
        let setup = Setup { basket: Basket::Coffee(Some(Puck { seconds: truth, ..PUCK })), ..setup() };
        for (scale, pressure_sensor, basis, within) in [
            (true, true, Basis::PressureAndScale, 0.06),
            (false, true, Basis::PressureAndPump, 0.1),
            (true, false, Basis::ScaleAlone, 0.35),
        ] {
            let shot = pull_with(&bloom(), Machine { scale, pressure_sensor, ..machine() }, setup).shot;
            let fit = shot_model::fit_calibrated(shot, typical()).unwrap();
            assert_eq!(fit.basis, basis);
            assert_near(fit.puck.seconds, truth, within * truth);
        }
    }
}

#[test]
fn no_instruments_and_no_puck_give_no_number() {
    let bare = pull_with(&bloom(), Machine { scale: false, pressure_sensor: false, ..machine() }, setup());
    let flush = pull_with(&bloom(), machine(), Setup { basket: Basket::Empty, ..setup() });
    for pulled in [bare, flush] {
        assert!(matches!(shot_model::fit_calibrated(pulled.shot, typical()), Err(ModelError::CannotTell(_))));
    }
}

#[test]
fn a_few_weighed_shots_calibrate_an_unusual_machine() {
    let calibration = Calibration { delivery: 0.6, strength: 0.7, cushion_ml: 15.0, ..typical() };
    let flat = pro(json!([{"duration": 60, "pump": pressure(9.0, 0.0), "targets": stop("volumetric", "gte", 36.0)}]));
    let shot = |seed| pull_with(&flat, Machine { calibration, ..machine() }, Setup { seed, ..setup() }).shot;
    let mut history = Vec::new();
    for seed in 0..6 {
        history.push(
            shot_model::fit_calibrated(shot(seed), ShotModel::calibrate(Firmware::Gaggimate, history.clone()))
                .unwrap()
                .observations,
        );
    }
    let learnt = ShotModel::calibrate(Firmware::Gaggimate, history);
    assert_near(learnt.delivery, 0.6, 0.04);
    assert_near(learnt.strength, 0.7, 0.05);
    assert_near(shot_model::fit_calibrated(without_scale(&shot(9)), learnt).unwrap().puck.seconds, PUCK.seconds, 2.0);
}

#[test]
fn a_faulty_instrument_does_not_move_the_number() {
    let clean = pull(&bloom()).shot;
    let faults: [(&str, Disturbance); 9] = [
        ("weight_g", |grams| grams.iter_mut().for_each(|value| *value += 12.0)),
        ("weight_g", |grams| grams[90..102].iter_mut().for_each(|value| *value += 25.0)),
        ("weight_g", |grams| grams[100..].iter_mut().for_each(|value| *value += 40.0)),
        ("weight_g", |grams| grams[100] = 1649.0),
        ("weight_g", |grams| grams[100..110].fill(0.0)),
        ("weight_g", |grams| grams[115..].fill(0.0)),
        ("weight_g", |grams| (105..grams.len()).for_each(|at| grams[at] = grams[at - 1])),
        ("weight_g", |grams| grams.fill(0.0)),
        ("pressure_bar", |bar| bar[80..100].fill(0.0)),
    ];
    for (number, (name, disturb)) in faults.into_iter().enumerate() {
        let mut shot = clean.clone();
        disturb(series(&mut shot, name));
        assert!((seconds(&shot) / PUCK.seconds - 1.0).abs() < 0.08, "fault {number}: {}", seconds(&shot));
    }
}

#[test]
fn endings_are_found_with_or_without_a_scale_or_marks() {
    for (scale, trapped_bar, last) in [(true, 0.0, Weight), (false, 0.0, Duration), (true, 6.0, Weight)] {
        let truth =
            pull_with(&bloom(), Machine { scale, ..machine() }, Setup { trapped_bar: Some(trapped_bar), ..setup() });
        for shot in [truth.shot.clone(), Shot { phases: vec![], ..truth.shot.clone() }] {
            let found = ShotModel::endings(shot, bloom()).unwrap();
            assert_eq!(endings(&found), [Pressure, Duration, last]);
            found.iter().zip(&truth.phases).for_each(|(found, truth)| assert_near(found.end_s, truth.end_s, 0.6));
        }
    }
}

#[test]
fn a_shot_that_meets_no_stop_was_stopped_by_hand_unless_its_log_is_cut_off() {
    let mut shot = so_far(&pull(&bloom()).shot, 80);
    assert_eq!(endings(&ShotModel::endings(shot.clone(), bloom()).unwrap()), [Pressure, Duration, Manual]);
    shot.details.push(Figure::new("incomplete", true));
    assert_eq!(ShotModel::endings(shot, bloom()).unwrap()[2].ending, Unknown);
}

#[test]
fn a_log_that_ends_grams_short_of_its_stop_is_judged_by_the_final_weight() {
    let whole = pull(&bloom()).shot;
    let mut shot = so_far(&whole, whole.channel("weight_g").unwrap().iter().rposition(|&grams| grams < 31.0).unwrap());
    assert_eq!(ShotModel::endings(shot.clone(), bloom()).unwrap()[2].ending, Manual);
    shot.details.push(Figure::new("final_weight_g", 36.5));
    assert_eq!(ShotModel::endings(shot, bloom()).unwrap()[2].ending, Weight);
}

#[test]
fn a_logged_reason_is_believed() {
    let mut shot = pull(&bloom()).shot;
    shot.details.push(Figure::new("ended_by", "manual"));
    let last = ShotModel::endings(shot, bloom()).unwrap()[2];
    assert_eq!((last.ending, last.logged), (Manual, true));
}

#[test]
fn phases_past_the_twelve_that_a_log_holds_are_followed() {
    let profile = pro((0..15).map(|_| json!({"duration": 2, "pump": pressure(6.0, 0.0)})).collect());
    let mut shot = pull(&profile).shot;
    shot.phases.truncate(12);
    assert_eq!(endings(&ShotModel::endings(shot, profile).unwrap()), [Duration; 15]);
}

#[test]
fn a_replay_and_the_time_left_match_a_simulated_shot() {
    let truth = pull(&bloom());
    let rerun = ShotModel::replay(truth.shot.clone(), bloom(), typical()).unwrap();
    assert_eq!(endings(&rerun.phases), endings(&truth.phases));
    assert_near(end_s(&rerun.phases), end_s(&truth.phases), 0.5);

    let left_at = |grams: f32| {
        let samples = truth.shot.channel("weight_g").unwrap().iter().rposition(|&weight| weight < grams).unwrap();
        let left_s = ShotModel::time_left(so_far(&truth.shot, samples + 1), bloom(), typical(), vec![]);
        left_s.map(|left_s| truth.shot.time_s[samples] + left_s)
    };
    assert!(matches!(left_at(8.0), Err(ModelError::CannotTell(_))));
    assert_near(left_at(12.0).unwrap(), end_s(&truth.phases), 1.2);
    assert_near(left_at(30.0).unwrap(), end_s(&truth.phases), 0.4);
}

#[test]
fn a_real_decent_shot_ends_each_step_as_its_curves_show() {
    let Some(file) = corpus::shared("corpus/espresso/decent/20211019T100744.json") else { return };
    let bytes = std::fs::read(&file).unwrap();
    let shot = shot_formats::decode(&bytes).unwrap();
    let found = ShotModel::endings(shot, ProfileValidator::embedded(bytes).unwrap()).unwrap();
    // It fills to 4 bar, blooms down to 2 bar, rises for 4 s, and stops near its 43 g.
    assert_eq!(endings(&found[..3]), [Pressure, Pressure, Duration]);
    assert_eq!(found.last().unwrap().ending, Weight);
}
