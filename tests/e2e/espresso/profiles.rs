//! `manage_profile`: making, finding, changing and deleting.

use serde_json::{Value, json};

use super::rig::{Rig, assert_has, create, new_profile};
use crate::support::{corpus, repository};

const TOOL: &str = "manage_profile";

#[test]
fn a_profile_is_found_by_the_name_it_was_created_with() {
    let rig = Rig::new();
    let mut server = rig.serve();
    let mut arguments = new_profile("Mine");
    arguments["phases"] = arguments["phases"].to_string().into();
    let created = server.call(TOOL, arguments);
    let profile = rig.profile(&created["profile"]["id"]);
    assert_eq!((&profile["label"], &profile["favorite"]), (&json!("Mine [AI]"), &json!(true)));
    assert_eq!(profile["phases"][1]["pump"], json!({"target": "pressure", "pressure": 9, "flow": 0}));
    assert_eq!(created["version_info"]["version"], 1);
    server.call(TOOL, json!({"action": "select", "profile_name": "mine"}));
    assert_eq!(rig.profile(&profile["id"])["selected"], true);
    assert_has(server.fails(TOOL, json!({"action": "select", "profile_id": "nope"})), "[profile_not_found]");
}

#[test]
fn a_retried_create_makes_one_profile() {
    let rig = Rig::new();
    let (mut server, before) = (rig.serve(), rig.profiles().len());
    rig.control("trouble", json!({"kinds": ["updating"], "on": "profiles:load", "times": 1}));
    assert_has(server.fails(TOOL, new_profile("Mine")), "NOT confirmed");
    assert_eq!(server.call(TOOL, new_profile("Mine"))["changed"], false);
    assert_eq!(rig.profiles().len(), before + 1);
}

#[test]
fn a_name_that_fits_two_profiles_changes_neither() {
    let rig = Rig::new();
    let mut server = rig.serve();
    let first = create(&mut server, "Mine");
    server.call(TOOL, json!({"action": "update", "profile_id": first, "temperature": 90}));
    assert_ne!(create(&mut server, "Mine"), first, "the first has changed since, so this is no retry");
    let delete = json!({"action": "delete", "profile_name": "Mine", "confirm_delete": true});
    assert_has(server.fails(TOOL, delete), "fits 2 profiles");
}

#[test]
fn every_template_can_be_created_by_name() {
    let rig = Rig::new();
    let mut server = rig.serve();
    let declared = server.tools().into_iter().find(|tool| tool["name"] == TOOL).unwrap();
    let names = declared["inputSchema"]["properties"]["template"]["enum"].as_array().unwrap();
    assert_eq!(names.len(), repository().join("knowledge/templates").read_dir().unwrap().count());
    for name in names {
        let created = server.call(TOOL, json!({"action": "create", "template": name, "temperature": 91}));
        assert_eq!(rig.profile(&created["profile"]["id"])["temperature"], 91);
        assert!(created["clamped"].is_null() && created["warnings"].is_null(), "{created}");
    }
}

#[test]
fn a_new_temperature_reaches_the_cup() {
    let rig = Rig::new();
    let mut server = rig.serve();
    let mut arguments = new_profile("Mine");
    arguments["phases"][0]["temperature"] = 93.into();
    arguments["phases"][1]["temperature"] = 93.into();
    server.call(TOOL, arguments);
    server.call(TOOL, json!({"action": "update", "profile_name": "Mine", "temperature": "90"}));
    server.call(TOOL, json!({"action": "select", "profile_name": "Mine"}));
    rig.control("shot", json!({}));
    let shot = server.call("analyze_shot", json!({"shot_id": "latest"}))["shot"].take();
    assert_eq!(shot["summary"]["temperature"]["target_avg_c"], 90);
}

#[test]
fn changes_to_a_persons_profile_gather_in_one_copy() {
    let rig = Rig::new();
    let (mut server, theirs) = (rig.serve(), rig.profile(&json!("backflush")));
    let first = server.call(TOOL, json!({"action": "update", "profile_id": "backflush", "temperature": 80}));
    assert_eq!(first["copied_from"]["id"], "backflush");
    server.call(TOOL, json!({"action": "update", "profile_id": "backflush", "profile_name": "Rinse"}));
    let copy = rig.profile(&first["profile"]["id"]);
    assert_eq!((&copy["label"], &copy["temperature"]), (&json!("Rinse [AI]"), &json!(80)));
    assert_eq!((&copy["description"], &copy["utility"]), (&theirs["description"], &json!(true)));
    let delete = json!({"action": "delete", "profile_id": "backflush", "confirm_delete": true});
    assert_has(server.fails(TOOL, delete), "not the assistant's");
    assert_eq!(rig.profile(&json!("backflush")), theirs);
}

#[test]
fn real_profiles_are_copied_with_only_the_change_asked_for() {
    let Some(folder) = corpus("espresso/gaggimate-profiles") else { return };
    let rig = Rig::new();
    let mut server = rig.serve();
    for file in walkdir::WalkDir::new(folder).into_iter().flatten().filter(|file| file.file_type().is_file()) {
        let text = std::fs::read_to_string(file.path()).unwrap();
        let Ok(mut profile @ Value::Object(_)) = serde_json::from_str(&text) else { continue };
        (profile["id"], profile["label"]) = ("theirs".into(), file.file_name().to_str().into());
        rig.person("profiles:save", json!({"profile": profile}));
        let reply = server.call(TOOL, json!({"action": "update", "profile_id": "theirs", "description": "Copied"}));
        assert_eq!(reply["changes"].as_array().unwrap().len(), 2, "label and description: {reply}");
    }
}

#[test]
fn concurrent_updates_both_land_from_one_process_or_two() {
    let rig = Rig::with_options(&["--delay-ms", "10"]);
    let mut servers = [rig.serve(), rig.serve()];
    let id = create(&mut servers[0], "Mine");
    for other in [0, 1] {
        let (name, temperature) = (format!("Ours {other}"), 90 + other);
        let sent = [
            (0, servers[0].send_call(TOOL, json!({"action": "update", "profile_id": id, "profile_name": name}))),
            (
                other,
                servers[other]
                    .send_call(TOOL, json!({"action": "update", "profile_name": "Mine", "temperature": temperature})),
            ),
        ];
        for (server, call) in sent {
            let response = servers[server].receive(call);
            assert_eq!(response["result"]["isError"], false, "{response}");
        }
        let profile = rig.profile(&id);
        assert_eq!((&profile["label"], &profile["temperature"]), (&json!(format!("{name} [AI]")), &json!(temperature)));
    }
}

#[test]
fn a_preview_shows_the_difference_and_writes_nothing() {
    let rig = Rig::new();
    let mut server = rig.serve();
    let reply =
        server.call(TOOL, json!({"action": "update", "profile_id": "lever", "temperature": 150, "preview": true}));
    assert_has(&reply["changes"], "100");
    assert_eq!((&reply["preview"], &reply["clamped"][0]["field"]), (&json!(true), &json!("temperature")));
    server.call(TOOL, json!({"action": "select", "profile_id": "lever", "preview": true}));
    assert!(rig.sent("profiles:save").is_empty() && rig.sent("profiles:select").is_empty());
    assert!(!rig.home.path().join("profile-versions").exists());
}

#[test]
fn a_broken_profile_is_refused_and_one_on_the_machine_is_flagged() {
    let rig = Rig::new();
    let mut server = rig.serve();
    let null_target = json!([{"name": "A", "phase": "brew", "duration": 9, "pump": {"target": null, "pressure": 9}}]);
    for (phases, field) in [(json!([]), "phases"), (null_target, "phases[0].pump.target"), (json!([7]), "phases[0]")] {
        let mut arguments = new_profile("Mine");
        arguments["phases"] = phases;
        assert_has(server.fails(TOOL, arguments), field);
    }
    assert!(rig.sent("profiles:save").is_empty());
    rig.person("profiles:save", json!({"profile": {"id": "junk", "label": "Junk", "type": "pro", "phases": []}}));
    let listed = server.call(TOOL, json!({"action": "list"}));
    assert_eq!(listed["count"], rig.profiles().len());
    assert_eq!(listed["invalid"].as_array().unwrap().iter().map(|bad| &bad["id"]).collect::<Vec<_>>(), ["junk"]);
}
