use std::fs;

use serde_json::Value;

use super::{findings, objects, simulate};
use crate::support::Home;

/// Each shot's analysis, with the fault that was put into it.
fn analyzed(arguments: &str) -> Vec<(Value, String)> {
    let home = Home::new();
    simulate(&home, arguments);
    let mut truth = csv::Reader::from_path(home.path().join("shots/simulated-truth.csv")).unwrap();
    let faults = truth.records().map(|row| row.unwrap()[4].to_owned());
    objects(&home.run(&["analyze", "--json", "shots"]).ok()).into_iter().zip(faults).collect()
}

#[test]
fn channels_are_indicated_and_clean_shots_are_not() {
    // Under a flow limit the pressure must fall to show a channel, and the trapped air hides a small one.
    for (profile, least_found_pct) in [("flat-9", 90), ("lever", 90), ("turbo", 80), ("bloom", 80), ("flow", 70)] {
        let shots = analyzed(&format!("--count 100 --seed 9001 --fault none,channel --profile {profile}"));
        assert_eq!(shots.len(), 100);
        let (mut found, mut false_alarms) = (0, 0);
        for (analysis, fault) in &shots {
            let channeling = &analysis["channeling"];
            let is_indicated = channeling["status"] == "indicated";
            assert_eq!(findings(analysis).contains(&"channeling"), is_indicated);
            match fault.strip_prefix("channel@").map(|at_s| at_s.parse::<f64>().unwrap()) {
                Some(at_s) if is_indicated && (channeling["at_s"].as_f64().unwrap() - at_s).abs() <= 2.0 => found += 1,
                None if is_indicated => false_alarms += 1,
                _ => {}
            }
        }
        assert!(
            found * 100 >= least_found_pct * 50 && false_alarms <= 1,
            "{profile}: {found} of 50 channels indicated within 2 s, and {false_alarms} of 50 clean shots"
        );
    }
}

#[test]
fn each_other_fault_gives_its_own_finding() {
    let names = [("choked", "choked"), ("gusher", "gusher"), ("cold", "low_temperature"), ("scale", "scale_dropout")];
    let shots = analyzed("--count 250 --seed 5 --fault none,choked,gusher,cold-boiler,scale-dropout");
    for (cause, finding) in names {
        let found: Vec<_> = shots.iter().filter(|(analysis, _)| findings(analysis).contains(&finding)).collect();
        assert!(found.iter().all(|(_, fault)| fault.starts_with(cause)), "{finding} without its cause");
        assert!(found.len() >= 49 || cause == "gusher", "{finding}: {} of 50", found.len());
    }
    // Under a flow limit, a gusher looks like a coarse grind.
    let is_named = |analysis| findings(analysis).iter().any(|name| ["gusher", "too_coarse"].contains(name));
    assert!(shots.iter().filter(|(analysis, fault)| fault.starts_with("gusher") && is_named(analysis)).count() >= 40);
}

#[test]
fn cleaning_runs_are_not_coffee() {
    for kind in ["flush", "backflush"] {
        for (analysis, _) in analyzed(&format!("--count 10 --profile {kind}")) {
            assert_eq!(analysis["run"]["kind"], kind);
            assert_eq!(findings(&analysis), [""; 0]);
        }
    }
}

#[test]
fn a_seed_gives_the_same_files() {
    let file = |seed: u8| {
        let home = Home::new();
        simulate(&home, &format!("--count 1 --seed {seed}"));
        fs::read(home.path().join("shots/simulated-000001.slog")).unwrap()
    };
    assert!(file(1) == file(1) && file(1) != file(2));
}
