//! Several detectors, each adding its findings to one report.

use std::fs;

use serde_json::{Value, json};

use super::{add_as, edited, listed, simulated_shots};
use crate::espresso::rig::assert_has;
use crate::support::{Home, Ran};

/// Installs a detector that does as `how` says in `fickle_diagnostics.rs`.
fn add(home: &Home, name: &str, how: &str) -> Ran {
    add_as(home, &format!("{name}.wasm"), &edited("fickle_diagnostics", "how=mild", &format!("how={how}"))).ok()
}

/// A home whose library holds channeled shots, which are also in its folder `channel`.
fn with_shots(count: &str) -> Home {
    let home = Home::new();
    simulated_shots(&home, "channel", count);
    home.run(&["import", "channel"]).ok();
    home
}

fn call(home: &Home, tool: &str, arguments: Value) -> Value {
    home.run(&["call", tool, &arguments.to_string()]).ok().json()
}

/// The first shot, by the tool and by the command.
fn analyses(home: &Home) -> [Value; 2] {
    let by_command = home.run(&["analyze", "channel", "--json"]).ok().json()[0].take();
    [call(home, "analyze_shot", json!({"shot_id": "L1"})), by_command]
}

/// The findings with no source, and each other one as `name by source`.
fn findings(analysis: &Value) -> (Vec<&Value>, Vec<String>) {
    let (added, built_in): (Vec<_>, _) =
        analysis["findings"].as_array().unwrap().iter().partition(|finding| finding["source"].is_string());
    let told = |it: &Value| format!("{} by {}", it["name"], it["source"]).replace('"', "");
    (built_in, added.into_iter().map(told).collect())
}

fn found(home: &Home, finding: &str) -> Value {
    call(home, "search_shots", json!({"finding": finding, "offline": true}))["total"].take()
}

#[test]
fn each_detector_adds_its_findings_under_the_name_that_the_host_gives() {
    let home = with_shots("1");
    let before = analyses(&home);
    assert!(!findings(&before[0]).0.is_empty());

    assert_has(add(&home, "lemon", "sour").stdout, "It replaces shot-diagnostics");
    for alone in analyses(&home) {
        assert_eq!(alone["produced_by"]["component"], "lemon");
        assert_eq!(findings(&alone).1, ["sour by lemon"]);
    }

    let told = add(&home, "ash", "char").stdout;
    assert!(told.contains("It runs beside lemon") && !told.contains("It replaces"), "{told}");
    for (after, before) in analyses(&home).iter().zip(&before) {
        assert_eq!(findings(after), (findings(before).0, vec!["char by ash".into(), "sour by lemon".into()]));
        for same in ["facts", "produced_by", "warnings"] {
            assert_eq!(after[same], before[same]);
        }
        let own = after["findings"].as_array().unwrap().iter().find(|finding| finding["name"] == "sour").unwrap();
        assert_eq!(own["evidence"], json!({"sureness": 0.5}));
    }
    assert_has(home.run(&["analyze", "channel"]).ok().stdout, "! sour at 5.0 s (from lemon): A second opinion.");
    let lemon = listed(&home, "lemon").unwrap();
    assert_eq!((&lemon["adds_findings"], &lemon["replaced_by"]), (&json!(true), &Value::Null));
    assert_eq!(listed(&home, "shot-diagnostics").unwrap()["replaced_by"], Value::Null);

    fs::write(home.path().join("new.wasm"), edited("fickle_diagnostics", "how=mild", "how=thin")).unwrap();
    let difference = home.run(&["component", "diff", "--json", "new.wasm", "channel"]).ok().json()[0].take();
    assert_eq!((&difference["gained"][0]["name"], &difference["lost"]), (&json!("thin"), &json!([])));

    assert_has(home.run(&["component", "remove", "ash"]).ok().stdout, "lemon is the only detector now");
}

#[test]
fn the_library_follows_the_detectors_and_keeps_its_fits() {
    let home = with_shots("3");
    assert_eq!(call(&home, "search_shots", json!({"offline": true}))["total"], 3);
    let fits_made = |expected_in: &str| {
        let search = json!({"finding": expected_in, "offline": true}).to_string();
        let ran = Ran::from(home.command().env("DEMITASSE_LOG", "debug").args(["call", "search_shots", &search])).ok();
        assert_eq!(ran.json()["total"], 3);
        assert!(ran.json()["shots"][0]["puck_s"].is_number() && ran.stderr.contains("ran shot-diagnostics.diagnose"));
        ran.stderr.matches("ran shot-model.fit-shot").count()
    };
    for (name, finding) in [("lemon", "sour"), ("ash", "char"), ("tea", "thin")] {
        add(&home, name, finding);
        assert_eq!(fits_made(finding), 0);
    }
    home.run(&["component", "remove", "ash"]).ok();
    assert_eq!(fits_made("sour"), 0);
    assert_has(home.serve().fails("search_shots", json!({"finding": "char", "offline": true})), "No shot has");
}

#[test]
fn a_detector_that_fails_is_named_and_spoils_nothing() {
    let home = with_shots("1");
    let before = analyses(&home);
    add(&home, "lemon", "sour");
    let faults =
        [("trap", "no opinion today"), ("nans", "not a finite"), ("long", "8 KiB"), ("A\"b!", "small letters")];
    for (how, cause) in faults {
        add(&home, "broken", how);
        for (after, before) in analyses(&home).iter().zip(&before) {
            let added = vec!["detector_failed by broken".into(), "sour by lemon".into()];
            assert_eq!((findings(after), &after["facts"]), ((findings(before).0, added), &before["facts"]));
            assert_has(&after["warnings"], "The detector 'broken' was left out");
            assert_has(&after["warnings"], cause);
        }
    }
    assert_has(home.run(&["analyze", "channel"]).ok().stdout, "! The detector 'broken' was left out");
    assert_eq!((found(&home, "sour"), found(&home, "detector_failed")), (json!(1), json!(1)));
}

#[test]
fn a_detector_that_loops_is_stopped_early_and_soon_no_longer_waited_for() {
    let home = with_shots("8");
    add(&home, "lemon", "sour");
    add(&home, "stuck", "loop");
    let home = home.with("DEMITASSE_DEADLINE_MS", "5000").with("RAYON_NUM_THREADS", "1");
    let analysis = call(&home, "analyze_shot", json!({"shot_id": "L1"}));
    assert_has(&analysis["warnings"], "'stuck' was left out");
    assert_has(&analysis["warnings"], "deadline of 1s");

    let all = home.run(&["analyze", "channel", "--json"]).ok().json();
    assert_has(&all[2]["warnings"], "deadline of 1s");
    assert_has(&all[3]["warnings"], "3 times in a row");
    assert_eq!(findings(&all[7]).1, ["detector_failed by stuck", "sour by lemon"]);
}

#[test]
fn other_changes_to_the_report_are_used_or_named() {
    let home = with_shots("1");
    add(&home, "lemon", "sour");
    add(&home, "foam", "more");
    for analysis in analyses(&home) {
        assert_eq!(findings(&analysis).1, ["more by foam", "sour by lemon"]);
        assert_has(&analysis["warnings"], "Only the findings that 'foam' adds are used");
        assert!(!analysis.to_string().contains("crema"));
    }

    home.run(&["component", "remove", "foam"]).ok();
    add(&home, "shot-diagnostics", "more");
    for analysis in analyses(&home) {
        assert_eq!(findings(&analysis).1, ["more by shot-diagnostics", "sour by lemon"]);
        assert!(analysis.to_string().contains("crema") && !analysis.to_string().contains("Only the findings"));
    }
}
