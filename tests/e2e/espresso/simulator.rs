//! The simulator has the firmware's quirks. Without them the other tests would prove little.

use serde_json::json;

use super::rig::{Rig, assert_has};
use crate::support::{Home, Mcp, eventually};

fn select_a_rest(rig: &Rig, temperature: u32, seconds: u32) {
    let phases = json!([{"valve": 1, "duration": seconds, "pump": 0}]);
    let rest = json!({"id": "rest", "label": "Rest", "type": "pro", "temperature": temperature, "phases": phases});
    rig.person("profiles:save", json!({"profile": rest}));
    rig.person("profiles:select", json!({"id": "rest"}));
}

#[test]
fn a_missing_file_is_the_gzipped_page_with_status_200() {
    let rig = Rig::new();
    for path in ["/api/history/000099.slog", "/api/history/4.slog", "/api/history/4.json"] {
        let (head, body) = rig.http("GET", path, "");
        assert_has(head, " 200 ");
        assert_eq!(body[..2], [0x1f, 0x8b]);
    }
}

#[test]
fn nothing_is_clamped_and_notes_are_replaced_under_the_id_as_sent() {
    let rig = Rig::new();
    let saved = rig.person("profiles:save", json!({"profile": {"temperature": "180", "phases": [{"pump": 100.0}]}}));
    assert_eq!(saved["profile"]["temperature"], 180);
    assert_eq!(saved["profile"]["phases"][0]["pump"]["flow"], 0);
    rig.write_note("4", json!({"notes": "Sweet"}));
    rig.write_note("4", json!({"rating": 3}));
    assert_eq!((rig.note("4"), rig.note("000004")), (json!({"rating": 3}), json!(null)));
}

#[test]
fn a_fourth_socket_pushes_out_the_oldest() {
    let rig = Rig::new().with("GAGGIMATE_IDLE_TIMEOUT", "1000");
    let mut servers: Vec<_> = (0..4).map(|_| rig.serve()).collect();
    for server in &mut servers {
        server.call("manage_profile", json!({"action": "list"}));
    }
    assert_eq!(rig.wire()["sockets_open"], 3);
    eventually("the oldest has had to connect again", || {
        servers[0].call("manage_profile", json!({"action": "list"}));
        (rig.wire()["sockets_opened"] == 5).then_some(())
    });
}

#[test]
fn a_run_of_seven_seconds_is_discarded_and_its_number_used_again() {
    let rig = Rig::new();
    select_a_rest(&rig, 93, 7);
    assert_eq!([(); 2].map(|()| rig.control("shot", json!({}))["id"].take()), [7, 7]);
}

#[test]
fn a_stored_profile_with_an_error_pulls_no_shot_and_says_why() {
    let rig = Rig::new();
    select_a_rest(&rig, 180, 20);
    let (head, why) = rig.http("POST", "/simulator/shot", "{}");
    assert_has(head, " 400 ");
    assert_has(String::from_utf8(why).unwrap(), "`temperature` is 180");
    select_a_rest(&rig, 93, 20);
    assert_eq!(rig.control("shot", json!({}))["id"], 7);
}

#[test]
fn the_demos_history_tells_its_story() {
    let home = Home::new();
    let mut server = Mcp::start(home.command().args(["serve", "--demo"]));
    let shots = [1, 2, 3, 4, 5, 6, 7].map(|id| server.call("analyze_shot", json!({"shot_id": id})));
    let first_findings = shots.each_ref().map(|shot| &shot["findings"][0]["name"]);
    assert_eq!(json!(first_findings), json!(["gusher", null, null, null, "channeling", null, "time_limit"]));
    let slow = |fact: &str| shots[6]["facts"][fact].as_f64().unwrap();
    assert!((slow("pump_off_s") - 40.0).abs() < 0.5 && (slow("final_weight_g") - 26.0).abs() < 1.0, "{}", shots[6]);
}

#[test]
fn the_demo_compiles_nothing_until_it_is_used() {
    let home = Home::new().with("DEMITASSE_CACHE", "cache");
    let _greeted = Mcp::start(home.command().args(["serve", "--demo"]));
    assert!(!home.path().join("cache").exists());
}

#[test]
fn a_gaggiuino_serves_stale_shots_and_forgets_the_selection() {
    let rig = Rig::gaggiuino(&[]);
    rig.control("last-shot", json!(4));
    assert_eq!(rig.http("GET", "/api/shots/latest", "").1, br#"[{"lastShotId":4}]"#);
    assert_has(rig.http("GET", "/api/shots/5", "").0, " 200 ");
    rig.http("POST", "/api/profile-select/2", "");
    rig.control("restart", json!({}));
    assert_has(String::from_utf8(rig.http("GET", "/api/system/status", "").1).unwrap(), "Flat 9");
}
