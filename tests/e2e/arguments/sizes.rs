//! No reply passes 50 KB: it pages, and says how to go on.

use std::fs;

use serde_json::{Value, json};

use super::kitchen;
use crate::espresso::rig::{CLEAN_SHOT, assert_has};
use crate::support::Mcp;

#[track_caller]
fn call_within_limit(server: &mut Mcp, tool: &str, arguments: Value) -> Value {
    let reply = server.call(tool, arguments);
    assert!(reply.to_string().len() <= 50_000, "{tool}: {}", reply.to_string().len());
    reply
}

/// What each page holds under `key`. There must be more than one.
#[track_caller]
fn pages(server: &mut Mcp, tool: &str, mut arguments: Value, key: &str) -> Vec<Value> {
    let mut pages = Vec::new();
    loop {
        let mut reply = call_within_limit(server, tool, arguments.clone());
        assert_eq!(reply.get("shortened"), None);
        pages.push(reply[key].take());
        let Some(offset) = reply.get("next_offset") else { break };
        assert_has(&reply["more"], &format!("offset {offset}"));
        arguments["offset"] = offset.clone();
    }
    assert!(pages.len() > 1, "{tool}");
    pages
}

fn ids(pages: &[Value]) -> Vec<&Value> {
    pages.iter().flat_map(|page| page.as_array().unwrap()).map(|item| &item["id"]).collect()
}

#[test]
fn many_shots_come_in_pages() {
    let (rig, mut server) = kitchen();
    rig.home.run(&["simulate", "shots", "--out", "shots", "--count", "240"]).ok();
    rig.home.run(&["import", "shots"]).ok();
    let pages = pages(&mut server, "search_shots", json!({"limit": 500, "offline": true}), "shots");
    let different: std::collections::HashSet<_> = ids(&pages).into_iter().collect();
    assert_eq!((ids(&pages).len(), different.len()), (240, 240));
}

#[test]
fn long_notes_make_the_machines_list_come_in_pages() {
    let (rig, mut server) = kitchen();
    let all = server.call("list_recent_shots", json!({}))["shots"].take();
    let note =
        |id: &Value| (format!("{:0>6}", id.as_str().unwrap()), json!({"rating": 3, "notes": "x".repeat(20_000)}));
    let ratings: Value = all.as_array().unwrap().iter().map(|shot| note(&shot["id"])).collect();
    fs::create_dir(rig.home.path().join("old")).unwrap();
    fs::write(rig.home.path().join("old/ratings.json"), ratings.to_string()).unwrap();
    let rig = rig.with("GAGGIMATE_STORAGE_PATH", "old");
    assert_eq!(ids(&pages(&mut rig.serve(), "list_recent_shots", json!({}), "shots")), ids(&[all]));
}

#[test]
fn many_profiles_come_in_pages() {
    let (rig, mut server) = kitchen();
    let mut profile = rig.profiles().remove(0);
    profile["description"] = "Long. ".repeat(250).into();
    for number in 0..60 {
        profile["id"] = format!("copy{number}").into();
        rig.person("profiles:save", json!({"profile": profile}));
    }
    let pages = pages(&mut server, "manage_profile", json!({"action": "list"}), "profiles");
    assert_eq!(ids(&pages), ids(&[rig.profiles().into()]));
}

#[test]
fn long_files_and_a_long_shelf_come_in_pages() {
    let (rig, mut server) = kitchen();
    let text: String = (0..6_000).map(|line| format!("Line {line}, \"quoted\"\n")).collect();
    for (file, tool, arguments) in [
        ("coffees/long.md", "manage_coffee", json!({"action": "read", "coffee_name": "long"})),
        ("user/user-setup.md", "manage_user_setup", json!({})),
        ("knowledge/LONG.md", "read_knowledge", json!({"action": "read", "filename": "LONG"})),
    ] {
        let file = rig.home.path().join(file);
        fs::create_dir_all(file.parent().unwrap()).and_then(|()| fs::write(file, &text)).unwrap();
        let parts = pages(&mut server, tool, arguments, "content");
        assert!(String::from_iter(parts.iter().map(|part| part.as_str().unwrap())) == text, "{tool}");
    }
    for number in 0..600 {
        fs::write(rig.home.path().join(format!("coffees/{}-{number}.md", "a".repeat(100))), "").unwrap();
    }
    assert_eq!(ids(&pages(&mut server, "manage_coffee", json!({"action": "list"}), "coffees")).len(), 602);
}

#[test]
fn what_cannot_be_paged_is_shortened_unless_every_sample_was_asked_for() {
    let (rig, mut server) = kitchen();
    rig.write_note(&CLEAN_SHOT.to_string(), json!({"notes": "Plum. ".repeat(10_000)}));
    for (tool, arguments) in [
        ("analyze_shot", json!({"shot_id": CLEAN_SHOT})),
        ("manage_shot_notes", json!({"action": "get", "shot_id": CLEAN_SHOT})),
        ("compare_shots", json!({"shot_ids": [CLEAN_SHOT, 5]})),
    ] {
        assert_has(&call_within_limit(&mut server, tool, arguments)["shortened"], "over 50 KB");
    }
    let whole = server.call("analyze_shot", json!({"shot_id": CLEAN_SHOT, "detail": "detailed"}));
    assert!(whole.to_string().len() > 60_000 && whole.get("shortened").is_none());
}
