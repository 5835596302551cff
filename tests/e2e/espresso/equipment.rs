//! Recipes on a machine with no pressure sensor, or with no scale.

use serde_json::{Value, json};

use super::approval::{approve, strict};
use super::rig::{Rig, assert_has, new_profile, start_coffee};
use crate::support::Mcp;

fn without(condition: Value) -> Rig {
    let rig = Rig::with_options(&["--count", "0"]);
    rig.control("condition", condition);
    rig
}

fn selected_phases(rig: &Rig) -> Vec<Value> {
    let mut selected = rig.profiles().into_iter().find(|profile| profile["selected"] == true).unwrap();
    serde_json::from_value(selected["phases"].take()).unwrap()
}

/// Notes a sour cup of `grams`, and approves what is advised.
fn pull_a_sour_shot(rig: &Rig, server: &mut Mcp, grams: u32) -> Value {
    let shot = rig.control("shot", json!({}))["id"].take();
    let facts = server.call("analyze_shot", json!({"shot_id": shot}))["facts"].take();
    server.call("manage_shot_notes", json!({"shot_id": shot, "rating": 2, "balance_taste": "sour", "dose_out": grams}));
    let advice = server.call("suggest_next_shot", json!({"shot_id": shot, "target_time_s": facts["duration_s"]}));
    assert_eq!(advice["change"], "yield", "{advice}");
    approve(rig, &advice, "y").ok();
    facts
}

#[test]
fn with_neither_a_bloom_rests_and_the_shot_ends_on_time() {
    let rig = without(json!({"pressure_sensor": false, "scale": false}));
    let mut server = rig.serve();
    let start = start_coffee(&mut server, "light");
    assert_has(&start["draft"]["not_carried_over"], "no pressure sensor");
    approve(&rig, &start, "y").ok();
    assert_eq!(
        selected_phases(&rig).iter().map(|phase| phase["pump"].clone()).collect::<Value>(),
        json!([100, 0, 100])
    );
    let took_s = pull_a_sour_shot(&rig, &mut server, 40)["duration_s"].as_f64().unwrap();
    assert!((took_s - start["figures"]["target_time_s"].as_f64().unwrap()).abs() < 1.0, "{took_s} s");
    assert_eq!(selected_phases(&rig)[2]["duration"], 28.6, "a tenth more than 26 s");
    assert_eq!(start_coffee(&mut server, "medium-dark")["figures"]["template"], "classic-9-bar", "and no lever");
}

#[test]
fn with_no_scale_the_water_pumped_ends_the_shot() {
    let rig = without(json!({"scale": false}));
    let mut server = rig.serve();
    let start = start_coffee(&mut server, "medium");
    assert!(start["draft"]["warnings"].is_null(), "{start}");
    approve(&rig, &start, "y").ok();
    let stops = || selected_phases(&rig).pop().unwrap()["targets"].take();
    assert_eq!(stops(), json!([{"type": "pumped", "operator": "gte", "value": 36}]));
    pull_a_sour_shot(&rig, &mut server, 36);
    assert_eq!(stops(), json!([{"type": "pumped", "operator": "gte", "value": 40}]));
}

#[test]
fn a_scale_that_is_only_switched_off_keeps_its_weight_stop() {
    let rig = Rig::new();
    rig.control("condition", json!({"scale": false}));
    let created = rig.serve().call("manage_profile", json!({"action": "create", "template": "classic-9-bar"}));
    assert_eq!(created["profile"]["phases"][2]["targets"][0]["type"], "volumetric");
    assert_has(&created["warnings"], "with no scale");
    assert_has(&start_coffee(&mut rig.serve(), "light")["draft"]["warnings"], "with no scale");
}

#[test]
fn the_person_who_approves_reads_the_warnings_of_a_save() {
    let rig = without(json!({"pressure_sensor": false, "scale": false}));
    let draft = strict(&rig).call("manage_profile", new_profile("Mine"));
    let shown = approve(&rig, &draft, "n").stdout;
    assert_has(&rig.home.run(&["drafts", "--json"]).ok().json()[0]["changes"], "Warning: ");
    let warnings = rig.serve().call("manage_profile", new_profile("Mine"))["warnings"].take();
    assert_eq!(draft["warnings"], warnings);
    assert_has(&warnings, "runs the pump at 100 %");
    warnings.as_array().unwrap().iter().for_each(|warning| assert_has(&shown, warning.as_str().unwrap()));
}

#[test]
fn a_weighed_shot_from_elsewhere_is_no_sign_of_a_scale() {
    let rig = without(json!({"scale": false}));
    std::fs::write(rig.home.path().join("friend.slog"), crate::library::log(&Rig::new(), 4)).unwrap();
    rig.home.run(&["import", "friend.slog"]).ok();
    let created = rig.serve().call("manage_profile", json!({"action": "create", "template": "classic-9-bar"}));
    assert_eq!(created["profile"]["phases"][2]["targets"][0]["type"], "pumped");
}
