//! `demitasse profile check` and `convert`.

use serde_json::{Value, json};

use crate::support::{Home, Ran, corpus, repository};

/// It asks for 14 ml/s, where a vibration pump gives under 11.
pub const DECENT: &str = "advanced_shot {{name Pour pump flow flow 14 transition fast seconds 20 temperature 91}}
profile_title Torrent
settings_profile_type settings_2c
final_desired_shot_weight_advanced 200
final_desired_shot_volume_advanced 60
";

/// Fills to 3 bar, blooms until 4 bar or less, and allows 12 s at 1.5 ml/s towards 45 g.
pub fn hurried_bloom() -> Value {
    let phase = |name, seconds, flow, (kind, operator, value)| {
        json!({"name": name, "phase": "brew", "valve": 1, "duration": seconds,
            "pump": {"target": "flow", "flow": flow, "pressure": 9},
            "targets": [{"type": kind, "operator": operator, "value": value}]})
    };
    json!({"label": "Bloom", "type": "pro", "temperature": 93, "phases": [
        phase("Fill", 15, 4.0, ("pressure", "gte", 3)),
        phase("Bloom", 20, 0.0, ("pressure", "lte", 4)),
        phase("Pour", 12, 1.5, ("volumetric", "gte", 45)),
    ]})
}

fn classic() -> Value {
    serde_json::from_slice(&std::fs::read(repository().join("knowledge/templates/classic-9-bar.json")).unwrap())
        .unwrap()
}

fn profile(command: &str, contents: &str, flags: &[&str]) -> Ran {
    let home = Home::new();
    std::fs::write(home.path().join("profile.json"), contents).unwrap();
    home.run(&[&["profile", command, "profile.json"], flags].concat())
}

#[test]
fn a_sound_profile_is_explained() {
    let report = profile("check", &format!("\u{feff}{:#}\r\n", classic()), &[]).ok().stdout;
    assert!(report.starts_with("Classic 9 Bar: valid\n") && report.contains("Phase 3 \"Extract\": 9 bar"), "{report}");
    assert!(!report.contains("warning"), "{report}");
}

#[test]
fn a_warning_does_not_fail_the_check() {
    let report = profile("check", &classic().to_string(), &["--no-scale", "--json"]).ok().json();
    assert_eq!(report["profiles"][0]["warnings"][0]["name"], "weight_without_scale");
}

#[test]
fn one_bad_profile_fails_an_export_and_its_field_is_named() {
    let mut bad = classic();
    bad["phases"][1]["pump"]["pressure"] = json!(25);
    let ran = profile("check", &json!([classic(), bad]).to_string(), &["--json"]);
    let report = ran.json();
    assert!(!ran.succeeded);
    assert_eq!([&report["valid"], &report["profiles"][0]["valid"]], [false, true]);
    assert_eq!(report["profiles"][1]["errors"][0]["field"], "phases[1].pump.pressure");
}

#[test]
fn the_dry_run_is_printed_and_drawn() {
    let home = Home::new();
    std::fs::write(home.path().join("bloom.json"), hurried_bloom().to_string()).unwrap();
    let report = home.run(&["profile", "check", "bloom.json", "--chart", "bloom.png"]).ok().stdout;
    assert!(report.contains("Dry run on a typical puck: ") && report.contains("\"Bloom\": under 1 s"), "{report}");
    assert!(std::fs::read(home.path().join("bloom.png")).unwrap().starts_with(b"\x89PNG"));
    let checked = home.run(&["profile", "check", "bloom.json", "--json"]).ok().json()["profiles"][0].take();
    let names = Value::from_iter(checked["warnings"].as_array().unwrap().iter().map(|warning| warning["name"].clone()));
    assert_eq!(names, json!(["trapped_pressure", "skipped_bloom", "weight_not_reached"]));
    assert!(
        checked["dry_run"]["yield_g"][1].as_u64().unwrap() <= 20,
        "12 s at 1.5 ml/s, and the fill's drips: {checked}"
    );
}

#[test]
fn a_profile_that_makes_no_espresso_has_no_dry_run() {
    let mut cleaning = classic();
    cleaning["utility"] = true.into();
    for text in [cleaning.to_string(), format!("{DECENT}beverage_type pourover\n")] {
        assert!(profile("check", &text, &["--json"]).ok().json()["profiles"][0]["dry_run"].is_null());
        assert!(profile("check", &text, &["--chart", "none.png"]).stderr.contains("one valid espresso profile"));
    }
}

#[test]
fn a_decent_profile_is_run_on_this_pump_and_converted_for_this_machine() {
    let checked = profile("check", DECENT, &["--json"]).ok().json()["profiles"][0].take();
    assert!(checked["machine"] == "decent" && checked["warnings"].to_string().contains("pump_too_weak"), "{checked}");

    let home = Home::new().with("DEMITASSE_MACHINE", "gaggiuino").with("GAGGIUINO_HOST", "127.0.0.1:0");
    std::fs::write(home.path().join("torrent.tcl"), DECENT).unwrap();
    let ran = home.run(&["profile", "convert", "torrent.tcl"]).ok();
    assert_eq!(ran.json()["globalStopConditions"]["weight"], 200);
    assert!(ran.stderr.contains("Converting to \"gaggiuino\"") && ran.stderr.contains("60 ml"), "{ran:?}");
    let ran = home.run(&["profile", "convert", "torrent.tcl", "--to", "gaggimate"]).ok();
    assert!(ran.json()["label"] == "Torrent" && !ran.stderr.contains("Converting"), "{ran:?}");
}

#[test]
fn a_conversion_prints_a_valid_profile_and_its_losses_apart() {
    let ran = profile("convert", &classic().to_string(), &[]).ok();
    assert_eq!(ran.json()["phases"][2]["stopConditions"], json!({ "time": 40000, "weight": 36 }));
    assert!(ran.stderr.contains("not carried over at description"), "{ran:?}");
    assert_eq!(profile("check", &ran.stdout, &["--json"]).ok().json()["profiles"][0]["machine"], "gaggiuino");
}

#[test]
fn every_real_profile_passes() {
    let Some(espresso) = corpus("espresso") else { return };
    let folders = ["gaggimate-profiles", "gaggiuino/profiles"].map(|folder| espresso.join(folder).read_dir().unwrap());
    let texts: Vec<_> =
        folders.into_iter().flatten().map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    let report = profile("check", &format!("[{}]", texts.join(",")), &["--json"]).ok().json();
    assert_eq!(report["profiles"].as_array().unwrap().len(), texts.len());
}
