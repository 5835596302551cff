use serde_json::{Value, json};

use super::TOOL;
use crate::espresso::rig::{Rig, assert_has, create, new_profile};
use crate::support::corpus;

fn update(id: &str, temperature: u32) -> Value {
    json!({"action": "update", "profile_id": id, "temperature": temperature})
}

fn delete(id: &str) -> Value {
    json!({"action": "delete", "profile_id": id, "confirm_delete": true})
}

#[test]
fn phases_are_converted_and_what_is_lost_is_listed() {
    let rig = Rig::gaggiuino(&[]);
    let (mut server, mut arguments) = (rig.serve(), new_profile("Mine"));
    (arguments["description"], arguments["phases"][0]["valve"]) = ("Sweet".into(), 0.into());
    let reply = server.call(TOOL, arguments);
    assert_has(&reply["not_carried_over"], "description");
    assert_has(&reply["not_carried_over"], "valve");
    let held = rig.api("profile/4");
    assert_eq!((&held["name"], &held["phases"][0]["restriction"]), (&json!("Mine [AI]"), &json!(3)));
    assert_eq!(held["phases"][1]["stopConditions"], json!({"time": 40000, "weight": 36}));

    let tools = server.tools();
    let schema = &tools.iter().find(|tool| tool["name"] == TOOL).unwrap()["inputSchema"];
    for template in schema["properties"]["template"]["enum"].as_array().unwrap() {
        assert_eq!(server.call(TOOL, json!({"action": "create", "template": template}))["changed"], true);
    }
}

#[test]
fn a_create_whose_answer_was_lost_is_not_made_twice() {
    let rig = Rig::gaggiuino(&[]);
    let mut server = rig.serve();
    rig.control("trouble", json!({"kinds": ["cut"], "on": "POST /api/profile", "times": 1}));
    assert_has(server.fails(TOOL, new_profile("Mine")), "NOT confirmed");
    assert_eq!(create(&mut server, "Mine"), 4);
    assert_eq!(rig.writes(), ["POST /api/profile"]);
}

#[test]
fn a_new_profile_that_the_machine_misread_does_not_stay() {
    let rig = Rig::gaggiuino(&[]);
    rig.control("trouble", json!({"kinds": ["forget"], "on": "created"}));
    assert_has(rig.serve().fails(TOOL, new_profile("Mine")), "other than was sent");
    assert_eq!(rig.writes(), ["POST /api/profile", "DELETE /api/profile-select/4"]);
}

#[test]
fn an_update_keeps_the_id_reaches_the_next_shot_and_can_be_undone() {
    let rig = Rig::gaggiuino(&[]);
    let mut server = rig.serve();
    create(&mut server, "Mine");
    server.call(TOOL, json!({"action": "select", "profile_id": 4}));
    let reply = server.call(TOOL, update("4", 95));
    assert_eq!((&reply["profile"]["id"], reply["changes"].as_array().unwrap().len()), (&json!(4), 1));
    assert_eq!(rig.api("system/status")[0]["targetTemperature"], "95.000000");
    server.call(TOOL, json!({"action": "undo"}));
    assert_eq!(rig.api("profile/4")["waterTemperature"], 93.0);

    rig.control("trouble", json!({"kinds": ["forget"], "on": "c_upd_prof", "times": 1}));
    assert_has(server.fails(TOOL, update("4", 90)), "not what was sent. It is as it was before");
    assert_eq!(rig.api("profile/4")["waterTemperature"], 93.0);
}

#[test]
fn changes_to_a_persons_profile_gather_in_one_copy_until_they_change_it() {
    let rig = Rig::gaggiuino(&[]);
    let (mut server, original) = (rig.serve(), rig.api("profile/2"));
    for temperature in [92, 94] {
        assert_eq!(server.call(TOOL, update("2", temperature))["profile"]["id"], 4);
    }
    assert_eq!((rig.api("profile/2"), &rig.api("profile/4")["waterTemperature"]), (original, &json!(94.0)));

    let mut changed = rig.api("profile/2");
    changed["globalStopConditions"]["weight"] = 50.into();
    rig.control("profile/2", changed);
    assert_eq!(server.call(TOOL, update("2", 90))["profile"]["globalStopConditions"]["weight"], 50);
}

#[test]
fn a_deleted_profile_comes_back_even_after_its_id_was_used_again() {
    let rig = Rig::gaggiuino(&[]);
    let mut server = rig.serve();
    create(&mut server, "First");
    server.call(TOOL, delete("4"));
    assert_eq!(server.call(TOOL, json!({"action": "undo", "profile_id": "4"}))["profile"]["name"], "First [AI]");
    server.call(TOOL, delete("4"));
    assert_eq!(create(&mut server, "Second"), 4);
    assert_has(server.fails(TOOL, json!({"action": "undo", "profile_id": "4"})), "nothing_to_undo");
    assert_eq!(server.call(TOOL, json!({"action": "undo", "profile_name": "First"}))["profile"]["id"], 5);
    assert_eq!(server.call(TOOL, json!({"action": "history", "profile_id": "5"}))["count"], 5);
    assert_eq!(rig.api("profile/4")["name"], "Second [AI]");
}

#[cfg(unix)]
#[test]
fn a_draft_is_delivered_once_from_a_terminal_with_no_settings_for_the_machine() {
    use crate::espresso::approval::{approve, strict};
    let rig = Rig::gaggiuino(&[]);
    let reply = strict(&rig).call(TOOL, update("1", 95));
    assert_has(&reply["draft"]["changes"], "Profile: temperature 93 °C → 95 °C");
    rig.control("trouble", json!({"kinds": ["cut"], "on": "POST /api/profile", "times": 1}));
    assert!(!approve(&rig, &reply, "y").succeeded);
    let rig = rig.with("GAGGIUINO_HOST", "");
    approve(&rig, &reply, "y").ok();
    assert_eq!(rig.writes(), ["POST /api/profile"]);
}

#[test]
fn real_profiles_keep_their_phases_through_a_copy_and_an_update() {
    let Some(folder) = corpus("espresso/gaggiuino/profiles") else { return };
    let rig = Rig::gaggiuino(&[]);
    let mut server = rig.serve();
    for file in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        rig.control("profile/3", serde_json::from_slice(&std::fs::read(&file).unwrap()).unwrap());
        let copy = server.call(TOOL, update("3", 88))["profile"]["id"].to_string();
        server.call(TOOL, update(&copy, 89));
        let [original, copy] = ["3", &copy].map(|id| rig.api(&format!("profile/{id}"))["phases"].take());
        assert_eq!(original.as_array().unwrap().len(), copy.as_array().unwrap().len());
        for (theirs, ours) in original.as_array().unwrap().iter().zip(copy.as_array().unwrap()) {
            assert_eq!((&theirs["type"], &theirs["target"]["curve"]), (&ours["type"], &ours["target"]["curve"]));
            let within = |part| theirs[part].as_object().unwrap().keys().map(move |key| format!("/{part}/{key}"));
            for field in within("target").chain(within("stopConditions")).chain(["/restriction".into()]) {
                let number = |phase: &Value| phase.pointer(&field).and_then(Value::as_f64).unwrap_or(0.0);
                assert!((number(theirs) - number(ours)).abs() < 1e-3, "{field} in {}", file.display());
            }
        }
    }
}

#[test]
fn without_a_websocket_an_update_takes_the_old_profiles_place_and_history() {
    let rig = Rig::gaggiuino(&[]);
    let mut server = rig.serve();
    create(&mut server, "Mine");
    server.call(TOOL, json!({"action": "select", "profile_id": 4}));
    rig.control("trouble", json!({"kinds": ["updating"], "on": "/ws"}));
    let reply = server.call(TOOL, update("4", 95));
    assert_eq!((&reply["profile"]["id"], &reply["copied_from"]), (&json!(5), &json!(null)));
    assert_eq!(rig.api("system/status")[0]["targetTemperature"], "95.000000");
    server.call(TOOL, json!({"action": "undo", "profile_name": "Mine"}));
    assert_eq!(rig.api("system/status")[0]["targetTemperature"], "93.000000");
    assert_eq!(rig.api("profiles/all").as_array().unwrap().len(), 4);
}
