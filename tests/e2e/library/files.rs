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
fn a_renamed_copy_is_stored_once_whichever_comes_first() {
    let steps: [&[&str]; 3] = [&["import", "copies"], &["sync"], &["call", "list_recent_shots"]];
    for order in [[0, 1, 2], [1, 0, 2], [2, 0, 1]] {
        let rig = Rig::new();
        let folder = rig.home.path().join("copies");
        fs::create_dir(&folder).unwrap();
        fs::write(folder.join("best of 2026.slog"), log(&rig, 4)).unwrap();
        fs::write(folder.join("best of 2026.json"), r#"{"rating": 5}"#).unwrap();
        fs::write(folder.join("cut off 3.slog"), &log(&rig, 2)[..1500]).unwrap();
        order.iter().for_each(|step| drop(rig.home.run(steps[*step]).ok()));
        let shots = stored(&rig.home);
        assert_eq!(column(&shots, "id"), json!(["6", "5", "4", "3", "2", "1"]), "{order:?}");
        assert_eq!(shots[2]["rating"], 5);
    }
}

#[test]
fn a_rating_is_read_as_people_type_it_or_named() {
    let (rig, home) = (Rig::new(), Home::new());
    let typed = json!(["4,5", "4 / 5", "3 Stars", 0, "", "n/a", 9, "4/10"]);
    for (number, rating) in (0..).zip(typed.as_array().unwrap()) {
        fs::write(home.path().join(format!("{number}.slog")), started_at(&log(&rig, 4), 1_700_000_000 - number))
            .unwrap();
        fs::write(home.path().join(format!("{number}.json")), json!({"rating": rating}).to_string()).unwrap();
    }
    let warnings = home.run(&["import", ".", "--json"]).ok().json()["warnings"].take();
    assert_eq!(warnings.as_array().unwrap().len(), 3, "{warnings}");
    assert_has(&warnings[1], "6.slog: its notes give the rating 9");
    let shots = stored(&home);
    assert_eq!(column(&shots, "rating"), json!([4.5, 4, 3, null, null, null, null, null]));
    assert_eq!(column(&shots[4..7], "not_read"), json!([null, {"rating": "n/a"}, {"rating": "9"}]));
    assert_eq!(home.serve().call("search_shots", json!({"min_rating": 5}))["total"], 0);

    rig.write_note("4", json!({"rating": 9, "doseIn": "lots"}));
    let server = &mut rig.serve();
    assert_eq!(
        server.call("analyze_shot", json!({"shot_id": 4}))["brew"]["not_read"],
        json!({"rating": "9", "dose_g": "lots"})
    );
    assert_eq!(server.call("list_recent_shots", json!({"min_rating": 5}))["count"], 0);
}

#[test]
fn an_export_cannot_command_a_terminal_and_a_spreadsheet_knows_its_encoding() {
    let (rig, home) = (Rig::new(), Home::new());
    let text = "Crème\u{1b}[2J\u{9b}31m\r\nbrûlée";
    fs::write(home.path().join("4.slog"), log(&rig, 4)).unwrap();
    fs::write(home.path().join("4.json"), json!({"notes": text}).to_string()).unwrap();
    home.run(&["import", "4.slog", "4.json"]).ok();
    for command in [&["export"][..], &["export", "--json"], &["call", "search_shots"]] {
        let printed = home.run(command).ok().stdout;
        assert!(!printed.contains(['\u{1b}', '\u{9b}', '\r', '\u{feff}']) && printed.contains("Crème"), "{printed:?}");
    }
    assert_eq!(stored(&home)[0]["notes"], text);
    home.run(&["export", "shots.csv"]).ok();
    assert!(fs::read(home.path().join("shots.csv")).unwrap().starts_with(b"\xef\xbb\xbflibrary_id,"));
}

#[test]
fn another_librarys_files_are_not_replaced_unasked() {
    let rig = Rig::new();
    rig.home.run(&["sync"]).ok();
    rig.home.run(&["export", "--raw", "raw"]).ok();
    rig.home.run(&["export", "--raw", "raw"]).ok();
    let file = rig.home.path().join("raw/L2-shot.slog");
    fs::write(&file, "another shot").unwrap();
    assert_has(rig.home.run(&["export", "--raw", "raw"]).stderr, "--force");
    assert_eq!(fs::read(&file).unwrap(), b"another shot");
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
