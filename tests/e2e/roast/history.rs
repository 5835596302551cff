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
