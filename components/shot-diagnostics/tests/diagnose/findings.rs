use demitasse_sdk::contract::figures::Severity;

use super::*;

/// A pump that aims at 2 ml/s under a limit of 9 bar.
fn flow_led(bar: f32, ml_s: f32) -> Drawn {
    Drawn::flat().with("target_flow_ml_s", |_| 2.0).with("pressure_bar", |_| bar).with("pump_flow_ml_s", |_| ml_s)
}

/// 36 g between 6 s and pump-off at 28 s.
fn weighed(disturbance: impl Fn(f32) -> f32) -> Drawn {
    let grams = |t: f32| ((t - 6.0) * 36.0 / 22.0).clamp(0.0, 36.0) + disturbance(t);
    Drawn::flat().with("weight_g", grams).detail("pump_off_s", 28.0).detail("final_weight_g", f64::from(grams(30.0)))
}

#[test]
fn the_puck_is_judged_against_what_the_profile_asked_for() {
    for (bar, ml_s, expected) in [
        (9.0, 0.3, &["choked"][..]),
        (9.0, 0.7, &["too_fine"]),
        (9.0, 1.5, &[]),
        (6.0, 2.0, &[]),
        (2.3, 2.0, &["too_coarse"]),
    ] {
        assert_eq!(findings(&flow_led(bar, ml_s).report()), expected, "{bar} bar at {ml_s} ml/s");
    }
    assert_eq!(flow_led(3.5, 2.0).report().findings[0].severity, Severity::Info);
    assert_eq!(findings(&flow_led(7.0, 0.6).with("target_flow_ml_s", |_| 0.6).report()), [""; 0], "slow on purpose");
    assert_eq!(findings(&Drawn::flat().with("pump_flow_ml_s", |_| 3.5).report()), ["too_coarse"]);
    assert_eq!(findings(&Drawn::flat().with("pump_flow_ml_s", |_| 6.0).report()), ["gusher"]);
}

#[test]
fn a_cup_that_fills_at_no_pressure_is_a_collapsed_puck_if_a_coffee_was_named() {
    let shot = Drawn::lasting(8).with("pressure_bar", |_| 0.6).with("pump_flow_ml_s", |_| 7.0);
    let shot = shot.detail("final_weight_g", 36.0);
    assert_eq!(text(&shot.report(), "run", "kind"), Some("flush"));
    assert_eq!(findings(&shot.detail("coffee", "Huila").report()), ["gusher", "collapsed_puck"]);
}

#[test]
fn water_through_a_coffee_profile_is_no_coffee() {
    assert_eq!(text(&flow_led(1.0, 2.0).detail("final_weight_g", 50.0).report(), "run", "kind"), Some("water"));
}

#[test]
fn a_disturbed_scale_is_named_and_the_cup_keeps_its_true_weight() {
    for shot in [weighed(|_| 12.0), weighed(step(29.75, 0.0, 15.0))] {
        let report = shot.report();
        assert_eq!((findings(&report), number(&report, "facts", "final_weight_g")), (vec!["scale_fault"], Some(36.0)));
    }
    assert_eq!(findings(&weighed(|_| 0.0).report()), [""; 0]);
}

#[test]
fn a_spike_that_stopped_the_shot_is_named() {
    let report = weighed(|t| if t == 27.5 { 1600.0 } else { 0.0 }).detail("ended_by", "weight").report();
    assert_eq!(findings(&report), ["false_weight_stop"]);
}

#[test]
fn a_thermometer_that_reads_zero_is_no_cold_shot() {
    let reading = |t: f32| if t % 4.0 == 1.0 { 0.0 } else { 93.0 };
    let report = Drawn::flat().with("temperature_c", reading).with("target_temperature_c", |_| 93.0).report();
    assert_eq!(findings(&report), ["temperature_sensor_fault"]);
    assert_eq!(number(&report, "summary.temperature", "min_c"), Some(93.0));
}

#[test]
fn a_stop_that_was_overrun_and_a_phase_that_was_skipped_are_named() {
    assert_eq!(findings(&weighed(|_| 0.0).detail("target_weight_g", 28.0).report()), ["stop_overrun"]);
    assert_eq!(findings(&weighed(|_| 0.0).detail("target_weight_g", 34.0).report()), [""; 0]);
    let report = Drawn::flat().phase("Fill", 0, &[]).phase("Bloom", 5, &[]).phase("Brew", 5, &[]).report();
    assert_eq!((findings(&report), report.findings[0].at_s), (vec!["skipped_phase"], Some(5.0)));
}
