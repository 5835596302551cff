//! Dialling in through the tools alone.

use serde_json::{Value, json};

use super::{add_coffee, days_ago};
use crate::espresso::rig::{Rig, assert_has};
use crate::support::Mcp;

/// The setting that the simulator's `grind` counts from. Higher is coarser.
const DIALLED_IN: f64 = 12.0;

fn pull_and_note(rig: &Rig, server: &mut Mcp, setting: f64, mut note: Value) {
    rig.control("shot", json!({"grind": setting - DIALLED_IN}));
    (note["shot_id"], note["grind_setting"], note["dose_in"]) =
        (json!("latest"), json!(setting.to_string()), json!(18));
    server.call("manage_shot_notes", note);
}

#[test]
fn a_new_coffee_is_dialled_in_within_four_shots() {
    for first_setting in [18.0, 7.0] {
        let rig = Rig::new();
        let server = &mut rig.serve();
        add_coffee(server, "Huila", "medium", &days_ago(14));
        let findings = json!([{"text": "Tastes of plum.", "source": "the bag"}, {"text": "Probably dense."}]);
        let start = server.call("start_coffee", json!({"coffee": "Huila", "findings": findings}));
        assert_eq!(
            (&start["figures"]["template"], &start["draft"]["status"]),
            (&json!("classic-9-bar"), &json!("waiting"))
        );
        assert_eq!(start["evidence"][0], json!({"basis": "reported", "text": "Tastes of plum.", "source": "the bag"}));
        assert_eq!(start["evidence"][1]["basis"], "inferred");

        let (mut setting, mut said) = (first_setting, Vec::new());
        let kept = loop {
            pull_and_note(&rig, server, setting, json!({}));
            let advice = server.call("suggest_next_shot", json!({"target_time_s": 28}));
            said.push(format!("{} s: {}", advice["shot"]["time_s"], advice["summary"]));
            assert!(said.len() <= 4 && advice["draft"].is_null(), "{said:#?}");
            if advice["change"] == "keep" {
                break advice;
            }
            let figures = &advice["figures"];
            let turn = figures["steps"].as_f64().unwrap() * figures["step_size"].as_f64().unwrap();
            setting += if figures["direction"] == "finer" { -turn } else { turn };
        };
        assert!((kept["shot"]["time_s"].as_f64().unwrap() - 28.0).abs() <= 2.5, "{said:#?}");
        assert!(rig.sent("profiles:save").is_empty());

        // A similar coffee starts from the shot that was liked.
        server.call("manage_shot_notes", json!({"shot_id": "latest", "rating": 5}));
        add_coffee(server, "Tolima", "medium", &days_ago(14));
        let next = server.call("start_coffee", json!({"coffee": "Tolima", "draft": false}));
        assert_eq!(next["figures"]["grind_setting"], setting.to_string());
    }
}

#[test]
fn a_change_for_taste_comes_as_a_draft() {
    let rig = Rig::new();
    let server = &mut rig.serve();
    pull_and_note(&rig, server, DIALLED_IN, json!({"rating": 2, "balance_taste": "sour", "tds": 9}));
    let time_s = server.call("suggest_next_shot", json!({"draft": false}))["shot"]["time_s"].take();
    assert_eq!(rig.home.run(&["drafts", "--json"]).ok().json(), json!([]));
    let advice = server.call("suggest_next_shot", json!({"target_time_s": time_s}));
    assert!(advice["change"] == "yield" || advice["change"] == "temperature", "{advice}");
    assert_eq!(advice["draft"]["status"], "waiting", "{advice}");
    assert!(advice["figures"]["extraction_yield_percent"].is_number() && rig.sent("profiles:save").is_empty());
}

#[test]
fn channeling_comes_before_grind_and_a_backflush_gets_no_advice() {
    let rig = Rig::new();
    let server = &mut rig.serve();
    let advice = server.call("suggest_next_shot", json!({}));
    assert_eq!((&advice["shot"]["id"], &advice["change"]), (&json!("5"), &json!("puck_prep")));
    assert_ne!(server.call("suggest_next_shot", json!({"shot_id": 4}))["change"], "puck_prep");
    assert_has(server.fails("suggest_next_shot", json!({"shot_id": 6})), "no coffee");
}

fn select(rig: &Rig, label: &str, brew: Value) {
    let wet = json!({"name": "Wet", "phase": "preinfusion", "valve": 1, "duration": 8,
        "pump": {"target": "flow", "flow": 4, "pressure": 3}});
    let profile = json!({"id": "own", "label": label, "type": "pro", "temperature": 93, "phases": [wet, brew]});
    rig.person("profiles:save", json!({"profile": profile}));
    rig.person("profiles:select", json!({"id": "own"}));
}

#[test]
fn a_shot_that_ran_out_of_time_is_not_blamed_on_the_grind() {
    for firmware in ["old", "new"] {
        let rig = Rig::with_options(&["--firmware", firmware]);
        let brew = json!({"name": "Brew", "phase": "brew", "valve": 1, "duration": 10,
            "pump": {"target": "flow", "flow": 2, "pressure": 9}, "targets": [{"type": "volumetric", "value": 36}]});
        select(&rig, "Own", brew);
        let server = &mut rig.serve();
        pull_and_note(&rig, server, DIALLED_IN, json!({}));
        let analysed = server.call("analyze_shot", json!({"shot_id": 7}));
        assert_eq!(analysed["run"]["ended_by"], "duration", "{firmware}");
        assert_has(&analysed["findings"], "time_limit");
        let advice = server.call("suggest_next_shot", json!({}));
        assert_eq!(
            (&advice["change"], &advice["draft"]["status"]),
            (&json!("time_limit"), &json!("waiting")),
            "{advice}"
        );
    }
}

#[test]
fn where_the_pump_sets_the_flow_the_time_is_no_reason_to_grind() {
    let rig = Rig::new();
    let brew = json!({"name": "Brew", "phase": "brew", "valve": 1, "duration": 90,
        "pump": {"target": "flow", "flow": 1, "pressure": 12}, "targets": [{"type": "volumetric", "value": 40}]});
    select(&rig, "Own", brew);
    let server = &mut rig.serve();
    pull_and_note(&rig, server, DIALLED_IN, json!({}));
    assert_has(&server.call("suggest_next_shot", json!({}))["evidence"], "The pump set the flow");
}

#[test]
fn the_assistants_copy_of_a_profile_shares_its_history_whatever_the_mark() {
    let rig = Rig::new().with("GAGGIMATE_AI_PROFILE_SUFFIX", " (bot)");
    let server = &mut rig.serve();
    for (label, note) in [("Own", json!({"rating": 5})), ("Own (bot)", json!({}))] {
        let brew = json!({"name": "Brew", "phase": "brew", "valve": 1, "duration": 90,
            "pump": {"target": "pressure", "flow": 0, "pressure": 9}, "targets": [{"type": "volumetric", "value": 36}]});
        select(&rig, label, brew);
        pull_and_note(&rig, server, DIALLED_IN, note);
    }
    assert_has(&server.call("suggest_next_shot", json!({}))["evidence"], "from one well-rated shot of this coffee");
}
