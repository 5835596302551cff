use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use serde_json::{Value, json};

use super::TOOL;
use crate::espresso::limits::{assert_within, number};
use crate::espresso::rig::{Rig, assert_has, create, new_profile, profile_write};

fn phase() -> impl Strategy<Value = Value> {
    let kind = prop::sample::select(vec!["FLOW", "PRESSURE", "MANUAL"]);
    (kind, [number(), number(), number(), number(), number()], 0..900_000, any::<bool>()).prop_map(
        |(kind, [start, end, restriction, temperature, stop], time, skip)| {
            json!({"type": kind, "target": {"start": start, "end": end, "curve": "LINEAR"}, "restriction": restriction,
                "waterTemperature": temperature, "WaterTemperature": 180, "skip": skip,
                "stopConditions": {"pressureAbove": stop, "time": time}})
        },
    )
}

#[test]
fn whatever_is_asked_for_only_safe_profiles_and_listed_requests_reach_the_wire() {
    let rig = Rig::gaggiuino(&[]).with("GAGGIUINO_MAX_PRESSURE", "10");
    let (mut server, mut runner) = (rig.serve(), TestRunner::deterministic());
    create(&mut server, "A");
    let profiles = (number(), prop::collection::vec(phase(), 1..4));
    for round in 0..80 {
        let (temperature, phases) = profiles.new_tree(&mut runner).unwrap().current();
        let (action, id) = if round % 8 == 0 { ("create", None) } else { ("update", Some("4")) };
        let arguments = json!({"action": action, "profile_id": id, "profile_name": "A", "temperature": temperature, "phases": phases});
        server.result(TOOL, arguments);
    }
    let requests = rig.requests();
    let sent: Vec<_> =
        requests.iter().filter_map(|request| request.get("created").or(request.pointer("/ws/data"))).collect();
    assert!(sent.len() >= 30, "only {} were accepted", sent.len());
    let or_zero = |value: &Value| if value.is_null() { json!(0) } else { value.clone() };
    for profile in sent {
        assert_eq!(profile["name"], "A [AI]");
        assert_within(&profile["waterTemperature"], 25.0, 100.0, &[]);
        for phase in profile["phases"].as_array().unwrap() {
            assert!(phase["WaterTemperature"].is_null());
            let (target, stops, is_flow) = (&phase["target"], &phase["stopConditions"], phase["type"] == "FLOW");
            assert_within(&or_zero(&phase["waterTemperature"]), 25.0, 100.0, &[0.0]);
            assert_within(
                &or_zero(&phase["restriction"]),
                0.0,
                if phase["type"] == "PRESSURE" { 15.0 } else { 10.0 },
                &[],
            );
            assert_within(&or_zero(&stops["pressureAbove"]), 0.0, 10.0, &[]);
            assert_within(&or_zero(&stops["time"]), 0.0, 300_000.0, &[]);
            for key in ["start", "end"] {
                assert_within(&or_zero(&target[key]), 0.0, if is_flow { 15.0 } else { 10.0 }, &[]);
            }
            let is_bounded = phase["restriction"].is_number() || stops["pressureAbove"].is_number();
            assert!(!is_flow || target["end"].is_null() || is_bounded, "{phase}");
        }
    }
    let allowed = [
        "GET /ws",
        "GET /api/system/status",
        "GET /api/profiles/all",
        "GET /api/profile/",
        "POST /api/profile",
        "GET /api/shots/latest",
        "GET /api/shots/",
    ];
    for line in requests.iter().filter_map(|request| request["http"].as_str()) {
        assert!(allowed.contains(&line.trim_end_matches(|letter: char| letter.is_ascii_digit())), "{line}");
    }
    assert!(rig.writes().iter().all(|line| ["POST /api/profile", "c_upd_prof"].contains(&line.as_str())));
}

#[test]
fn a_number_past_a_limit_is_clamped_and_reported_but_not_converted() {
    let mut arguments = new_profile("Hot");
    arguments["temperature"] = 910.into();
    arguments["phases"][1]["pump"] = json!({"target": "pressure", "pressure": 20});
    let rig = Rig::gaggiuino(&[]);
    assert_has(rig.serve().fails(TOOL, arguments.clone()), "phases[1].pump.pressure");
    arguments["phases"] = json!([{"type": "PRESSURE", "target": {"end": 20}, "stopConditions": {"time": 30000}}]);
    let reply = rig.serve().call(TOOL, arguments);
    let clamped = reply["clamped"].as_array().unwrap().iter();
    let clamped: Vec<_> =
        clamped.map(|clamp| (clamp["field"].as_str().unwrap(), clamp["applied"].as_f64().unwrap())).collect();
    assert_eq!(clamped, [("waterTemperature", 100.0), ("phases[0].target.end", 12.0)]);
}

#[test]
fn a_running_shot_a_persons_profile_and_the_selected_one_are_spared() {
    let rig = Rig::gaggiuino(&[]);
    let mut server = rig.serve();
    create(&mut server, "Mine");
    let on = |action: &str, id: &str| profile_write(action, id);
    rig.control("shot", json!({"hold": true}));
    for arguments in [on("update", "4"), on("select", "4"), on("delete", "4"), new_profile("Other")] {
        assert_has(server.fails(TOOL, arguments), "A shot is running");
    }
    rig.control("finish", json!({}));
    assert_has(server.fails(TOOL, on("delete", "2")), "not the assistant's");
    assert_has(server.fails(TOOL, on("select", "4/../../settings")), "profile_not_found");
    server.call(TOOL, on("select", "4"));
    assert_has(server.fails(TOOL, on("delete", "4")), "selected");
    assert_eq!(rig.writes(), ["POST /api/profile", "POST /api/profile-select/4"]);
}
