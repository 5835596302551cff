//! The simulator has the firmware's quirks. Without them the other tests would prove little.

use serde_json::json;

use super::rig::{Rig, assert_has};
use crate::support::eventually;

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
    let short = json!({"id": "short", "type": "pro", "phases": [{"valve": 1, "duration": 7, "pump": 0}]});
    rig.person("profiles:save", json!({"profile": short}));
    rig.person("profiles:select", json!({"id": "short"}));
    assert_eq!([(); 2].map(|()| rig.control("shot", json!({}))["id"].take()), [7, 7]);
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
