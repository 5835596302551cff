//! The component as its callers see it. Expected values come from the firmwares' documented behaviour.

use std::path::Path;

use demitasse_sdk::contract::figures::Figure;
use demitasse_sdk::contract::profiles::Firmware::{self, Gaggimate, Gaggiuino};
use demitasse_sdk::contract::profiles::{Control, Curve, Level, Origin, Pump, Quantity, Ramp};
use profile_validator::{CheckedProfile, Guest, Problem, ProfileError, ProfileValidator};
use proptest::prelude::*;
use serde_json::{Value, json};

fn gaggimate() -> Value {
    json!({ "label": "Test", "type": "pro", "temperature": 93, "phases": [
        { "name": "Fill", "phase": "preinfusion", "valve": 1, "duration": 8,
          "pump": { "target": "flow", "pressure": 4, "flow": 6 }, "targets": [{ "type": "pressure", "value": 3 }] },
        { "name": "Brew", "phase": "brew", "valve": 1, "duration": 30,
          "transition": { "type": "linear", "duration": 3, "adaptive": true },
          "pump": { "target": "flow", "pressure": 9, "flow": 2 },
          "targets": [{ "type": "volumetric", "operator": "gte", "value": 36 }] },
    ] })
}

fn timed_fill() -> Value {
    with(gaggimate(), "phases[0].targets", json!([]))
}

fn gaggiuino() -> Value {
    json!({ "name": "Test", "waterTemperature": 92, "globalStopConditions": { "weight": 40 }, "recipe": { "coffeeIn": 18 }, "phases": [
        { "type": "PRESSURE", "target": { "end": 9, "curve": "INSTANT" }, "stopConditions": { "time": 4000 } },
        { "type": "PRESSURE", "target": { "start": 9, "end": 6, "curve": "EASE_OUT", "time": 20000 }, "restriction": 3,
          "stopConditions": { "time": 30000 } },
    ] })
}

/// The profile with the value at a path such as `phases[1].pump.flow` replaced.
fn with(mut profile: Value, path: &str, value: Value) -> Value {
    let keys = path.split(['.', '[', ']']).filter(|key| !key.is_empty());
    *keys.fold(&mut profile, |json, key| match key.parse::<usize>() {
        Ok(index) => &mut json[index],
        Err(_) => &mut json[key],
    }) = value;
    profile
}

fn check_text(text: &str) -> Result<Vec<CheckedProfile>, ProfileError> {
    ProfileValidator::check(text.into(), Vec::new())
}

fn check(profile: &Value) -> CheckedProfile {
    check_text(&profile.to_string()).unwrap().remove(0)
}

fn fields(problems: &[Problem]) -> Vec<&str> {
    problems.iter().map(|problem| &*problem.field).collect()
}

fn differences(before: &Value, after: &Value) -> Vec<String> {
    let differences = ProfileValidator::compare(before.to_string(), after.to_string()).unwrap();
    differences.into_iter().map(|difference| difference.message).collect()
}

fn convert(profile: &Value, format: Firmware) -> Result<(Value, Vec<Problem>), ProfileError> {
    let conversion = ProfileValidator::convert(profile.to_string(), format)?;
    Ok((serde_json::from_str(&conversion.document).unwrap(), conversion.losses))
}

fn files(folder: &str) -> Vec<(String, String)> {
    let Ok(entries) = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(folder).read_dir() else {
        eprintln!("skipped: {folder} is absent");
        return Vec::new();
    };
    let paths =
        entries.map(|entry| entry.unwrap().path()).filter(|path| path.extension().is_some_and(|end| end == "json"));
    paths.map(|path| (path.display().to_string(), std::fs::read_to_string(path).unwrap())).collect()
}

#[test]
fn a_saved_version_is_checked_as_the_profile_in_it() {
    for profile in [gaggimate(), gaggiuino()] {
        let checked = check(&json!({"version": 2, "timestamp": "2026-03-04T10:00:00", "profile": profile}));
        assert_eq!((&*checked.name, fields(&checked.errors)), ("Test", vec![]));
        assert_eq!(checked.document, profile.to_string());
    }
}

#[test]
fn an_error_names_its_field_and_no_other() {
    let cases = [
        (gaggimate(), "temperature", vec![json!(180), json!(0), json!(20), json!("93"), json!(null)]),
        (gaggimate(), "label", vec![json!(" "), json!(7)]),
        (gaggimate(), "id", vec![json!("../settings")]),
        (gaggimate(), "type", vec![json!("advanced")]),
        (gaggimate(), "phases", vec![json!([]), json!({})]),
        (gaggimate(), "phases[1]", vec![json!("brew")]),
        (gaggimate(), "phases[1].temperature", vec![json!(2), json!(101), json!(-1)]),
        (gaggimate(), "phases[1].duration", vec![json!(0), json!(301)]),
        (gaggimate(), "phases[1].valve", vec![json!(2)]),
        (gaggimate(), "phases[1].pump", vec![json!(101), json!(null), json!("100")]),
        (gaggimate(), "phases[1].pump.target", vec![json!(null), json!("Pressure")]),
        (gaggimate(), "phases[1].pump.pressure", vec![json!(25), json!(-0.5)]),
        (gaggimate(), "phases[1].pump.flow", vec![json!(16), json!(null)]),
        (gaggimate(), "phases[1].transition.type", vec![json!("smooth")]),
        (gaggimate(), "phases[1].targets[0].operator", vec![json!(">=")]),
        (gaggiuino(), "waterTemperature", vec![json!(910), json!(9)]),
        (gaggiuino(), "phases[1].target.end", vec![json!(13), json!(null), json!(-1)]),
        (gaggiuino(), "phases[1].restriction", vec![json!("3")]),
        (gaggiuino(), "phases[1].type", vec![json!("pressure")]),
    ];
    for (profile, field, values) in cases {
        for value in values {
            assert_eq!(fields(&check(&with(profile.clone(), field, value.clone())).errors), [field], "{value}");
        }
    }
    let null_target = check(&with(gaggimate(), "phases[1].pump.target", json!(null)));
    assert_eq!(null_target.errors[0].message, "Phase 2 \"Brew\": `target` is null. Give one of pressure, flow.");
}

#[test]
fn what_is_unwise_is_a_warning() {
    let standard = with(gaggimate(), "type", json!("standard"));
    let no_shot_stop = with(gaggiuino(), "globalStopConditions", json!({}));
    let early_weight = with(gaggimate(), "phases[0].targets", json!([{ "type": "volumetric", "value": 40 }]));
    let cases = [
        (standard, "phases[1].pump", json!(0), "never_ends"),
        (gaggimate(), "phases[0].pump", json!(100.0), "fractional_pump_power"),
        (gaggimate(), "phases[1].targets[0].type", json!("weight"), "dropped_target"),
        (gaggimate(), "phases[1].targets[0].type", json!("ratio"), "ratio_without_dose"),
        (gaggimate(), "phases[1].targets[0].operator", json!("lte"), "ends_at_once"),
        (gaggimate(), "phases[0].targets[0].value", json!(5), "unreachable_stop"),
        (gaggimate(), "phases[0].pump.flow", json!(-1), "nothing_to_hold"),
        (gaggimate(), "phases[0].valve", json!(0), "valve_closed"),
        (gaggimate(), "label", json!("Opens on its stop"), "trapped_pressure"),
        (gaggimate(), "phases[1].targets[0].value", json!(0), "zero_weight_stop"),
        (gaggimate(), "phases[1].pump.pressure", json!(0), "no_pressure_limit"),
        (gaggimate(), "phases[1].transition.duration", json!(31), "ramp_cut_short"),
        (gaggimate(), "phases[1].target", json!([]), "unknown_field"),
        (early_weight.clone(), "phases[1].targets", json!([]), "pumps_after_weight"),
        (early_weight, "label", json!("Out of order"), "weight_already_reached"),
        (
            with(gaggimate(), "phases[0].temperature", json!(90)),
            "phases[1].temperature",
            json!(90),
            "temperature_unused",
        ),
        (no_shot_stop, "phases[1].stopConditions", json!({ "pressureAbove": 10 }), "never_ends"),
        (gaggiuino(), "phases[1].stopConditions", json!({}), "no_time_limit"),
        (gaggiuino(), "phases[0].stopConditions.time", json!(4), "time_in_seconds"),
    ];
    for (profile, field, value, name) in cases {
        let checked = check(&with(profile, field, value));
        assert!(
            checked.errors.is_empty() && checked.warnings.iter().any(|warning| warning.name == name),
            "{name}: {checked:?}"
        );
    }
    let held = with(timed_fill(), "phases[1].pump.flow", json!(-1));
    let standard = with(timed_fill(), "type", json!("standard"));
    for sound in [timed_fill(), gaggiuino(), held, with(standard, "phases[1].duration", json!(10))] {
        let checked = check(&sound);
        assert!(checked.errors.is_empty() && checked.warnings.is_empty(), "{checked:?}");
    }
}

#[test]
fn the_setup_is_held_against_the_profile() {
    let on = |figure| ProfileValidator::check(timed_fill().to_string().into(), vec![figure]).unwrap().remove(0);
    assert_eq!(fields(&on(Figure::new("scale_connected", false)).warnings), ["phases[1].targets[0].value"]);
    assert_eq!(on(Figure::new("pressure_sensor", false)).warnings[0].name, "needs_pressure_sensor");
    assert_eq!(on(Figure::new("machine", "gaggiuino")).errors[0].name, "wrong_machine");
}

#[test]
fn a_hold_that_is_not_adaptive_is_told_by_its_real_value() {
    let held = with(timed_fill(), "phases[1].pump", json!({ "target": "pressure", "pressure": -1, "flow": 0 }));
    assert!(check(&held).explanation[2].contains("the pressure measured at its start"));
    let checked = check(&with(held, "phases[1].transition.adaptive", json!(false)));
    assert!(checked.explanation[2].contains("4 bar (as set for the phase before)"), "the fill's limit: {checked:?}");
    assert_eq!(checked.warnings[0].name, "holds_setting");
}

#[test]
fn the_typed_profile_keeps_holds_origins_and_ramps_without_a_length() {
    let held = with(gaggimate(), "phases[1].pump.pressure", json!(-1));
    let checked = check(&with(held, "phases[1].transition", json!({ "type": "ease-in", "target": "volumetric" })));
    assert!(checked.makes_espresso && checked.explanation[2].contains("reached at 36 g"), "{checked:?}");
    let phase = &checked.profile.unwrap().phases[1];
    assert_eq!(phase.pump, Pump::Flow(Control { setpoint: Level::Fixed(2.0), limit: Some(Level::Hold) }));
    assert_eq!(phase.ramp, Some(Ramp { curve: Curve::EaseIn, over: Quantity::Weight, length: None }));
    assert_eq!(phase.origin, Origin::Previous);

    let profile = check(&with(gaggiuino(), "phases[0].skip", json!(true))).profile.unwrap();
    assert_eq!((profile.phases[0].number, profile.phases[0].origin), (1, Origin::Fixed(9.0)));
    assert_eq!((profile.dose_g, profile.stops[0].value), (Some(18.0), 40.0));
    assert!(!check(&with(gaggimate(), "utility", json!(true))).makes_espresso);
    assert_eq!(check(&with(gaggimate(), "temperature", json!(180))).profile, None);
}

#[test]
fn a_profile_is_explained() {
    assert_eq!(
        check(&gaggimate()).explanation,
        [
            "A GaggiMate profile of 2 phases at 93 °C. It is set to stop at 36 g in the cup; with no scale it runs for up to 38 s.",
            "Phase 1 \"Fill\": 6 ml/s within 4 bar, until pressure ≥ 3 bar, for 8 s at most.",
            "Phase 2 \"Brew\": 2 ml/s within 9 bar, reached over 3 s (linear), until weight ≥ 36 g, for 30 s at most.",
        ]
    );
}

#[test]
fn an_export_is_read_profile_by_profile_and_kept_as_written() {
    let unknown = with(gaggimate(), "x-origin", json!({ "by": "someone" })).to_string().replace("93", "93.00");
    let checked = check_text(&format!("\u{feff}[{unknown},\r\n{{\"label\": \"Junk\", \"phases\": []}}]\r\n")).unwrap();
    assert_eq!((&checked[0].document, checked[0].errors.len()), (&unknown, 0));
    assert_eq!(fields(&checked[1].errors), ["type", "temperature", "phases"]);
}

#[test]
fn other_files_are_refused_by_name() {
    let nested = "[".repeat(10_000) + &"]".repeat(10_000);
    let heavy = format!("{{\"label\": [{}0]}}", "[0],".repeat(100_000));
    let large = " ".repeat(5 << 20);
    for (text, cause) in [
        ("", "empty"),
        ("[]", "0 profiles"),
        ("clock 1\nespresso_elapsed {0.0}\nsettings {\n profile_title A\n}", "recorded shot"),
        ("{\n\"a\",", "line 2"),
        (&nested, "recursion"),
        (&heavy, "256 KiB"),
        (&large, "4 MiB"),
    ] {
        assert!(matches!(check_text(text), Err(ProfileError::Unreadable(why)) if why.contains(cause)), "{cause}");
    }
}

#[test]
fn what_a_save_rewrites_is_no_difference() {
    let sent = with(with(gaggimate(), "phases[1].phase", json!("decline")), "phases[1].pump.flow", json!(2.3));
    let rewrites = [
        ("id", json!("aB3dE5fG7h")),
        ("selected", json!(true)),
        ("description", json!("")),
        ("phases[0].temperature", json!(0)),
        ("phases[0].transition", json!({ "type": "instant", "duration": 0, "adaptive": false })),
        ("phases[0].targets[0].operator", json!("gte")),
        ("phases[1].phase", json!("brew")),
        ("phases[1].pump.flow", json!(2.299999952)),
    ];
    let stored = rewrites.into_iter().fold(sent.clone(), |profile, (field, value)| with(profile, field, value));
    assert_eq!(differences(&with(sent, "note", json!("dropped")), &stored), [""; 0]);
}

#[test]
fn differences_read_as_changes_and_an_inserted_phase_is_one() {
    let mut after = with(with(gaggimate(), "temperature", json!(92.5)), "phases[1].targets[0].value", json!(40));
    let bloom = json!({ "name": "Bloom", "phase": "preinfusion", "valve": 1, "duration": 10, "pump": 0 });
    after["phases"].as_array_mut().unwrap().insert(1, bloom);
    assert_eq!(
        differences(&gaggimate(), &after),
        [
            "Profile: temperature 93 °C → 92.5 °C",
            "Phase 2 \"Bloom\" added: duration 10 s",
            "Phase 3 \"Brew\": weight stop 36 g → 40 g"
        ]
    );
}

#[test]
fn a_gaggimate_profile_becomes_a_gaggiuino_one() {
    let (converted, losses) = convert(&gaggimate(), Gaggiuino).unwrap();
    assert_eq!(
        converted["phases"][1],
        json!({ "name": "Brew", "type": "FLOW", "target": { "start": 0, "end": 2, "curve": "LINEAR", "time": 3000 },
                "restriction": 9, "stopConditions": { "time": 30000, "weight": 36 }, "skip": false, "waterTemperature": 0 })
    );
    assert_eq!(fields(&losses), ["phases[0].phase"]);
}

#[test]
fn a_gaggiuino_profile_becomes_a_gaggimate_one() {
    let (converted, losses) = convert(&with(gaggiuino(), "phases[1].stopConditions", json!({})), Gaggimate).unwrap();
    assert_eq!(
        converted["phases"][1],
        json!({ "name": "Phase 2", "phase": "brew", "valve": 1, "duration": 300, "temperature": 0,
                "transition": { "type": "ease-out", "duration": 20, "adaptive": false },
                "pump": { "target": "pressure", "pressure": 6, "flow": 3 },
                "targets": [{ "type": "volumetric", "operator": "gte", "value": 40 }] })
    );
    assert_eq!(converted["phases"][0]["targets"], converted["phases"][1]["targets"]);
    assert_eq!(fields(&losses), ["globalStopConditions.weight", "phases[1].stopConditions.time"]);
}

#[test]
fn a_pump_setting_is_never_made_up() {
    let cases = [
        (gaggimate(), "phases[1].pump", json!(100), Gaggiuino),
        (gaggimate(), "phases[1].pump.flow", json!(-1), Gaggiuino),
        (gaggiuino(), "phases[1].type", json!("MANUAL"), Gaggimate),
    ];
    for (profile, field, value, machine) in cases {
        let result = convert(&with(profile, field, value), machine);
        assert!(matches!(result, Err(ProfileError::Invalid(problems)) if fields(&problems) == [field]), "{field}");
    }
}

#[test]
fn the_templates_pass_without_a_warning_on_either_machine() {
    let templates = files("knowledge/templates");
    assert_eq!(templates.len(), 8);
    for (path, text) in templates {
        let profile = serde_json::from_str(&text).unwrap();
        for checked in [check(&profile), check(&convert(&profile, Gaggiuino).unwrap().0)] {
            assert!(checked.errors.is_empty() && checked.warnings.is_empty(), "{path}: {checked:?}");
        }
    }
}

#[test]
fn real_profiles_pass_unchanged_and_convert() {
    for (folder, other) in [("gaggimate-profiles", Gaggiuino), ("gaggiuino/profiles", Gaggimate)] {
        for (path, text) in files(&format!("../shared/corpus/espresso/{folder}")) {
            let checked = check_text(&text).unwrap().remove(0);
            assert!(checked.errors.is_empty(), "{path}: {:?}", checked.errors);
            assert_eq!(checked.document, text.trim(), "{path}");
            match convert(&serde_json::from_str(&text).unwrap(), other) {
                Ok((converted, _)) => assert_eq!(check(&converted).format, other, "{path}"),
                Err(ProfileError::Invalid(problems))
                    if problems.iter().all(|problem| problem.name == "no_counterpart") => {}
                Err(error) => panic!("{path}: {error:?}"),
            }
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), cases: 128, ..Default::default() })]

    #[test]
    fn a_pressure_passes_only_within_limits_and_survives_both_conversions(tenths in 0..250, temperature in 0..200) {
        let profile = with(gaggimate(), "phases[1].pump.pressure", json!(f64::from(tenths) / 10.0));
        let profile = with(with(profile, "temperature", json!(temperature)), "phases[0].phase", json!("brew"));
        let valid = check(&profile).errors.is_empty();
        prop_assert_eq!(valid, tenths <= 120 && (25..=100).contains(&temperature));
        if valid {
            let back = convert(&convert(&profile, Gaggiuino).unwrap().0, Gaggimate).unwrap().0;
            prop_assert_eq!(differences(&profile, &back), [""; 0]);
        }
    }
}
