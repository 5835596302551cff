//! `demitasse profile check` and `convert`.

use serde_json::{Value, json};

use crate::support::{Home, Ran, corpus, repository};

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
fn a_decent_profile_is_refused_by_name() {
    let ran = profile("check", "advanced_shot {{pump flow flow 2}}\nprofile_title Flow\n", &["--json"]);
    assert!(!ran.succeeded && ran.json()["error"].as_str().unwrap().contains("Decent TCL"), "{ran:?}");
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
