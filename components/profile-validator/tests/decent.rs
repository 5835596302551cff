//! Decent profiles, and the profiles in shot files. Expected values are read by hand from the files.

use std::fs;
use std::path::{Path, PathBuf};

use demitasse_sdk::contract::figures::Figure;
use demitasse_sdk::contract::profiles::{Control, Firmware, Level, Profile, Pump, Quantity, Stop};
use profile_validator::Firmware::{Decent, Gaggimate, Gaggiuino};
use profile_validator::{CheckedProfile, Guest, Problem, ProfileError, ProfileValidator};
use serde_json::{Value, json};

const ADVANCED: &str = "advanced_shot {{name {Fill up} pump flow flow 6.0 pressure 1 transition fast seconds 12 \
    temperature 93.0 sensor water volume 0 exit_if 1 exit_type pressure_over exit_pressure_over 3.0 exit_flow_over 6} \
    {name Off pump flow flow 2 seconds 0.0 temperature 93.0 exit_if 0} \
    {name 2 pump pressure pressure 8.5 flow {} transition smooth seconds 30 temperature 90.5 volume 100 exit_if 0 \
    exit_type flow_over exit_flow_over 6 max_flow_or_pressure 2.5 max_flow_or_pressure_range 0.6}}
profile_title {Café lever}
profile_notes {Two lines,
with {braces}.}
settings_profile_type settings_2c
final_desired_shot_weight 99
final_desired_shot_weight_advanced 38
final_desired_shot_volume_advanced 60
final_desired_shot_volume_advanced_count_start 2
";

const SIMPLE: &str = "advanced_shot {{name stale pump flow flow 1 seconds 99 temperature 80}}
profile_title Simple
settings_profile_type settings_2a
espresso_temperature 91
preinfusion_time 10
preinfusion_flow_rate 4
preinfusion_stop_pressure 3.5
espresso_pressure 9
espresso_hold_time 8
pressure_end 5
espresso_decline_time 20
maximum_flow 2.2
flow_profile_hold 2
flow_profile_decline 1.4
maximum_pressure 8
final_desired_shot_weight 34
final_desired_shot_weight_advanced 99
";

fn advanced_json() -> Value {
    json!({ "title": "Café lever", "legacy_profile_type": "settings_2c", "target_weight": "38.0",
        "target_volume_count_start": "2", "steps": [
        { "name": "Fill up", "pump": "flow", "flow": "6.00", "seconds": "12", "temperature": "93.00", "limiter": null,
          "exit": { "type": "pressure", "condition": "over", "value": "3.00" } },
        { "name": "Off", "pump": "flow", "flow": 2, "seconds": 0, "temperature": 93 },
        { "name": "2", "pump": "pressure", "pressure": 8.5, "transition": "smooth", "seconds": 30, "temperature": 90.5,
          "volume": "100", "limiter": { "value": "2.5", "range": "0.6" } },
    ] })
}

fn check(file: impl Into<Vec<u8>>) -> CheckedProfile {
    ProfileValidator::check(file.into(), Vec::new()).unwrap().remove(0)
}

fn typed(file: impl Into<Vec<u8>>) -> Profile {
    let checked = check(file);
    checked.profile.unwrap_or_else(|| panic!("{}: {:?}", checked.name, checked.errors))
}

fn convert(text: &str, machine: Firmware) -> (Value, Vec<Problem>) {
    let conversion = ProfileValidator::convert(text.into(), machine).unwrap();
    (serde_json::from_str(&conversion.document).unwrap(), conversion.losses)
}

fn fields(problems: &[Problem]) -> Vec<&str> {
    problems.iter().map(|problem| &*problem.field).collect()
}

fn corpus(path: &str) -> Option<PathBuf> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/corpus/espresso").join(path);
    if !path.exists() {
        eprintln!("skipped: {} is absent", path.display());
    }
    path.exists().then_some(path)
}

#[test]
fn an_advanced_profile_is_explained_and_is_for_no_other_machine() {
    let checked = check(ADVANCED);
    assert_eq!((checked.format, &*checked.name, checked.makes_espresso), (Decent, "Café lever", true));
    assert_eq!(
        checked.explanation,
        [
            "A Decent profile of 3 phases at 93 °C. The shot ends at weight ≥ 38 g. It runs for up to 42 s.",
            "Phase 1 \"Fill up\": 6 ml/s, until pressure ≥ 3 bar, for 12 s at most.",
            "Phase 2 \"Off\": 2 ml/s, for 0 s.",
            "Phase 3 \"2\": 8.5 bar within 2.5 ml/s, reached over 30 s (linear), at 90.5 °C, until water pumped ≥ 100 ml, for 30 s at most.",
        ]
    );
    assert!(!check(format!("{ADVANCED}beverage_type pourover")).makes_espresso);
    assert_eq!(check(ADVANCED.replace("advanced 38", "advanced 0")).warnings[0].name, "volume_stop_ignored");
    let on_a_gaggimate = ProfileValidator::check(ADVANCED.into(), vec![Figure::new("machine", "gaggimate")]).unwrap();
    assert!(on_a_gaggimate[0].errors[0].message.ends_with("Convert it first."));
}

#[test]
fn every_way_of_saving_a_profile_reads_the_same() {
    let latin_1 = |text: &str| text.chars().map(|letter| letter as u8).collect::<Vec<_>>();
    let raw_line_break = advanced_json().to_string().replacen('{', "{\"notes\": \"one\ntwo\",", 1);
    for file in [
        format!("\u{feff}{}", ADVANCED.replace('\n', "\r\n")).into_bytes(),
        ADVANCED.replace("{Café lever}", "\"Café lever\"").into_bytes(),
        latin_1(ADVANCED),
        advanced_json().to_string().into_bytes(),
        latin_1(&raw_line_break),
    ] {
        assert_eq!(typed(file), typed(ADVANCED));
    }
}

#[test]
fn a_simple_profile_is_built_from_its_settings() {
    assert_eq!(
        check(SIMPLE).explanation,
        [
            "A Decent profile of 4 phases at 91 °C. The shot ends at weight ≥ 34 g. It runs for up to 38 s.",
            "Phase 1 \"preinfusion\": 4 ml/s, until pressure ≥ 3.5 bar, for 10 s at most.",
            "Phase 2 \"rise\": 9 bar, for 3 s.",
            "Phase 3 \"hold\": 9 bar within 2.2 ml/s, for 5 s.",
            "Phase 4 \"decline\": 5 bar within 2.2 ml/s, reached over 20 s (linear), for 20 s.",
        ]
    );
    let by_flow = SIMPLE.replace("2a", "2b") + "espresso_temperature_steps_enabled 1\nespresso_temperature_3 88";
    assert_eq!(
        check(by_flow).explanation[2..],
        [
            "Phase 2 \"preinfusion\": 4 ml/s, until pressure ≥ 3.5 bar, for 8 s at most.",
            "Phase 3 \"hold\": 2 ml/s within 8 bar, for 8 s.",
            "Phase 4 \"decline\": 1.4 ml/s within 8 bar, reached over 20 s (linear), at 88 °C, for 20 s.",
        ]
    );
}

#[test]
fn a_conversion_keeps_limits_and_temperatures_and_lists_the_rest() {
    let (gaggimate, losses) = convert(ADVANCED, Gaggimate);
    assert_eq!(
        gaggimate["phases"][1],
        json!({ "name": "2", "phase": "brew", "valve": 1, "duration": 30, "temperature": 90.5,
                "transition": { "type": "linear", "duration": 30, "adaptive": true },
                "pump": { "target": "pressure", "pressure": 8.5, "flow": 2.5 },
                "targets": [{ "type": "pumped", "operator": "gte", "value": 100 },
                            { "type": "volumetric", "operator": "gte", "value": 38 }] })
    );
    let (volume, weight) = ("final_desired_shot_volume_advanced", "final_desired_shot_weight_advanced");
    assert_eq!(
        fields(&losses),
        ["advanced_shot[0].sensor", volume, "advanced_shot[2]", "", "advanced_shot[1]", weight]
    );

    let (gaggiuino, losses) = convert(&ADVANCED.replace("8.5", "13").replace("90.5", "105"), Gaggiuino);
    assert_eq!(gaggiuino["globalStopConditions"], json!({ "weight": 38 }));
    assert_eq!(
        gaggiuino["phases"][1],
        json!({ "name": "2", "type": "PRESSURE", "target": { "start": 0, "end": 12, "curve": "LINEAR", "time": 30000 },
                "restriction": 2.5, "stopConditions": { "time": 30000, "waterPumpedInPhase": 100 }, "skip": false,
                "waterTemperature": 100 })
    );
    for clamped in ["its temperature is 105 °C", "its pressure is 13 bar"] {
        assert!(losses.iter().any(|loss| loss.message.contains(clamped)), "{losses:?}");
    }
}

#[test]
fn a_damaged_profile_is_refused_with_its_cause() {
    for (file, field) in [
        (ADVANCED.replace("8.5", "8,5"), "advanced_shot[2].pressure"),
        (ADVANCED.replace("settings_2c", "settings_3"), "settings_profile_type"),
        (SIMPLE.replace("pressure_end 5", ""), "pressure_end"),
        ("profile_title Empty".into(), "advanced_shot"),
    ] {
        assert_eq!(fields(&check(file).errors), [field]);
    }
    let many =
        format!("profile_title A\nadvanced_shot {{{}}}", "{pump flow flow 1 seconds 1 temperature 90} ".repeat(101));
    assert_eq!(check(many).errors[0].name, "too_many");
    let nested = format!("advanced_shot {}{}", "{".repeat(100_000), "}".repeat(100_000));
    let large = format!("{ADVANCED}author {}", "a".repeat(300_000));
    for (file, cause) in [(&ADVANCED[..200], "cut off"), (&nested, "missing"), (&large, "256 KiB")] {
        let result = ProfileValidator::check(file.into(), Vec::new());
        assert!(matches!(result, Err(ProfileError::Unreadable(why)) if why.contains(cause)), "{cause}");
    }
}

#[test]
fn a_shot_gives_the_profile_that_it_carries() {
    let embedded = |file: String| ProfileValidator::embedded(file.into());
    for shot in [
        json!({ "elapsed": ["0.0"], "profile": advanced_json() }).to_string(),
        json!({ "timeframe": ["0.0"], "profile": advanced_json() }).to_string(),
        format!("clock 1\nespresso_elapsed {{0.0}}\nprofile {:#}\n", advanced_json()),
        format!("clock 1\nespresso_elapsed {{0.0}}\nsettings {{\n{ADVANCED}}}\n"),
    ] {
        assert_eq!(embedded(shot), Some(typed(ADVANCED)));
    }
    let unchecked = json!({ "datapoints": {}, "profile": { "phases": [{ "target": { "end": 20 } }] } });
    let pump = embedded(unchecked.to_string()).unwrap().phases[0].pump;
    assert_eq!(pump, Pump::Flow(Control { setpoint: Level::Fixed(20.0), limit: None }));
    let only_named = json!({ "datapoints": {}, "profile": { "name": "Lever" } }).to_string();
    for file in [only_named, "SHOT\u{5}".into(), ADVANCED.into(), String::new()] {
        assert_eq!(embedded(file), None);
    }
}

#[test]
fn real_shots_give_their_profiles() {
    let Some(folder) = corpus("") else { return };
    let embedded = |file: &str| ProfileValidator::embedded(fs::read(folder.join(file)).unwrap()).unwrap();
    let weight = |value| vec![Stop { quantity: Quantity::Weight, above: true, value }];
    assert_eq!(embedded("decent/20211019T100744.json"), embedded("decent/20211019T100744.shot"));
    for (file, grams) in [("20211019T100744", 43.0), ("brackets", 36.0), ("dsx_weight", 36.0), ("empty_flow", 45.0)] {
        assert_eq!(embedded(&format!("decent/{file}.shot")).stops, weight(grams), "{file}");
    }
    let zero = embedded("gaggiuino/shots/rows-1020.json");
    assert_eq!((zero.firmware, zero.phases.len(), zero.stops), (Firmware::Gaggiuino, 3, weight(49.0)));
}

#[test]
fn every_real_profile_converts_for_both_machines() {
    let Some(folder) = corpus("decent-profiles") else { return };
    for entry in folder.read_dir().unwrap() {
        let text = fs::read_to_string(entry.unwrap().path()).unwrap();
        let original = typed(&*text);
        let lasting = original.phases.iter().filter(|phase| phase.duration_s > Some(0.0));
        let asked: Vec<_> = lasting.map(|phase| (phase.pump, phase.duration_s)).collect();
        for machine in [Gaggimate, Gaggiuino] {
            let converted = typed(convert(&text, machine).0.to_string());
            let given: Vec<_> = converted.phases.iter().map(|phase| (phase.pump, phase.duration_s)).collect();
            assert_eq!(given, asked, "{}", original.name);
        }
    }
}

#[test]
fn real_profiles_agree_as_tcl_as_json_and_with_the_steps_that_were_stored() {
    let Some(folder) = corpus("decent-profiles") else { return };
    let file = |name: String| fs::read_to_string(folder.join(name)).unwrap();
    for name in [
        "7g-basket",
        "a-flow-default-very-dark",
        "default",
        "gentle-preinfusion-flow-profile",
        "i-got-your-back",
        "test-pressure-calibration",
    ] {
        assert_eq!(typed(file(format!("{name}.tcl"))), typed(file(format!("{name}.json"))), "{name}");
    }
    // These files hold both a simple profile's settings and the steps that another program made of them.
    for name in ["7g-basket", "classic-italian-espresso", "default", "flow-profile-for-milky-drinks"] {
        let text = file(format!("{name}.json"));
        let [built, stored] = [text.clone(), text.replace("espresso_hold_time", "unread")].map(|text| {
            let lasting = typed(text).phases.into_iter().filter(|phase| phase.duration_s > Some(0.0));
            lasting
                .map(|phase| (phase.pump, phase.duration_s, phase.temperature_c, phase.ramp, phase.stops))
                .collect::<Vec<_>>()
        });
        assert_eq!(built, stored, "{name}");
    }
}
