//! A machine with no list of shots and no notes.

use serde_json::{Value, json};

use super::{add_coffee, column, days_ago, found, stored};
use crate::espresso::rig::{Rig, assert_has};

fn sync(rig: &Rig) -> Value {
    rig.home.run(&["sync", "--json"]).ok().json()
}

#[test]
fn a_gap_is_reported_once_and_a_reset_overwrites_nothing() {
    let rig = Rig::gaggiuino(&[]);
    let done = sync(&rig);
    assert_eq!((&done["new"], &done["missing"]), (&json!(5), &json!([3])));
    rig.control("shot", json!({}));
    let before = rig.requests().len();
    let done = sync(&rig);
    assert_eq!((&done["new"], &done["missing"]), (&json!(1), &json!([])));
    assert_eq!(rig.requests().len() - before, 3, "the last number, one stored shot and the new one");
    rig.control("reset", json!({}));
    rig.control("shot", json!({"grind": 3}));
    assert_eq!(sync(&rig)["new"], 1);
    assert_eq!(stored(&rig.home).len(), 7);
    assert_eq!(rig.serve().call("list_recent_shots", json!({}))["count"], 1);
}

#[test]
fn every_tool_works_and_notes_stay_in_the_library() {
    let rig = Rig::gaggiuino(&[]);
    let server = &mut rig.serve();
    let listed = server.call("list_recent_shots", json!({}));
    assert_eq!(column(listed["shots"].as_array().unwrap(), "id"), json!(["6", "5", "4", "2", "1"]));
    assert_eq!(found(server, json!({"finding": "channeling"})), json!(["5"]));
    add_coffee(server, "Huila", "dark", &days_ago(9));
    assert_eq!(server.call("start_coffee", json!({"coffee": "Huila"}))["draft"]["status"], "waiting");
    rig.control("shot", json!({"grind": 6}));
    let noted = server.call("manage_shot_notes", json!({"shot_id": "latest", "rating": 2, "grind_setting": "18"}));
    assert_eq!((&noted["sync_status"]["waiting"], &noted["brew"]["coffee"]), (&json!(false), &json!("home-huila")));
    assert_eq!(server.call("manage_shot_notes", json!({"shot_id": 7, "action": "get"}))["notes"]["rating"], 2);
    assert_eq!(server.call("analyze_shot", json!({"shot_id": 7}))["rating"]["rating"], 2);
    assert_eq!(server.call("suggest_next_shot", json!({}))["figures"]["direction"], "finer");
    assert!(
        server.call("compare_shots", json!({"shot_ids": [6, 7]}))["differences"][0]["followed"]["time_s"].is_object()
    );
    assert!(server.call("get_machine_status", json!({}))["status"]["temperature_c"].is_number());
    assert_has(server.fails("manage_shot_notes", json!({"shot_id": 3, "rating": 2})), "[shot_not_found]");
}
