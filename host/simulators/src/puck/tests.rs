use serde_json::{Value, json};

use super::{Exit, Fault, Recording, Sample, Setup, profiles, pull};

fn after_a_fill(kind: &str, phase: Value) -> Recording {
    let fill = json!({"valve": 1, "duration": 8, "pump": {"target": "pressure", "pressure": 4, "flow": 0}});
    pull(&json!({"type": kind, "temperature": 93, "phases": [fill, phase]}), &Setup::new(1)).unwrap()
}

fn at(recording: &Recording, time_s: u32) -> Sample {
    *recording.samples.iter().find(|sample| sample.time_ms >= time_s * 1000).unwrap()
}

#[test]
fn a_dialled_in_shot_reaches_its_weight_in_a_usual_time() {
    for seed in 0..20 {
        let shot = pull(&profiles()[0], &Setup::new(seed)).unwrap();
        assert_eq!(shot.exit, Some(Exit::Weight));
        assert!((22_000..36_000).contains(&shot.duration_ms), "{} ms", shot.duration_ms);
        assert!((shot.index_entry(0, 0).weight_g - 36.0).abs() < 1.0);
    }
}

#[test]
fn a_coarser_grind_runs_faster() {
    let duration_ms = |grind| pull(&profiles()[0], &Setup { grind, ..Setup::new(3) }).unwrap().duration_ms;
    assert!(duration_ms(2.0) < duration_ms(0.0) && duration_ms(0.0) < duration_ms(-2.0));
}

#[test]
fn ramps_holds_and_limits_follow_the_profile() {
    let ramp = json!({"valve": 1, "duration": 10, "pump": {"target": "pressure", "pressure": 8},
        "transition": {"type": "ease-in", "duration": 8}});
    assert!((at(&after_a_fill("pro", ramp), 12).target_pressure_bar - 5.0).abs() < 0.15);

    let hold = json!({"valve": 1, "duration": 10, "pump": {"target": "pressure", "pressure": -1}});
    assert_eq!(at(&after_a_fill("pro", hold), 15).target_pressure_bar, 4.0);

    let limited = json!({"valve": 1, "duration": 10, "pump": {"target": "flow", "pressure": 6, "flow": 8}});
    let sample = at(&after_a_fill("pro", limited), 15);
    assert!((sample.pressure_bar - 6.0).abs() < 0.7 && sample.pump_flow_ml_s < 3.0, "{sample:?}");
}

#[test]
fn only_a_standard_profile_waits_for_its_weight() {
    let phase = json!({"valve": 1, "duration": 2, "pump": 60, "targets": [{"type": "volumetric", "value": 30}]});
    assert_eq!(after_a_fill("pro", phase.clone()).exit, Some(Exit::Duration));
    assert_eq!(after_a_fill("standard", phase).exit, Some(Exit::Weight));
}

#[test]
fn faults_are_read_as_they_are_printed() {
    for text in ["channel@12.5", "choked", "gusher", "cold-boiler", "scale-dropout@9"] {
        assert_eq!(text.parse::<Fault>().unwrap().to_string(), text);
    }
    assert!(["choked@3", "channel@nan", "leak"].iter().all(|text| text.parse::<Fault>().is_err()));
}
