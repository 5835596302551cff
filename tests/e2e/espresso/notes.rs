//! `manage_shot_notes`.

use std::fs;

use serde_json::{Value, json};

use super::rig::{Rig, assert_has};
use crate::support::eventually;

const TOOL: &str = "manage_shot_notes";

#[test]
fn an_update_merges_under_the_web_pages_key() {
    let rig = Rig::new();
    rig.write_note("4", json!({"notes": "Mine", "grindSetting": "11", "doseIn": "18", "beanType": "Kenya", "tds": 9}));
    let mut server = rig.serve();
    let reply = server.call(TOOL, json!({"shot_id": "000004", "rating": 4}));
    assert_eq!((&reply["rating"]["rating"], &reply["sync_status"]["device_synced"]), (&json!(4), &json!(true)));
    server.call(TOOL, json!({"shot_id": 4, "dose_out": 40.5, "grind_setting": 12}));
    let merged = json!({"id": "4", "rating": 4, "notes": "Mine", "grindSetting": "12", "doseIn": "18",
        "doseOut": "40.5", "ratio": "2.25", "beanType": "Kenya", "tds": 9});
    assert_eq!(server.call(TOOL, json!({"shot_id": "4", "action": "get"}))["notes"], merged);
    assert_eq!((rig.note("4"), rig.note("000004")), (merged, Value::Null));
    let listed = server.call("list_recent_shots", json!({"min_rating": 4}));
    assert_eq!((&listed["shots"][0]["volume"], &listed["shots"][0]["user_rating"]), (&json!(40.5), &json!(4)));
}

#[test]
fn a_note_under_the_padded_key_is_carried_over() {
    let rig = Rig::new();
    rig.write_note("000004", json!({"notes": "From another tool"}));
    rig.serve().call(TOOL, json!({"shot_id": 4, "rating": 3}));
    assert_eq!(rig.note("4")["notes"], "From another tool");
}

#[test]
fn a_persons_text_is_never_lost() {
    let rig = Rig::new();
    rig.write_note("4", json!({"notes": "Mine ☕"}));
    let mut server = rig.serve();
    let mut note = |text: &str| {
        server.call(TOOL, json!({"shot_id": 4, "notes": text, "rating": 3}));
        rig.note("4")["notes"].take()
    };
    assert_eq!(note("Sour"), "Mine ☕\n[Updated by AI]: Sour");
    assert_eq!(note("[Updated by AI]: Sharp"), "Mine ☕\n[Updated by AI]: Sharp");
    let added_to = "Mine ☕\n[Updated by AI]: Sharp, but I liked it";
    rig.write_note("4", json!({"notes": added_to}));
    assert_eq!(note("Bright"), format!("{added_to}\n[Updated by AI]: Bright"));
    assert_eq!(note(""), format!("{added_to}\n[Updated by AI]: Bright"));
}

#[test]
fn what_is_invalid_is_written_nowhere() {
    let rig = Rig::new();
    let mut server = rig.serve();
    for (key, value) in
        [("rating", json!(9)), ("dose_in", json!(0)), ("notes", json!("x".repeat(2000))), ("other", json!(1))]
    {
        assert_has(server.fails(TOOL, json!({"shot_id": 4, key: value})), "[invalid_input]");
    }
    assert_has(server.fails(TOOL, json!({"shot_id": 99, "rating": 3})), "[shot_not_found]");
    assert!(rig.sent("history:notes:save").is_empty());
    assert!(server.call(TOOL, json!({"shot_id": 4, "action": "get"}))["notes"].is_null());
    assert!(server.call("analyze_shot", json!({"shot_id": 4}))["rating"].is_null());
}

#[test]
fn a_note_made_while_the_machine_is_off_arrives_after_a_restart() {
    let rig = Rig::new();
    let mut server = rig.serve_while_off();
    let reply = server.call(TOOL, json!({"shot_id": 4, "rating": 2, "notes": "Thin"}));
    assert_has(&reply["message"], "waiting");
    server.call(TOOL, json!({"shot_id": 4, "rating": 3}));
    server.call(TOOL, json!({"shot_id": 99, "rating": 3}));
    let kept = server.call(TOOL, json!({"shot_id": 4, "action": "get"}));
    assert_eq!(
        (&kept["source"], &kept["notes"]["rating"], &kept["waiting"]),
        (&json!("local"), &json!(3), &json!(true))
    );
    drop(server);

    let mut server = rig.serve();
    eventually("it arrives unasked", || (rig.note("4")["rating"] == 3).then_some(()));
    assert_eq!(rig.note("4")["notes"], "[Updated by AI]: Thin");
    let mut stray =
        || server.call(TOOL, json!({"shot_id": 99, "action": "get"}))["not_sent"][0].as_str().map(String::from);
    assert_has(eventually("the note on no shot is given up", &mut stray), "no such shot");
    assert_eq!(rig.note("99"), Value::Null);
}

#[test]
fn a_waiting_note_does_not_overwrite_a_newer_edit_on_the_machine() {
    let rig = Rig::new();
    rig.serve().call(TOOL, json!({"shot_id": 4, "rating": 1, "grind_setting": "10"}));
    let mut server = rig.serve_while_off();
    for (shot, edit) in
        [("4", json!({"rating": 5, "grindSetting": "10", "notes": "Lovely"})), ("3", json!({"rating": 5}))]
    {
        server.call(TOOL, json!({"shot_id": shot, "rating": 2, "grind_setting": "12", "notes": "Thin"}));
        rig.write_note(shot, edit);
    }
    drop(server);
    let mut server = rig.serve();
    for (shot, text) in [("4", "Lovely\n[Updated by AI]: Thin"), ("3", "[Updated by AI]: Thin")] {
        let reply = server.call(TOOL, json!({"shot_id": shot, "action": "get"}));
        assert_eq!(rig.note(shot), json!({"id": shot, "rating": 5, "grindSetting": "12", "notes": text}));
        assert_has(&reply["not_sent"], "rating 2");
    }
}

#[test]
fn a_save_that_is_unconfirmed_or_did_not_stick_is_made_again_once() {
    for kind in ["cut", "forget"] {
        let rig = Rig::new();
        rig.control("trouble", json!({"kinds": [kind], "on": "notes:save", "times": 1}));
        let reply = rig.home.run(&["call", TOOL, r#"{"shot_id": 4, "notes": "Thin"}"#]).ok().json();
        assert_eq!(reply["sync_status"]["waiting"], true);
        eventually("another command has sent it", || {
            let reply = rig.home.run(&["call", "analyze_shot", r#"{"shot_id": 4}"#]).ok().json();
            reply["rating"]["waiting"].is_null().then_some(())
        });
        assert_eq!(rig.note("4")["notes"], "[Updated by AI]: Thin");
    }
}

#[test]
fn updates_from_two_processes_both_land() {
    let rig = Rig::with_options(&["--delay-ms", "10"]);
    let (mut one, mut other) = (rig.serve(), rig.serve());
    let first = one.send_call(TOOL, json!({"shot_id": 4, "rating": 4}));
    other.call(TOOL, json!({"shot_id": 4, "balance_taste": "Sour"}));
    one.receive(first);
    assert_eq!(rig.note("4"), json!({"id": "4", "rating": 4, "balanceTaste": "sour"}));
}

#[test]
fn a_new_shot_with_an_old_number_inherits_nothing() {
    let rig = Rig::new();
    rig.serve().call(TOOL, json!({"shot_id": 1, "rating": 1}));
    rig.serve_while_off().call(TOOL, json!({"shot_id": 1, "notes": "Watery"}));
    rig.control("reset", json!({}));
    assert_eq!(rig.control("shot", json!({}))["id"], 1);
    let mut server = rig.serve();
    assert!(server.call("analyze_shot", json!({"shot_id": 1}))["rating"].is_null());
    server.call(TOOL, json!({"shot_id": "latest", "dose_in": 18}));
    assert_eq!(rig.note("1"), json!({"id": "1", "doseIn": "18"}));
}

#[test]
fn latest_is_not_guessed_while_the_machine_is_off() {
    let rig = Rig::new();
    assert_has(rig.serve_while_off().fails(TOOL, json!({"shot_id": "latest", "rating": 4})), "shot's number");
}

#[test]
fn a_note_can_stay_on_this_computer() {
    let rig = Rig::new();
    let mut server = rig.serve();
    server.call(TOOL, json!({"shot_id": 4, "rating": 5, "sync_to_device": false}));
    assert_eq!(server.call("analyze_shot", json!({"shot_id": 4}))["rating"]["rating"], 5);
    assert_eq!(rig.note("4"), Value::Null);
}

#[test]
fn gaggimate_mcps_ratings_are_shown_and_never_written() {
    let rig = Rig::new().with("GAGGIMATE_STORAGE_PATH", ".");
    let file = rig.home.path().join("ratings.json");
    let entry = json!({"shot_id": "000003", "rating": 4, "notes": "[Updated by AI]: Plum", "timestamp": "2026-12-21T08:15:30.123456"});
    fs::write(&file, format!("\u{feff}{:#}", json!({"000003": entry}))).unwrap();
    let mut server = rig.serve();
    assert_eq!(server.call("analyze_shot", json!({"shot_id": 3}))["rating"], entry);
    assert_eq!(server.call("list_recent_shots", json!({"min_rating": 1}))["shots"][0]["user_notes"], entry["notes"]);
    assert_eq!(server.call(TOOL, json!({"shot_id": 3, "rating": 5}))["rating"]["notes"], entry["notes"]);

    let damaged = r#"{"000003": {"rat"#;
    fs::write(&file, damaged).unwrap();
    assert_has(&rig.serve().call(TOOL, json!({"shot_id": 2, "rating": 3}))["warnings"], "ratings.json is damaged");
    assert_eq!(fs::read_to_string(&file).unwrap(), damaged);
}

#[test]
fn a_waiting_value_fills_a_field_that_the_machine_has_lost() {
    let rig = Rig::new();
    rig.write_note("4", json!({"rating": 2, "grindSetting": "12"}));
    rig.home.run(&["sync"]).ok();
    rig.write_note("4", json!({"grindSetting": ""}));
    rig.serve_while_off().call("manage_shot_notes", json!({"shot_id": 4, "rating": 5, "grind_setting": "11"}));
    rig.serve().call("manage_shot_notes", json!({"shot_id": 4, "action": "get"}));
    let note = rig.note("4");
    assert_eq!((&note["rating"], &note["grindSetting"]), (&json!(5), &json!("")), "a cleared field is an edit");
}

#[test]
fn no_advice_rests_on_an_inherited_rating_that_is_older_than_its_shot() {
    let rig = Rig::new().with("GAGGIMATE_STORAGE_PATH", ".");
    let entry = |timestamp: &str| json!({"rating": 5, "timestamp": timestamp});
    let ratings = json!({"000003": entry("2020-01-01T08:00:00"), "000004": entry("2099-01-01T08:00:00")});
    fs::write(rig.home.path().join("ratings.json"), ratings.to_string()).unwrap();
    let mut server = rig.serve();
    let warnings = [3, 4].map(|id| server.call("analyze_shot", json!({"shot_id": id}))["warnings"].take());
    assert!(warnings[0].to_string().contains("older than this shot") && warnings[1].is_null(), "{warnings:?}");
    let ratings = [3, 4].map(|id| server.call(TOOL, json!({"shot_id": id, "dose_in": 18}))["brew"]["rating"].take());
    assert_eq!(ratings, [json!(null), json!(5)]);
}

#[test]
fn a_blank_choice_counts_as_none() {
    let rig = Rig::new();
    let mut server = rig.serve();
    server.call(TOOL, json!({"shot_id": 4, "action": "", "rating": 3, "balance_taste": " "}));
    assert_eq!(rig.note("4"), json!({"id": "4", "rating": 3}));
    for (asked, given) in [("", "summary"), ("time_series", "detailed")] {
        assert_eq!(server.call("analyze_shot", json!({"shot_id": 4, "detail": asked}))["shot"]["detail_level"], given);
    }
}
