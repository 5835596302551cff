//! `import` and `export`.

use std::fs;

use serde_json::json;

use super::{column, log, started_at, stored};
use crate::espresso::rig::{Rig, assert_has};
use crate::support::{Home, corpus};

#[test]
fn a_folder_is_imported_once_with_its_notes_and_a_bad_file_blocks_nothing() {
    let rig = Rig::new();
    let folder = rig.home.path().join("h");
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join("000004.slog"), log(&rig, 4)).unwrap();
    fs::write(folder.join("4.json"), "\u{feff}{\"rating\": 5, \"doseIn\": \"18 g\"}").unwrap();
    fs::write(folder.join("best.slog"), log(&rig, 2)).unwrap();
    fs::write(folder.join("000009.slog"), "<html>").unwrap();
    let ran = rig.home.run(&["import", "h", "--json"]);
    assert_eq!((ran.succeeded, &ran.json()["new"]), (false, &json!(2)));
    assert_has(&ran.json()["failed"][0]["file"], "000009.slog");
    assert_eq!(rig.home.run(&["import", "h", "--json"]).json()["known"], 2);
    assert_eq!(rig.home.run(&["sync", "--json"]).ok().json()["new"], 4);
    let shots = stored(&rig.home);
    assert_eq!(column(&shots, "id"), json!(["6", "5", "4", "3", "2", "1"]));
    assert_eq!((&shots[2]["rating"], &shots[2]["dose_g"]), (&json!(5), &json!(18)));
}

#[test]
fn shots_from_an_unset_clock_have_no_date_and_go_by_number() {
    let (rig, home) = (Rig::new(), Home::new());
    fs::write(home.path().join("8.slog"), started_at(&log(&rig, 2), 0)).unwrap();
    fs::write(home.path().join("7.slog"), started_at(&log(&rig, 3), 42)).unwrap();
    home.run(&["import", "8.slog", "7.slog"]).ok();
    let shots = stored(&home);
    assert_eq!((column(&shots, "id"), column(&shots, "timestamp")), (json!(["L1", "L2"]), json!([null, null])));
}

#[test]
fn text_in_a_csv_stays_text() {
    let rig = Rig::new();
    rig.write_note("4", json!({"notes": "=HYPERLINK(\"x\"),\nplum ☕", "grindSetting": "-2", "beanType": "@home"}));
    rig.home.run(&["sync"]).ok();
    std::fs::write(rig.home.path().join("shots.csv"), "mine").unwrap();
    assert!(rig.home.run(&["export", "shots.csv"]).stderr.contains("shots.csv exists"));
    rig.home.run(&["export", "shots.csv", "--force"]).ok();
    let mut table = csv::Reader::from_path(rig.home.path().join("shots.csv")).unwrap();
    let rows: Vec<std::collections::HashMap<String, String>> = table.deserialize().map(Result::unwrap).collect();
    let cells = ["notes", "grind", "coffee", "simulated"].map(|name| rows[2][name].as_str());
    assert_eq!(cells, ["'=HYPERLINK(\"x\"),\nplum ☕", "'-2", "'@home", "true"]);
    assert_eq!((rows.len(), rows[1]["findings"].as_str()), (6, "channeling"));
    assert_eq!(stored(&Home::new()).len(), 0);
}

#[test]
fn real_shots_of_every_format_survive_a_round_trip() {
    let Some(folder) = corpus("espresso") else { return };
    let (home, other) = (Home::new(), Home::new());
    let new = home.run(&["import", folder.to_str().unwrap(), "--json"]).json()["new"].take();
    let shots = stored(&home);
    assert!(shots.len() > 80 && new == shots.len(), "{new} of {}", shots.len());
    assert!(shots.iter().filter(|shot| shot["ratio"].is_number() && shot["grind"].is_string()).count() >= 10);
    home.run(&["export", "--raw", other.path().join("raw").to_str().unwrap()]).ok();
    assert_eq!(other.run(&["import", "raw", "--json"]).ok().json()["new"], new);
}
