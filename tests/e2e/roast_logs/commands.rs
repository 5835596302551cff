//! The two commands, on a log of our own making.

use std::fs;
use std::path::Path;

use serde_json::json;

use super::{analyze, assert_near, convert};
use crate::support::Home;

/// `in.alog`, in Fahrenheit: charge at 60 s, turn at 120 s, 150 °C at 420 s, first crack at 588 s, drop at 720 s.
fn home_with_log() -> Home {
    let celsius = |t: f64| match t {
        ..60.0 => 180.0,
        ..80.0 => 180.0 - 3.5 * (t - 60.0),
        ..120.0 => 110.0 - 0.5 * (t - 80.0),
        ..720.0 => 90.0 + 0.2 * (t - 120.0),
        _ => 210.0 - 1.5 * (t - 720.0),
    };
    let times: Vec<f64> = (0..=760).step_by(2).map(f64::from).collect();
    let beans: Vec<f64> = times.iter().map(|&t| celsius(t) * 1.8 + 32.0).collect();
    let log = format!(
        "{{'mode': 'F', 'title': 'Test batch', 'timeindex': [30, 0, 294, 0, 0, 0, 360, 0], 'timex': {times:?}, 'temp2': {beans:?}}}"
    );
    let home = Home::new();
    fs::write(home.path().join("in.alog"), log).unwrap();
    home
}

#[test]
fn analyze_gives_the_marks_and_what_the_curve_shows() {
    let analysis = analyze(&home_with_log(), Path::new("in.alog"));
    let marked = json!({"charge_s": 60, "turning_point_s": 120, "dry_end_s": null, "first_crack_s": 588, "drop_s": 720, "development_percent": 20});
    let detected = json!({"charge_s": 60, "turning_point_s": 120, "dry_end_s": 420, "first_crack_s": null, "drop_s": 720, "development_percent": null});
    assert_eq!((&analysis["marked"], &analysis["detected"]), (&marked, &detected));
    assert_eq!(analysis["roast"]["drop_c"], 210);
}

#[test]
fn the_report_reads_from_the_charge_and_can_be_drawn() {
    let home = home_with_log();
    let report = home.run(&["roast", "analyze", "in.alog", "--chart", "roast.png"]).ok().stdout;
    let words = report.split_whitespace().collect::<Vec<_>>().join(" ");
    for expected in ["Test batch", "Drop 11:00 11:00 210.0 °C", "Development: 2:12, 20.0 % of the roast."] {
        assert!(words.contains(expected), "{report}");
    }
    let picture = fs::read(home.path().join("roast.png")).unwrap();
    assert!(picture.starts_with(b"\x89PNG") && picture.len() < 60_000);
}

#[test]
fn each_name_gives_its_format_and_keeps_the_marks() {
    let home = home_with_log();
    let formats = [
        ("out.alog", "artisan"),
        ("out.json", "artisan"),
        ("out.tsv", "artisan-csv"),
        ("roast.jsonl", "roastpilot-jsonl"),
        ("OUT.CSV", "roastpilot-csv"),
        ("summary.json", "roastpilot-summary"),
    ];
    for (name, format) in formats {
        convert(&home, Path::new("in.alog"), name);
        let analysis = analyze(&home, Path::new(name));
        assert_eq!(analysis["details"]["format"], format);
        for (key, expected) in [("charge_s", 60), ("first_crack_s", 588), ("drop_s", 720)] {
            assert_near(&analysis["marked"][key], &json!(expected), 0.001, name);
        }
    }
    assert_eq!(analyze(&home, home.path())["details"]["format"], "roastpilot-jsonl");
}

#[test]
fn the_unit_is_kept_unless_another_is_asked_for() {
    let home = home_with_log();
    assert!(convert(&home, Path::new("in.alog"), "f.alog").contains("'temp2': [356.0, "));
    home.run(&["roast", "convert", "in.alog", "c.alog", "--unit", "c"]).ok();
    assert!(fs::read_to_string(home.path().join("c.alog")).unwrap().contains("'temp2': [180.0, "));
}

#[test]
fn convert_never_replaces_its_input_nor_another_file_unasked() {
    let home = home_with_log();
    let before = fs::read(home.path().join("in.alog")).unwrap();
    for output in ["in.alog", "./in.alog", "missing/../in.alog"] {
        assert!(!home.run(&["roast", "convert", "in.alog", output, "--force"]).succeeded, "{output}");
    }
    assert_eq!(fs::read(home.path().join("in.alog")).unwrap(), before);

    fs::write(home.path().join("notes.csv"), "mine").unwrap();
    assert!(home.run(&["roast", "convert", "in.alog", "notes.csv"]).stderr.contains("--force"));
    assert_eq!(fs::read_to_string(home.path().join("notes.csv")).unwrap(), "mine");
}

#[test]
fn a_bad_file_fails_with_its_name_and_the_cause() {
    let home = Home::new();
    let nested = format!("{{'timex': {}", "[".repeat(100_000));
    let cases = [
        ("", "empty"),
        ("shopping list", "not a roast log"),
        ("{'timex': open('x')}", "damaged"),
        (&nested, "levels deep"),
    ];
    for (content, cause) in cases {
        fs::write(home.path().join("bad.alog"), content).unwrap();
        for arguments in [["roast", "analyze", "bad.alog", "--json"], ["roast", "convert", "bad.alog", "out.csv"]] {
            let ran = home.run(&arguments);
            assert!(!ran.succeeded && ran.stdout.is_empty(), "{ran:?}");
            assert!(ran.stderr.contains("bad.alog") && ran.stderr.contains(cause), "{ran:?}");
        }
    }
    assert!(!home.path().join("out.csv").exists());
}

#[test]
fn a_folder_gives_each_log_and_a_session_once() {
    let home = home_with_log();
    fs::create_dir_all(home.path().join("logs/session")).unwrap();
    for name in ["logs/a.ALOG", "logs/session/roast.jsonl", "logs/session/roast.csv", "logs/session/summary.json"] {
        convert(&home, Path::new("in.alog"), name);
    }
    fs::write(home.path().join("logs/notes.txt"), "not a log").unwrap();
    let report = home.run(&["roast", "analyze", "logs"]).ok().stdout;
    assert!(report.matches("Development: 2:12").count() == 2 && report.contains("a.ALOG"), "{report}");

    fs::write(home.path().join("logs/b.csv"), "shopping list").unwrap();
    let ran = home.run(&["roast", "analyze", "logs", "--json"]);
    let Ok([first, bad, session]) = serde_json::from_str::<[serde_json::Value; 3]>(&ran.stdout) else {
        panic!("{ran:?}")
    };
    assert!(!ran.succeeded && bad["error"].as_str().unwrap().contains("not a roast log"));
    assert_eq!((&first["marked"]["drop_s"], &session["marked"]["drop_s"]), (&json!(720), &json!(720)));

    assert!(home.run(&["roast", "analyze", "logs", "--chart", "all.png"]).stderr.contains("draws one roast"));
    assert!(home.run(&["roast", "convert", "logs", "all.alog"]).stderr.contains("name one log"));
}
