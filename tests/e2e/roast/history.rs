//! Past roasts, RoastPilot's own among them.

use super::*;
use crate::support::corpus;

#[test]
fn roastpilots_roasts_are_listed_compared_drawn_and_saved() {
    let Some(published) = corpus("roast/roastpilot") else { return };
    let home = Home::new().with("TZ", "UTC");
    let summaries = ["roast-1", "roast-2"].map(|name| {
        let summary: Value = serde_json::from_str(&read(&json!(published.join(name).join("summary.json")))).unwrap();
        let folder = home.path().join("logs/roasts").join(summary["session_id"].as_str().unwrap());
        std::fs::create_dir_all(&folder).unwrap();
        std::fs::copy(published.join(name).join("roast.jsonl"), folder.join("roast.jsonl")).unwrap();
        summary
    });
    let ids = summaries.each_ref().map(|summary| &summary["session_id"]);
    let total_s = summaries.each_ref().map(|summary| summary["total_roast_seconds"].as_f64().unwrap());
    let mut server = home.serve();
    assert_eq!(server.run("list_roasts")["total"], 2);

    let compared = server.call("compare_roasts", json!({"session_ids": ids}));
    let longer_s = compared["roasts"][1]["difference_from_first"]["total_s"].as_f64().unwrap();
    assert!((longer_s - (total_s[1] - total_s[0])).abs() < 0.01, "{compared}");
    let state = server.call("get_roast_state", json!({"session_id": ids[1]}));
    assert_eq!(state["development_percent"], summaries[1]["development_time_percent"]);
    assert_eq!(server.result("get_roast_chart", json!({"session_ids": ids}))["content"][1]["mimeType"], "image/png");

    let mut save = |id: &Value| server.call("save_roast_as_coffee", json!({"name": "Cerrado", "session_id": id}));
    let (first, second, again) = (save(ids[0]), save(ids[1]), save(ids[1]));
    assert_eq!(json!([&first["file"], &again["already_saved"]]), json!([second["file"], true]));
    let coffee = read(&second["path"]);
    for part in ["2026-06-07", "drop 10:39", ids[0].as_str().unwrap(), ids[1].as_str().unwrap()] {
        assert_says(&coffee, part);
    }
}

#[test]
fn a_simulated_roast_is_saved_as_one_and_only_once_it_is_dropped() {
    let home = Home::new();
    let mut server = home.serve();
    server.call("set_recording_metadata", json!({"origin": " Brazil ", "roast_num": 3}));
    server.begin();
    server.run("mark_beans_added");
    assert_says(&server.fails("save_roast_as_coffee", json!({"name": "Trial"})), "has not been dropped");
    server.run("drop_beans");
    let saved = server.call("save_roast_as_coffee", json!({"name": "Trial", "green_g": 250, "roasted_g": 215}));
    for part in ["# Simulated roast — Trial", "Brazil", "weight loss 14.0%"] {
        assert_says(&read(&saved["path"]), part);
    }
}

/// Writes the log of a roast that started on a day of June 2026, and gives its id.
fn stored_roast(home: &Home, day: u32, log_version: u32) -> String {
    let id = format!("{:032x}", day.wrapping_mul(0x9E37_79B9));
    let row = json!({
        "type": "telemetry", "session_id": id, "log_version": log_version, "bean_temp_c": 100,
        "recorded_at_utc": format!("2026-06-{day:02}T10:00:05.000000+00:00"), "monotonic_seconds": 5,
    });
    let folder = home.path().join("logs/roasts").join(&id);
    std::fs::create_dir_all(&folder)
        .and_then(|()| std::fs::write(folder.join("roast.jsonl"), format!("{row}\n")))
        .unwrap();
    id
}

#[test]
fn roasts_are_listed_by_their_start_a_page_at_a_time_whenever_their_files_were_written() {
    let home = Home::new();
    let newest_first = [9, 7, 4, 2, 1].map(|day| stored_roast(&home, day, 1));
    let mut server = home.serve();
    assert_eq!(server.run("get_roast_state")["session_id"], newest_first[0]);
    let first = server.call("list_roasts", json!({"limit": 3}));
    let second = server.call("list_roasts", json!({"limit": 3, "offset": first["next_offset"]}));
    assert_eq!(
        [column(&first["roasts"], "session_id"), column(&second["roasts"], "session_id")].concat(),
        newest_first
    );
    assert_eq!(json!([second["total"], second["next_offset"]]), json!([5, null]));
}

#[test]
fn the_latest_roast_may_be_another_servers() {
    let home = Home::new();
    let mut servers = [home.serve(), home.serve()];
    let ids = servers.each_mut().map(|server| {
        let id = server.begin();
        server.run("drop_beans");
        server.run("stop_cooling");
        id
    });
    assert_eq!(servers[0].run("analyze_roast")["session_id"], ids[1]);
}

#[test]
fn a_log_from_a_newer_demitasse_is_refused_and_hides_no_other() {
    let home = Home::new();
    let (newer, known) = (stored_roast(&home, 2, 2), stored_roast(&home, 1, 1));
    let mut server = home.serve();
    assert_says(&server.fails("export_roast_log", json!({"session_id": newer})), "A newer Demitasse wrote this log");
    let listed = server.run("list_roasts")["roasts"].take();
    assert!(
        listed[0]["error"].is_string() && listed[1]["error"].is_null() && listed[1]["session_id"] == known,
        "{listed}"
    );
    assert_says(&home.run(&["roast", "analyze", &format!("logs/roasts/{newer}")]).stderr, "Upgrade this one");
}
