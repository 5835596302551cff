//! What a person has dialled with the display's + and −, and not saved.

use serde_json::{Value, json};

use super::approval::{approve, strict};
use super::rig::{Rig, assert_has, new_profile};
use crate::support::Mcp;

const TOOL: &str = "manage_profile";

fn press(rig: &Rig, button: &str, times: usize) {
    (0..times).for_each(|_| drop(rig.person(button, json!({}))));
}

/// The assistant's profile of 95 °C and 45 g, selected, with 97 °C and 40 g dialled over it.
fn dialled(rig: &Rig) -> (Mcp, Value) {
    let mut server = rig.serve();
    let id = server.call(TOOL, json!({"action": "create", "template": "light-roast-bloom"}))["profile"]["id"].take();
    rig.person("profiles:select", json!({"id": id}));
    press(rig, "raise-temp", 2);
    press(rig, "lower-brew-target", 5);
    (server, id)
}

fn next_shot(server: &mut Mcp) -> [Value; 2] {
    let status = server.call("get_machine_status", json!({}))["status"].take();
    ["target_temperature_c", "target_weight_g"].map(|name| status[name].clone())
}

#[test]
fn an_update_starts_from_them_and_an_undo_returns_to_them() {
    let rig = Rig::new();
    let (mut server, id) = dialled(&rig);
    assert_eq!(next_shot(&mut server), [97, 40]);
    let reply = server.call(TOOL, json!({"action": "update", "profile_id": id, "temperature": 95}));
    assert_eq!(reply["changes"], json!(["Profile: temperature 97 °C → 95 °C"]));
    assert_eq!(next_shot(&mut server), [95, 40]);
    server.call(TOOL, json!({"action": "undo"}));
    assert_eq!(next_shot(&mut server), [97, 40]);
    press(&rig, "lower-temp", 7);
    server.call(TOOL, json!({"action": "undo"}));
    assert_eq!(next_shot(&mut server), [95, 45]);
}

#[test]
fn an_update_to_just_what_is_dialled_stores_it() {
    let rig = Rig::new();
    let (mut server, id) = dialled(&rig);
    server.call(TOOL, json!({"action": "update", "profile_id": id, "temperature": 97}));
    assert_eq!(rig.profile(&id)["temperature"], 97);
}

#[test]
fn advice_and_its_draft_start_from_them() {
    let rig = Rig::with_options(&["--firmware", "old"]);
    let (mut server, _) = dialled(&rig);
    let shot = rig.control("shot", json!({}))["id"].take();
    let time_s = server.call("analyze_shot", json!({"shot_id": shot}))["facts"]["pump_off_s"].take();
    server.call("manage_shot_notes", json!({"shot_id": shot, "rating": 2, "balance_taste": "sour"}));
    let advice = server.call("suggest_next_shot", json!({"target_time_s": time_s}));
    assert_has(&advice["draft"]["changes"], "≥ 40 g in the cup → ≥ 44 g");
    approve(&rig, &advice, "y").ok();
    assert_eq!(next_shot(&mut server), [97, 44]);
}

#[test]
fn any_other_save_or_selection_says_that_it_resets_them() {
    let rig = Rig::new();
    let (mut server, _) = dialled(&rig);
    let draft = strict(&rig).call(TOOL, new_profile("Other"));
    let shown = approve(&rig, &draft, "n").stdout;
    for said in [shown, server.call(TOOL, new_profile("Other"))["warnings"].to_string()] {
        assert_has(&said, "97 °C and 40 g dialled");
        assert_has(&said, "resets that to 95 °C and 45 g");
    }
    assert_eq!(next_shot(&mut server), [95, 45]);
    press(&rig, "raise-temp", 1);
    assert_has(&server.call(TOOL, json!({"action": "select", "profile_id": "lever"}))["warnings"], "96 °C dialled");
}

#[test]
fn a_draft_made_before_the_dial_was_turned_is_outdated() {
    let rig = Rig::new();
    let (_, id) = dialled(&rig);
    let draft = strict(&rig).call(TOOL, json!({"action": "update", "profile_id": id, "temperature": 94}));
    press(&rig, "lower-brew-target", 1);
    assert_has(approve(&rig, &draft, "y").stderr, "has changed since");
}

#[test]
fn a_time_dialled_over_a_persons_profile_goes_into_its_copy() {
    let rig = Rig::new();
    rig.control("condition", json!({"scale": false}));
    let mut server = rig.serve();
    server.call(TOOL, json!({"action": "update", "profile_id": "flat-9", "description": "First"}));
    press(&rig, "lower-brew-target", 10);
    let copy =
        server.call(TOOL, json!({"action": "update", "profile_id": "flat-9", "temperature": 90}))["profile"].take();
    assert_eq!((&copy["description"], &copy["phases"][0]["duration"]), (&json!("First"), &json!(30)));
    assert_eq!(rig.profile(&json!("flat-9"))["phases"][0]["duration"], 40);
}

#[test]
fn two_weight_stops_in_one_phase_are_no_turn_of_the_dial() {
    let rig = Rig::new();
    let (mut server, mut profile) = (rig.serve(), new_profile("Two stops"));
    profile["phases"][1]["targets"] = json!([36, 40].map(|grams| json!({"type": "volumetric", "value": grams})));
    let id = server.call(TOOL, profile)["profile"]["id"].take();
    rig.person("profiles:select", json!({"id": id}));
    server.call(TOOL, json!({"action": "update", "profile_id": id, "temperature": 94}));
    assert_eq!(next_shot(&mut server), [94, 36]);
    assert_eq!(rig.profile(&id)["phases"][1]["targets"][1]["value"], 40);
}

#[test]
fn a_write_in_standby_says_that_it_cannot_see_the_dial() {
    let rig = Rig::new();
    rig.control("condition", json!({"mode": 0}));
    assert_has(&rig.serve().call(TOOL, new_profile("Other"))["warnings"], "does not tell a temperature");
}
