use demitasse_sdk::Named;
use demitasse_sdk::contract::shots::Shot;
use serde_json::json;

use crate::{assert_channels, decode_json, refusal};

/// Every series has a value of its own, so that no wrong scale or swapped pair goes unseen.
#[track_caller]
fn assert_scaled(shot: &Shot) {
    assert_eq!(shot.time_s, [0.2, 29.3]);
    assert_channels(
        shot,
        &[
            ("pressure_bar", 8.8),
            ("target_pressure_bar", 9.0),
            ("pump_flow_ml_s", 2.1),
            ("target_flow_ml_s", 3.0),
            ("temperature_c", 92.5),
            ("target_temperature_c", 93.0),
            ("weight_g", 36.1),
            ("scale_flow_g_s", 1.7),
            ("water_pumped_ml", 61.2),
        ],
    );
    assert_eq!(shot.details.number("duration_s"), Some(29.3));
}

#[test]
fn gaggiuino_columns_are_in_tenths() {
    let shot = decode_json(&json!({"id": 9, "duration": 293, "timestamp": 42,
        "datapoints": {"timeInShot": [2, 293], "pressure": [0, 88], "targetPressure": [0, 90], "pumpFlow": [0, 21],
            "targetPumpFlow": [0, 30], "temperature": [900, 925], "targetTemperature": [930, 930],
            "shotWeight": [0, 361], "weightFlow": [0, 17], "waterPumped": [0, 612], "phaseIndex": [0, 1]},
        "profile": {"id": 8, "name": "Lever", "globalStopConditions": {"weight": 36},
            "phases": [{"name": "Fill", "stopConditions": {"time": 10000}}, {}]}}));
    assert_scaled(&shot);
    assert_eq!(shot.details.number("started_at_unix_s"), None);
    assert_eq!(["final_weight_g", "target_weight_g"].map(|name| shot.details.number(name).unwrap()), [36.1, 36.0]);
    assert_eq!(shot.phases.iter().map(|phase| &*phase.name).collect::<Vec<_>>(), ["Fill", "Phase 2"]);
    assert_eq!(shot.phases[0].details.number("stop_duration_s"), Some(10.0));
}

#[test]
fn gaggiuino_rows_are_in_real_units() {
    let row = |ms| {
        json!({"timeInShot": ms, "pressure": 8.8, "targetPressure": 9, "pumpFlow": 2.1, "targetPumpFlow": 3,
            "temperature": 92.5, "targetTemperature": 93, "shotWeight": 36.1, "weightFlow": 1.7, "waterPumped": 61.2})
    };
    assert_scaled(&decode_json(&json!({"duration": 293, "datapoints": [row(200), row(29_300)]})));
}

#[test]
fn a_gaggiuino_without_a_scale_has_only_an_estimated_weight() {
    let shot = decode_json(&json!({"datapoints": {"timeInShot": [1, 2], "shotWeight": [0, 50], "weightFlow": [0, 0]}}));
    assert_eq!((shot.channel("weight_g"), shot.details.number("final_weight_g")), (None, None));
    assert_channels(&shot, &[("estimated_weight_g", 5.0)]);
}

#[test]
fn empty_gaggiuino_datapoints_are_no_samples() {
    for file in [r#"{"datapoints": {}}"#, r#"{"datapoints": []}"#] {
        assert!(refusal(file.as_bytes()).contains("NoSamples"));
    }
}

#[test]
fn a_decent_shot_file_skips_placeholders_and_keeps_only_listed_settings() {
    let file = r#"clock 1634630864
espresso_elapsed {0.2 29.3}
espresso_pressure {0.0 1.0 8.8}
espresso_pressure_goal {-1.0 -1.0 9.0}
espresso_flow {0.0 4.0 2.1}
espresso_flow_goal {-1.0 6.0 3.0}
espresso_weight {0.0 0.0 36.1}
espresso_flow_weight {0.0 0.0 1.7}
espresso_temperature_basket {88.0 90.0 92.5}
espresso_temperature_goal {93.0 93.0 93.0}
espresso_water_dispensed {0.0 0.1 6.12}
espresso_state_change {0.0 10000000.0 -10000000.0}
profile {
  "steps": [{"name": "fill", "exit": {"type": "pressure", "condition": "over", "value": "4"}}, {"name": "pour"}]
}
settings {
	advanced_shot {{name a} {name \{b}}
	my_name {Private Person}
	bean_brand {Two
Lines}
	drink_weight 37.5
	profile_title {Flat {6} bar}
}
machine {
	broken {
"#;
    let shot = shot_formats::decode(file.replace('\n', "\r\n").as_bytes()).unwrap();
    assert_scaled(&shot);
    assert_eq!(shot.channel("target_pressure_bar").unwrap(), [0.0, 9.0]);
    assert_eq!(shot.details.text("profile_name"), Some("Flat {6} bar"));
    assert_eq!(shot.details.number("final_weight_g"), Some(37.5));
    assert_eq!(shot.phases.iter().map(|phase| &*phase.name).collect::<Vec<_>>(), ["fill", "pour"]);
    assert_eq!(shot.phases[0].details.number("stop_pressure_above_bar"), Some(4.0));
    assert!(!format!("{shot:?}").contains("Private"));
}

#[test]
fn decent_json_holds_numbers_as_strings() {
    let shot = decode_json(&json!({"version": "2", "timestamp": "1634630864", "elapsed": ["0.2", "29.3"],
        "pressure": {"pressure": ["1", "8.8"], "goal": ["-1", "9"]},
        "flow": {"flow": ["4", "2.1"], "goal": ["6", "3"], "by_weight": ["0", "1.7"]},
        "temperature": {"basket": ["90", "92.5"], "mix": ["1", "2"], "goal": ["93", "93"]},
        "totals": {"weight": ["0", "36.1"], "water_dispensed": ["0", "6.12"]}, "meta": {"in": "0", "out": "37.5"}}));
    assert_scaled(&shot);
    assert_eq!((shot.details.number("dose_g"), shot.details.number("final_weight_g")), (None, Some(37.5)));
}

#[test]
fn raw_control_characters_in_a_decent_text_are_spaces() {
    let json = |title: &str| {
        format!(r#"{{"elapsed": [0, 1], "pressure": {{"pressure": [1, 9]}}, "profile": {{"title": "{title}"}}}}"#)
    };
    let shot = shot_formats::decode(json("A \\\"b\nc\td\u{1b}e\\\\").as_bytes()).unwrap();
    assert_eq!(shot.details.text("profile_name"), Some("A \"b c d e\\"));
    assert!(refusal(json("zeroed \0\0").as_bytes()).contains("damaged"));

    let tcl = "espresso_elapsed {0 1}\nespresso_pressure {1 9}\nprofile {\"title\": \"Two\nlines\"}\nsettings {}";
    assert_eq!(shot_formats::decode(tcl.as_bytes()).unwrap().details.text("profile_name"), Some("Two lines"));
}

#[test]
fn a_decent_step_that_ended_at_once_does_not_shift_the_later_names() {
    let series = |values: [f64; 3]| values.map(|value| [value; 12]).concat();
    let names = |last_goal_bar: f64, hold_exit: &str| {
        let step = |name, pump: &str, goal| json!({"name": name, "pump": pump, pump: goal, "transition": "fast"});
        let mut steps = [("fill", "flow", 6), ("rise", "pressure", 9), ("hold", "pressure", 9), ("low", "pressure", 5)]
            .map(|(name, pump, goal)| step(name, pump, goal));
        steps[2]["exit"] = json!({"type": hold_exit, "condition": "over", "value": 2});
        let shot = decode_json(&json!({"elapsed": Vec::from_iter((0..36).map(|sample| f64::from(sample) / 4.0)),
            "pressure": {"pressure": series([2.0, 9.0, 5.0]), "goal": series([-1.0, 9.0, last_goal_bar])},
            "flow": {"goal": series([6.0, -1.0, -1.0])}, "state_change": series([1e7, -1e7, 1e7]),
            "profile": {"steps": steps}}));
        shot.phases.iter().map(|phase| &*phase.name).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(names(5.0, "flow"), "fill rise low");
    assert_eq!(names(9.0, "flow"), "fill rise hold");
    assert_eq!(names(7.0, "flow"), "fill rise hold", "no step fits, so the order decides");
    assert_eq!(names(5.0, ""), "fill rise hold", "a step without an exit runs its time");
}

#[test]
fn a_visualizer_download_has_its_start_as_a_date() {
    let shot = decode_json(&json!({"start_time": "2021-10-19T08:07:44.000Z", "bean_weight": "18.0",
        "timeframe": ["0.2", "29.3"],
        "data": {"espresso_pressure": [1, 8.8], "espresso_pressure_goal": [-1, 9], "espresso_flow": [4, 2.1],
            "espresso_flow_goal": [6, 3], "espresso_weight": [0, 36.1], "espresso_flow_weight": [0, 1.7],
            "espresso_temperature_basket": [90, 92.5], "espresso_temperature_goal": [93, 93],
            "espresso_water_dispensed": [0, 6.12]}}));
    assert_scaled(&shot);
    assert_eq!(["started_at_unix_s", "dose_g"].map(|name| shot.details.number(name).unwrap()), [1_634_630_864.0, 18.0]);
}
