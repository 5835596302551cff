//! Which shot `latest` means.

use serde_json::{Value, json};

use super::machines::{serve_at, sync_at};
use super::{column, found, log, machine_with, now, started_at, stored};
use crate::espresso::rig::{Rig, assert_has};
use crate::support::{Home, Mcp};

const NOTES: &str = "manage_shot_notes";
const HOUR_S: u32 = 3600;

fn rate_latest(server: &mut Mcp) -> Value {
    server.call(NOTES, json!({"shot_id": "latest", "rating": 4}))
}

#[test]
fn it_is_the_highest_number_whatever_the_clock_said() {
    let (shot, day) = (log(&Rig::new(), 4), now() - 24 * HOUR_S);
    let a_year_ahead = [day, day + 9000 * HOUR_S, day + 120, day + 180];
    let set_back = [day, day + 60, day + 120, day + 180 - HOUR_S];
    for starts in [a_year_ahead, set_back] {
        let rig = machine_with(&starts.map(|start| started_at(&shot, start)));
        let server = &mut rig.serve();
        assert_eq!(rate_latest(server)["api_id"], "4");
        rig.control("shot", json!({}));
        assert_eq!(rate_latest(server)["api_id"], "5");
        assert_eq!(["2", "3", "4", "5"].map(|id| rig.note(id)["rating"].as_u64()), [None, None, Some(4), Some(4)]);
        assert_eq!(found(server, json!({})), json!(["5", "4", "3", "2", "1"]));
        assert_eq!(rate_latest(&mut rig.serve_while_off())["api_id"], "5");
    }
}

#[test]
fn a_count_that_began_again_over_the_old_shots_is_followed() {
    let (shot, home) = (log(&Rig::new(), 4), Home::new());
    let hours_ago = |hours: [u32; 4]| hours.map(|hours| started_at(&shot, 1_700_000_000 - hours * HOUR_S));
    sync_at(&home, &machine_with(&hours_ago([9, 8, 7, 6])).address);
    let restarted = machine_with(&hours_ago([2, 1, 7, 6]));
    assert_eq!(rate_latest(&mut serve_at(&home, &restarted.address))["api_id"], "2");
}

#[test]
fn an_imported_file_does_not_take_its_rating() {
    let rig = Rig::new();
    std::fs::write(rig.home.path().join("friend.slog"), started_at(&log(&rig, 2), now())).unwrap();
    rig.home.run(&["import", "friend.slog"]).ok();
    let unseen = rig.serve_while_off().fails(NOTES, json!({"shot_id": "latest", "rating": 4}));
    assert_has(unseen, "Nothing was saved");
    rig.home.run(&["sync"]).ok();
    let off = &mut rig.serve_while_off();
    assert_eq!(rate_latest(off)["api_id"], "5");
    assert_eq!(found(off, json!({"min_rating": 1})), json!(["5"]));
    assert_eq!(off.call("list_recent_shots", json!({"limit": 1}))["shots"][0]["id"], "6");
}

/// Arguments that make a tool open a shot.
fn about(tool: &str, shot: &str) -> Value {
    match tool {
        NOTES => json!({"shot_id": shot, "rating": 4}),
        "get_shot_chart" => json!({"shot_ids": [shot]}),
        _ => json!({"shot_id": shot}),
    }
}

#[test]
fn every_reply_says_when_it_was_pulled() {
    let shot = log(&Rig::new(), 4);
    // 2023-11-14 22:13:20 UTC.
    let rig = machine_with(&[started_at(&shot, 1_700_000_000)]).with("TZ", "UTC");
    let server = &mut rig.serve();
    for tool in ["analyze_shot", NOTES, "suggest_next_shot", "get_shot_chart"] {
        let reply = server.call(tool, about(tool, "latest"));
        assert_has(&reply["latest"], "Shot 1, pulled 2023-11-14 22:13, ");
        assert_has(&reply["latest"], " days ago.");
    }
    rig.control("shot", json!({}));
    assert_has(&server.call("compare_shots", json!({}))["latest"], "Shot 2, pulled");
    assert!(server.call("analyze_shot", json!({"shot_id": 1}))["latest"].is_null());
    assert_has(&rate_latest(&mut machine_with(&[started_at(&shot, 42)]).serve())["latest"], "clock was not set");
    assert_eq!(rate_latest(&mut Rig::new().serve())["skipped"], json!(["6: backflush"]));
}

#[test]
fn a_gaggiuinos_stale_shots_are_refused() {
    let rig = Rig::gaggiuino(&[]);
    rig.control("last-shot", json!(4));
    let server = &mut rig.serve();
    for tool in ["analyze_shot", NOTES] {
        assert_has(server.fails(tool, about(tool, "5")), "its last is 4");
    }
    assert_eq!(
        column(server.call("list_recent_shots", json!({}))["shots"].as_array().unwrap(), "id"),
        json!(["4", "2", "1"])
    );
    assert_eq!(stored(&rig.home).len(), 3);
}

#[test]
fn shots_that_have_turned_stale_keep_no_number() {
    let rig = Rig::gaggiuino(&[]);
    rig.home.run(&["sync"]).ok();
    rig.control("last-shot", json!(4));
    assert_eq!(rate_latest(&mut rig.serve())["shot_id"], "4");
    assert_eq!(rig.control("shot", json!({}))["id"], 5);
    let reply = rig.serve().call("analyze_shot", json!({"shot_id": "latest"}));
    assert_eq!((&reply["shot"]["shot_id"], &reply["findings"]), (&json!("000005"), &json!([])));
    assert_eq!(column(&stored(&rig.home), "id"), json!(["5", "L1", "L2", "4", "2", "1"]));
}

#[test]
fn with_no_machine_ever_seen_the_newest_import_can_still_be_read() {
    let home = Home::new();
    std::fs::write(home.path().join("friend.slog"), log(&Rig::new(), 2)).unwrap();
    home.run(&["import", "friend.slog"]).ok();
    assert_eq!(home.serve().call("analyze_shot", json!({"shot_id": "latest"}))["library_id"], "L1");
}
