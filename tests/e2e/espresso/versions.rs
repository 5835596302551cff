//! A profile's history, and undo.

use std::fs;

use serde_json::{Value, json};

use super::rig::{Rig, assert_has, create};

const TOOL: &str = "manage_profile";

#[test]
fn each_undo_goes_one_step_further_back() {
    let rig = Rig::new();
    let mut server = rig.serve();
    let id = create(&mut server, "Mine");
    for temperature in [92, 91] {
        server.call(TOOL, json!({"action": "update", "profile_id": id, "temperature": temperature}));
    }
    for temperature in [92, 93] {
        server.call(TOOL, json!({"action": "undo", "profile_name": "Mine"}));
        assert_eq!(rig.profile(&id)["temperature"], temperature);
    }
    assert_has(server.fails(TOOL, json!({"action": "undo", "profile_id": id})), "[nothing_to_undo]");
    server.call(TOOL, json!({"action": "undo", "profile_id": id, "version": 3}));
    assert_eq!(rig.profile(&id)["temperature"], 91);
    let history = server.call(TOOL, json!({"action": "history", "profile_id": id}));
    assert_eq!(history["count"], 6);
    assert_has(&history["versions"][0]["changes"], "91");
}

#[test]
fn a_delete_is_undone_after_a_restart_with_the_persons_last_edit() {
    let rig = Rig::new();
    let id = create(&mut rig.serve(), "Mine");
    let mut edited = rig.profile(&id);
    edited["description"] = "Edited at the machine".into();
    rig.person("profiles:save", json!({"profile": edited}));
    rig.serve().call(TOOL, json!({"action": "delete", "profile_id": id, "confirm_delete": true}));
    assert_eq!(rig.profile(&id), Value::Null);
    rig.serve().call(TOOL, json!({"action": "undo"}));
    assert_eq!(rig.profile(&id), edited);
}

#[test]
fn undo_by_the_name_of_a_persons_profile_works_on_its_copy() {
    let rig = Rig::new();
    let (mut server, name) = (rig.serve(), rig.profile(&json!("lever"))["label"].take());
    for temperature in [88, 89] {
        server.call(TOOL, json!({"action": "update", "profile_name": name, "temperature": temperature}));
    }
    let undone = server.call(TOOL, json!({"action": "undo", "profile_name": name}));
    assert_eq!(rig.profile(&undone["profile"]["id"])["temperature"], 88);
}

#[test]
fn nothing_is_replaced_unless_its_version_could_be_saved() {
    let rig = Rig::new();
    let mut server = rig.serve();
    let id = create(&mut server, "Mine");
    let folder = rig.home.path().join("profile-versions");
    fs::remove_dir_all(&folder).unwrap();
    fs::write(&folder, "a file in the folder's place").unwrap();
    assert_has(server.fails(TOOL, json!({"action": "update", "profile_id": id, "temperature": 90})), "[storage_error]");
    assert_eq!(rig.profile(&id)["temperature"], 93);
}

#[test]
fn gaggimate_mcps_versions_begin_the_history() {
    let rig = Rig::new().with("GAGGIMATE_STORAGE_PATH", "old");
    let folder = rig.home.path().join("old/profiles");
    fs::create_dir_all(&folder).unwrap();
    let mut profile = rig.profile(&json!("flat-9"));
    (profile["id"], profile["label"]) = ("old1".into(), "Old [AI]".into());
    for (file, time, temperature) in [("Agent-Old_v7", "08:00:00.5", 88), ("Agent-Old__AI__v1", "09:00:00", 89)] {
        profile["temperature"] = temperature.into();
        let version = json!({"version": 1, "timestamp": format!("2026-02-01T{time}"), "profile": profile});
        fs::write(folder.join(file).with_extension("json"), version.to_string()).unwrap();
    }
    fs::write(folder.join("Agent-Torn_v1.json"), "{\"vers").unwrap();
    rig.person("profiles:save", json!({"profile": profile}));
    assert_eq!(rig.serve_while_off().call(TOOL, json!({"action": "history", "profile_name": "Old"}))["count"], 2);
    rig.serve().call(TOOL, json!({"action": "undo", "profile_name": "Old"}));
    assert_eq!(rig.profile(&json!("old1"))["temperature"], 88);
    assert_eq!(folder.read_dir().unwrap().count(), 3);
}
