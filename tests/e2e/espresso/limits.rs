//! What only the host decides about profiles.

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use serde_json::{Value, json};

use super::rig::{Rig, assert_has, create, new_profile, profile_write};

const TOOL: &str = "manage_profile";

pub fn number() -> impl Strategy<Value = Value> {
    prop_oneof![
        20 => (-5.0..20.0_f64).prop_map(Value::from),
        10 => (-400.0..400.0_f64).prop_map(Value::from),
        10 => prop::sample::select(vec![0.0, -1.0, -0.9999, 1e-9, 12.0004, 100.0, 100.0004, 1e300, -1e300]).prop_map(Value::from),
        1 => prop::sample::select(vec![json!("150"), json!(true), json!([150]), json!(null)]),
    ]
}

fn phase() -> impl Strategy<Value = Value> {
    let quantity = || prop::sample::select(vec!["pressure", "flow"]);
    let pump = prop_oneof![
        1 => (-50..200).prop_map(Value::from),
        4 => (quantity(), number(), number())
            .prop_map(|(target, pressure, flow)| json!({"target": target, "pressure": pressure, "flow": flow})),
    ];
    (pump, number(), number(), quantity(), number()).prop_map(|(pump, duration, temperature, stop, value)| {
        json!({"name": "A", "phase": "brew", "duration": duration, "temperature": temperature, "pump": pump,
            "Temperature": 180, "targets": [{"type": stop, "value": value}]})
    })
}

#[track_caller]
pub fn assert_within(value: &Value, least: f64, most: f64, special: &[f64]) {
    let number = value.as_f64().unwrap_or_else(|| panic!("{value} is no number"));
    assert!((least..=most).contains(&number) || special.contains(&number), "{number} is not {least} to {most}");
}

#[test]
fn whatever_is_asked_for_only_safe_profiles_reach_the_wire() {
    let rig = Rig::new();
    let (mut server, mut runner) = (rig.serve(), TestRunner::deterministic());
    let profiles = (number(), prop::collection::vec(phase(), 1..4));
    for _ in 0..80 {
        let (temperature, phases) = profiles.new_tree(&mut runner).unwrap().current();
        server.result(
            TOOL,
            json!({"action": "create", "profile_name": "A", "temperature": temperature, "phases": phases}),
        );
    }
    let saves = rig.sent("profiles:save");
    assert!(saves.len() >= 30, "only {} were accepted", saves.len());
    for profile in saves.iter().map(|save| &save["profile"]) {
        assert_eq!(profile["label"], "A [AI]");
        assert_within(&profile["temperature"], 25.0, 100.0, &[]);
        for phase in profile["phases"].as_array().unwrap() {
            assert!(phase["Temperature"].is_null());
            assert_within(&phase["temperature"], 25.0, 100.0, &[0.0]);
            assert_within(&phase["duration"], 0.5, 300.0, &[]);
            let (pump, stop) = (&phase["pump"], &phase["targets"][0]);
            assert_within(&stop["value"], 0.0, if stop["type"] == "pressure" { 12.0 } else { 15.0 }, &[]);
            if pump.as_u64().is_none_or(|power| power > 100) {
                assert_within(&pump["pressure"], 0.0, 12.0, &[-1.0]);
                assert_within(&pump["flow"], 0.0, 15.0, &[-1.0]);
            }
        }
    }
}

#[test]
fn clamps_are_reported_and_special_values_stay() {
    let rig = Rig::new();
    let mut arguments = new_profile("Hot");
    arguments["temperature"] = 150.into();
    arguments["phases"][0]["pump"] = json!({"target": "pressure", "pressure": 20, "flow": 0});
    arguments["phases"][1]["pump"] = json!({"target": "flow", "pressure": 0, "flow": -1});
    let reply = rig.serve().call(TOOL, arguments);
    let clamped = reply["clamped"].as_array().unwrap().iter();
    let clamped: Vec<_> =
        clamped.map(|clamp| (clamp["field"].as_str().unwrap(), clamp["applied"].as_f64().unwrap())).collect();
    assert_eq!(clamped, [("temperature", 100.0), ("phases[0].pump.pressure", 12.0)]);
    let last = &rig.sent("profiles:save")[0]["profile"]["phases"][1];
    assert_eq!(
        (&last["temperature"], &last["pump"]),
        (&json!(0), &json!({"target": "flow", "pressure": 0, "flow": -1}))
    );
    assert_has(rig.home.run(&["audit"]).ok().stdout, "clamp");
}

#[test]
fn settings_narrow_the_limits_and_never_widen_them() {
    let rig = Rig::new().with("GAGGIMATE_MAX_TEMPERATURE", "96").with("GAGGIMATE_MAX_PRESSURE", "20");
    let mut arguments = new_profile("Hot");
    arguments["temperature"] = 98.into();
    arguments["phases"][1]["pump"] = json!({"target": "pressure", "pressure": 15});
    let reply = rig.serve().call(TOOL, arguments);
    assert_has(&reply["clamped"][0]["reason"], "GAGGIMATE_MAX_TEMPERATURE");
    let saved = rig.profile(&reply["profile"]["id"]);
    assert_eq!((&saved["temperature"], &saved["phases"][1]["pump"]["pressure"]), (&json!(96), &json!(12)));
}

#[test]
fn nothing_is_written_while_a_shot_runs() {
    for firmware in ["old", "new"] {
        let rig = Rig::with_options(&["--firmware", firmware]);
        let mut server = rig.serve();
        let id = create(&mut server, "Mine");
        rig.control("shot", json!({"hold": true}));
        for action in ["update", "select", "delete"] {
            assert_has(server.fails(TOOL, profile_write(action, id.clone())), "A shot is running");
        }
        assert_has(server.fails(TOOL, new_profile("Other")), "A shot is running");
        assert_eq!(["save", "select", "delete"].map(|name| rig.sent(&format!("profiles:{name}")).len()), [1, 0, 0]);
        rig.control("finish", json!({}));
        server.call(TOOL, json!({"action": "select", "profile_id": id}));
    }
}

#[test]
fn nothing_is_written_to_a_machine_that_does_not_say_whether_a_shot_runs() {
    let rig = Rig::new().with("GAGGIMATE_REQUEST_TIMEOUT", "1");
    rig.control("trouble", json!({"kinds": ["stall"], "on": "evt:status"}));
    assert_has(rig.serve().fails(TOOL, new_profile("Mine")), "[timeout]");
    assert!(rig.sent("profiles:save").is_empty());
}

#[test]
fn deleting_needs_confirmation_and_spares_the_selected_profile() {
    let rig = Rig::new();
    let mut server = rig.serve();
    let id = create(&mut server, "Mine");
    assert_has(server.fails(TOOL, json!({"action": "delete", "profile_id": id})), "confirm_delete");
    rig.person("profiles:select", json!({"id": id}));
    assert_has(server.fails(TOOL, json!({"action": "delete", "profile_id": id, "confirm_delete": true})), "selected");
    assert!(rig.sent("profiles:delete").is_empty());
}

#[test]
fn a_marked_label_or_an_odd_id_gives_no_right_to_write() {
    let rig = Rig::new();
    let mut server = rig.serve();
    // An SD card would keep LEVER in the file of the person's `lever`.
    for id in ["../settings", "LEVER"] {
        let mut planted = rig.profile(&json!("lever"));
        (planted["id"], planted["label"]) = (id.into(), "Planted [AI]".into());
        rig.person("profiles:save", json!({"profile": planted}));
    }
    for id in ["../settings", "LEVER", "lever"] {
        server.call(TOOL, json!({"action": "update", "profile_id": id, "profile_name": "Forged [AI]"}));
        server.fails(TOOL, json!({"action": "delete", "profile_id": id, "confirm_delete": true}));
    }
    let saves = rig.sent("profiles:save");
    assert!(saves.len() == 3 && saves.iter().all(|save| save["profile"]["id"].as_str().unwrap().starts_with("ai")));
    assert!(rig.sent("profiles:delete").is_empty());
}

#[test]
fn a_blank_mark_does_not_make_every_profile_the_assistants() {
    let rig = Rig::new().with("GAGGIMATE_AI_PROFILE_SUFFIX", " ");
    rig.serve().fails(TOOL, json!({"action": "delete", "profile_id": "lever", "confirm_delete": true}));
    let rig = rig.with("GAGGIMATE_AI_PROFILE_SUFFIX", " (bot)");
    assert_eq!(rig.serve().call(TOOL, new_profile("Mine"))["profile"]["label"], "Mine (bot)");
}

#[test]
fn the_assistants_profile_is_not_selected_while_beyond_the_limits() {
    let rig = Rig::new();
    let mut hot = rig.profile(&json!("lever"));
    (hot["id"], hot["label"], hot["temperature"]) = ("hot".into(), "Hot[AI]".into(), 150.into());
    rig.person("profiles:save", json!({"profile": hot}));
    assert_has(rig.serve().fails(TOOL, json!({"action": "select", "profile_name": "Hot"})), "temperature 150");
}

#[test]
fn a_lowered_ceiling_also_holds_a_phase_with_no_pressure_limit() {
    let mut arguments = new_profile("Free");
    arguments["phases"][0]["pump"] = json!({"target": "flow", "flow": 8, "pressure": 0});
    arguments["phases"][1]["pump"] = 100.into();
    let rig = Rig::new();
    let reply = rig.serve().call(TOOL, arguments.clone());
    assert_eq!(reply["profile"]["phases"][0]["pump"]["pressure"], 0);
    assert_has(&reply["warnings"], "phases[0] pumps with no pressure limit");

    let reply = rig.with("GAGGIMATE_MAX_PRESSURE", "9").serve().call(TOOL, arguments);
    assert_eq!(reply["profile"]["phases"][0]["pump"]["pressure"], 9);
    assert_eq!(reply["clamped"][0]["field"], "phases[0].pump.pressure");
    assert_has(&reply["warnings"], "phases[1] pumps with no pressure limit");
}

#[test]
fn a_safeguard_holds_above_or_under_the_machines_table() {
    let rig = Rig::new();
    let config = "max_temperature = 91\n[gaggimate]\napproval = 'always'\n";
    std::fs::write(rig.home.path().join("config.toml"), config).unwrap();
    let reply = rig.serve().call(TOOL, new_profile("Mine"));
    assert_eq!((&reply["profile"]["temperature"], &reply["draft"]["status"]), (&json!(91), &json!("waiting")));
    assert!(rig.sent("profiles:save").is_empty());
}

#[test]
fn a_phase_temperature_meant_as_an_offset_is_explained() {
    let mut profile = new_profile("Mine");
    profile["phases"][1]["temperature"] = (-2).into();
    assert_has(&Rig::new().serve().call(TOOL, profile)["clamped"], "not an offset");
}
