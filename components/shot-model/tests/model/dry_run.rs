//! Dry runs and their warnings.

use demitasse_sdk::contract::profiles::Profile;
use serde_json::json;
use shot_model::{Concern, Ending, Guest, Machine, Outlook, Puck, ShotModel};

use crate::corpus;
use crate::support::*;

fn outlook(profile: Profile, recent: &[f32]) -> Outlook {
    let recent = recent.iter().map(|&seconds| Puck { seconds, ..PUCK }).collect();
    ShotModel::dry_run(profile, Machine { calibration: typical(), ..machine() }, recent).unwrap()
}

fn concerns(profile: Profile, recent: &[f32]) -> Vec<(Concern, u32)> {
    outlook(profile, recent).warnings.iter().map(|warning| (warning.concern, warning.phase)).collect()
}

#[test]
fn a_sound_profile_gives_ranges_around_its_shot_and_no_warning() {
    let (run, truth) = (outlook(bloom(), &[22.0]), pull(&bloom()));
    assert_eq!(run, outlook(bloom(), &[22.0]));
    assert_eq!(run.warnings, []);
    assert!(run.time_s.low < end_s(&truth.phases) && end_s(&truth.phases) < run.time_s.high);
    assert!(34.0 < run.yield_g.low && run.yield_g.high < 38.0, "{:?}", run.yield_g);
    let likeliest: Vec<_> = run.phases.iter().map(|phase| phase.endings[0].0).collect();
    assert_eq!(likeliest, [Ending::Pressure, Ending::Duration, Ending::Weight]);
    // Trapped pressure skips the fill in one shot of eight.
    assert_eq!(run.phases[0].skipped, 0.125);
    let at_20_s = run.band_time_s.iter().position(|&seconds| seconds == 20.0).unwrap();
    assert_near(run.bands[0].middle[at_20_s], 9.0, 0.3);
}

#[test]
fn ranges_follow_the_latest_pucks_and_narrow_as_they_agree() {
    let time = |recent: &[f32]| outlook(bloom(), recent).time_s;
    let width = |recent: &[f32]| time(recent).high - time(recent).low;
    assert!(width(&[20.0; 12]) < width(&[20.0]) && width(&[20.0]) < width(&[]));
    assert!(width(&[20.0; 12]) < width(&[12.0, 30.0].repeat(6)) / 2.0);
    assert!(time(&[12.0, 12.0, 40.0, 40.0, 40.0]).low > time(&[40.0, 40.0, 12.0, 12.0, 12.0]).low + 5.0);
}

#[test]
fn a_bloom_that_is_over_at_once_and_a_weight_out_of_reach_are_named() {
    let profile = pro(json!([
        {"name": "Fill", "duration": 15, "pump": flow(4.0, 0.0), "targets": stop("pressure", "gte", 3.0)},
        {"name": "Bloom", "duration": 20, "pump": 0, "targets": stop("pressure", "lte", 4.0)},
        {"name": "Pour", "duration": 12, "pump": flow(1.5, 9.0), "targets": stop("volumetric", "gte", 45.0)},
    ]));
    assert_eq!(concerns(profile.clone(), &[]), [(Concern::SkippedBloom, 1), (Concern::WeightNotReached, 2)]);
    let run = outlook(profile, &[]);
    // 12 s at 1.5 ml/s is 18 ml.
    assert!(run.yield_g.high < 18.0);
    assert!(run.warnings[1].message.starts_with("Phase 3 \"Pour\": the shot ends at "));
}

#[test]
fn a_pump_at_the_end_of_its_means_is_named() {
    let only = |pump| pro(json!([{"duration": 20, "pump": pump}]));
    assert_eq!(concerns(only(flow(12.0, 0.0)), &[2.0]), [(Concern::PumpTooWeak, 0)]);
    assert_eq!(concerns(only(pressure(9.0, 0.0)), &[3.0]), [(Concern::PumpTooWeak, 0)]);
    assert_eq!(concerns(only(flow(3.5, 0.0)), &[60.0]), [(Concern::ReliefValveOpens, 0)]);
    assert_eq!(concerns(only(flow(3.5, 9.0)), &[60.0]), []);
}

#[test]
fn a_phase_that_nothing_ends_is_named() {
    let phases = json!([{"type": "PRESSURE", "target": {"end": 3}, "stopConditions": {"pressureAbove": 6}}]);
    assert_eq!(concerns(gaggiuino(&phases, json!({})), &[]), [(Concern::NeverEnds, 0)]);
}

#[test]
fn every_real_profile_runs() {
    let Some(corpus) = corpus::shared("corpus/espresso") else { return };
    for folder in ["gaggimate-profiles", "gaggiuino/profiles", "decent-profiles"] {
        for file in corpus::files(&corpus.join(folder)) {
            let run = outlook(checked(std::fs::read(&file).unwrap()), &[]);
            assert!(0.0 < run.time_s.high && run.yield_g.low <= run.yield_g.high, "{}", file.display());
        }
    }
}

fn template(name: &str) -> Profile {
    checked(std::fs::read(format!("{}/../../knowledge/templates/{name}.json", env!("CARGO_MANIFEST_DIR"))).unwrap())
}

#[test]
fn a_profile_for_a_fast_flow_gets_coarse_pucks_unless_the_coffee_has_its_own() {
    for (name, seconds, grams) in [("turbo", 15.0, 48.0), ("allonge", 34.0, 90.0)] {
        let run = outlook(template(name), &[]);
        assert_eq!(run.warnings, []);
        assert!(run.grind.unwrap().contains("needs a coarse grind"));
        // Each description says "about" that many seconds.
        assert!((0.9 * run.time_s.low..run.time_s.high).contains(&seconds), "{:?}", run.time_s);
        assert!((run.yield_g.low..run.yield_g.high).contains(&grams), "{:?}", run.yield_g);
        let run = outlook(template(name), &[30.0; 3]);
        assert_eq!(run.warnings[0].concern, Concern::WeightNotReached);
        assert!(run.grind.unwrap().contains("coarser grind than 30 s"));
    }
    assert_eq!(outlook(template("classic-9-bar"), &[]).grind, None);
}

#[test]
fn a_grind_is_offered_only_where_it_would_help() {
    let pour = |pump| pro(json!([{"duration": 15, "pump": pump, "targets": stop("volumetric", "gte", 36.0)}]));
    let too_brief = outlook(pour(pressure(9.0, 0.0)), &[]);
    assert_eq!(too_brief.warnings[0].concern, Concern::WeightNotReached);
    assert!(too_brief.grind.unwrap().contains("coarser"));
    assert_eq!(outlook(pour(flow(1.0, 9.0)), &[]).grind, None, "15 ml never make 36 g");
    assert!(outlook(template("classic-9-bar"), &[2.0]).grind.unwrap().contains("finer"));
}
