use demitasse_sdk::Named;

use crate::{Drawn, findings, step, text};

#[test]
fn a_jump_in_flow_at_a_held_pressure_is_indicated_with_its_evidence() {
    let report = Drawn::flat().with("pump_flow_ml_s", step(15.0, 2.0, 3.2)).report();
    assert_eq!(text(&report, "channeling", "status"), Some("indicated"));
    let finding = &report.findings[0];
    assert!((finding.at_s.unwrap() - 15.0).abs() <= 1.0);
    assert_eq!(finding.evidence.number("flow_gain_ml_s"), Some(1.2));
    assert_eq!(finding.evidence.number("conductance_gain_pct"), Some(60.0));
}

#[test]
fn a_fall_in_pressure_at_a_held_flow_is_indicated() {
    let shot = Drawn::flat().with("target_flow_ml_s", |_| 2.0).with("pressure_bar", step(15.0, 7.5, 4.5));
    assert_eq!(shot.report().findings[0].evidence.number("pressure_drop_bar"), Some(3.0));
}

#[test]
fn what_the_profile_commands_is_no_evidence() {
    let lowered_pressure = Drawn::flat().with("target_pressure_bar", step(15.0, 9.0, 5.0));
    let raised_flow = Drawn::flat().with("pressure_bar", |_| 6.0).with("target_flow_ml_s", step(15.0, 2.0, 3.5));
    let more_power = Drawn::flat().with("target_pressure_bar", |_| 0.0).phase("Half", 0, &[]).phase("Full", 15, &[]);
    let shots = [
        lowered_pressure.with("pressure_bar", step(15.5, 9.0, 5.0)),
        raised_flow.with("pump_flow_ml_s", step(15.0, 2.0, 3.5)),
        more_power.with("pump_flow_ml_s", step(15.0, 2.0, 3.5)),
        Drawn::flat().with("pressure_bar", step(27.0, 9.0, 3.0)).detail("pump_off_s", 27.0),
    ];
    for (case, shot) in shots.iter().enumerate() {
        let report = shot.report();
        assert_eq!(text(&report, "channeling", "channeling_risk"), Some("LOW"), "case {case}");
        assert_eq!(text(&report, "channeling", "status"), Some("unconfirmed"));
    }
}

#[test]
fn a_hunting_pump_is_no_channel() {
    let hunting = |t: f32| step(15.0, 1.0, 2.0)(t) * if t % 0.5 == 0.0 { 0.5 } else { 1.5 };
    let report = Drawn::flat().with("pump_flow_ml_s", hunting).report();
    assert_eq!(text(&report, "channeling", "channeling_risk"), Some("INSUFFICIENT_DATA"));
}

#[test]
fn fast_erosion_is_no_channel() {
    let report = Drawn::flat().with("pump_flow_ml_s", |t| (0.5 * (0.15 * (t - 8.0).max(0.0)).exp()).min(4.0)).report();
    assert_eq!(findings(&report), [""; 0]);
}
