//! A command replaces its own earlier output, and a person's file only with `--force`.

use std::fs;

use crate::support::Home;

const MINE: &str = "<title>Demitasse</title> is what I call my own page";

#[track_caller]
fn assert_keeps_my_file(home: &Home, file: &str, command: &[&str]) {
    fs::write(home.path().join(file), MINE).unwrap();
    let refused = home.run(command);
    assert!(!refused.succeeded && refused.stderr.contains(file) && refused.stderr.contains("--force"), "{refused:?}");
    assert_eq!(fs::read_to_string(home.path().join(file)).unwrap(), MINE);
}

#[track_caller]
fn assert_replaces_only_its_own(home: &Home, file: &str, command: &[&str]) {
    assert_keeps_my_file(home, file, command);
    home.run(&[command, &["--force"]].concat());
    assert_ne!(fs::read(home.path().join(file)).unwrap(), MINE.as_bytes());
    let again = home.run(command);
    assert!(!again.stderr.contains("--force") && !again.stdout.is_empty(), "{again:?}");
}

#[test]
fn the_export_keeps_another_index_page() {
    assert_replaces_only_its_own(&Home::new(), "index.html", &["web", "--export", "."]);
}

#[test]
fn a_chart_keeps_another_picture() {
    let home = Home::new();
    fs::write(home.path().join("in.alog"), "{'mode': 'C', 'timex': [0, 60], 'temp2': [20, 90]}").unwrap();
    assert_replaces_only_its_own(&home, "bag.png", &["roast", "analyze", "in.alog", "--chart", "bag.png"]);

    home.run(&["simulate", "shots", "--count", "1", "--out", "shots"]).ok();
    home.run(&["import", "shots"]).ok();
    let chart = ["call", "get_shot_chart", r#"{"shot_ids": ["L1"]}"#, "--image", "bag.png"];
    assert_replaces_only_its_own(&home, "bag.png", &chart);
}

#[test]
fn a_report_keeps_another_file() {
    let home = Home::new().with("COFFEE_AUDIO_SOURCE", "wav").with("COFFEE_AUDIO_WAV_PATH", "absent.wav");
    assert_replaces_only_its_own(&home, "notes.json", &["mic-check", "--output", "notes.json"]);
    let validate = ["hottop-validate", "--i-understand-this-controls-hardware", "--output", "notes.json"];
    assert_keeps_my_file(&home, "notes.json", &validate);
}
