use demitasse_sdk::Named;
use demitasse_sdk::contract::figures::Value;

use crate::{Drawn, number, step, text};

#[test]
fn a_flat_shot_has_the_figures_that_follow_by_hand() {
    let report = Drawn::flat()
        .with("temperature_c", |t| 92.0 + t / 30.0)
        .with("target_temperature_c", |_| 93.0)
        .with("weight_g", |t| 1.5 * t)
        .report();
    let expected = [
        ("resistance", "avg", 2.25),
        ("resistance", "slope", 0.0),
        ("summary.flow", "total_volume_ml", 60.0),
        ("summary.temperature", "avg_c", 92.5),
        ("extraction", "pressure_auc_bar_s", 270.0),
        ("temperature", "undershoot_c", 1.0),
        // An even spread over one degree: 1 / sqrt(12).
        ("temperature", "stability_std_c", 0.29),
        ("weight", "rate_avg_g_s", 1.5),
        ("overview", "pressure_rmse_bar", 0.0),
    ];
    for (group, name, value) in expected {
        assert_eq!(number(&report, group, name), Some(value), "{group}.{name}");
    }
    assert_eq!(text(&report, "overview", "resistance_level"), Some("MODERATE"));
    assert_eq!(text(&report, "temperature", "undershoot"), Some("MODERATE"));
}

#[test]
fn the_settling_tail_and_a_lowered_target_are_no_overshoot() {
    let report = Drawn::flat()
        .with("target_pressure_bar", |t| step(10.0, 9.0, step(27.0, 6.0, 1.0)(t))(t))
        .with("pressure_bar", |t| step(12.0, 9.2, 6.0)(t))
        .detail("pump_off_s", 27.0)
        .report();
    assert_eq!(number(&report, "facts", "max_pressure_overshoot_bar"), Some(0.2));
    assert_eq!(number(&report, "facts", "pump_off_s"), Some(27.0));
}

#[test]
fn a_limit_or_a_target_of_zero_is_not_a_target_missed() {
    let no_flow_target = Drawn::flat().with("target_flow_ml_s", |_| 0.0).report();
    assert_eq!(number(&no_flow_target, "overview", "flow_rmse_ml_s"), None);
    assert_eq!(text(&no_flow_target, "overview", "flow_adherence"), None);

    let under_a_limit = Drawn::flat().with("pressure_bar", |_| 5.0).with("target_flow_ml_s", |_| 2.0).report();
    assert_eq!(text(&under_a_limit, "overview", "pressure_adherence"), None);
    assert_eq!(text(&under_a_limit, "overview", "flow_adherence"), Some("EXCELLENT"));

    let missed = Drawn::flat().with("pressure_bar", |_| 5.0).report();
    assert_eq!(number(&missed, "profile_compliance", "max_pressure_undershoot_bar"), Some(4.0));
}

#[test]
fn first_drip_ignores_an_untared_cup_and_a_spike() {
    let weight = |t: f32| match t {
        ..1.5 => 226.3,
        5.0..5.5 => 1000.0,
        _ => (t - 10.0).max(0.0),
    };
    assert_eq!(number(&Drawn::flat().with("weight_g", weight).report(), "facts", "first_drip_s"), Some(10.5));
}

#[test]
fn a_missing_sensor_gives_a_reason_and_no_band() {
    let report = Drawn::lasting(30).with("temperature_c", |_| 93.0).report();
    let missing = [
        ("facts", "peak_pressure_bar", "no pressure sensor"),
        ("facts", "first_drip_s", "no scale"),
        ("resistance", "avg", "no pressure sensor"),
        ("channeling", "channeling_risk", "no pressure sensor"),
        ("weight", "rate_avg_g_s", "no scale"),
    ];
    for (group, name, reason) in missing {
        assert_eq!(report.group(group).unwrap().figures.value(name), Some(&Value::Absent(reason.into())));
    }
    for group in ["resistance", "channeling", "extraction", "profile_compliance"] {
        assert_eq!(report.group(group).unwrap().annotations, []);
    }
}

#[test]
fn a_cut_off_log_does_not_say_when_the_pump_stopped() {
    assert_eq!(number(&Drawn::flat().detail("incomplete", true).report(), "facts", "pump_off_s"), None);
}

#[test]
fn phases_are_typed_by_whole_words_and_summed_apart() {
    let shot = Drawn::flat().phase("PI 1", 0, &[]).phase("Dripping", 4, &[]).phase("Ramp down", 20, &[]);
    let phases = shot.report().phases;
    let types: Vec<_> = phases.iter().map(|groups| groups[1].figures.text("phase_type").unwrap()).collect();
    assert_eq!(types, ["preinfusion", "brew", "decline"]);
    let volumes: Vec<_> = phases.iter().map(|groups| groups[0].figures.number("total_flow_ml").unwrap()).collect();
    assert_eq!(volumes, [8.0, 32.0, 20.0]);
}
