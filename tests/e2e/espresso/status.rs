//! `get_machine_status`: fresh figures, and only those that the machine has.

use serde_json::{Value, json};

use super::rig::{Rig, assert_has, create};
use crate::support::Mcp;

fn status(server: &mut Mcp) -> Value {
    server.call("get_machine_status", json!({}))
}

#[test]
fn just_after_a_select_it_names_the_new_profile() {
    let rig = Rig::with_status_every(300);
    let mut server = rig.serve();
    server.call("manage_profile", json!({"action": "select", "profile_id": "lever"}));
    let now = status(&mut server)["status"].take();
    assert_eq!((&now["profile_id"], &now["target_temperature_c"]), (&json!("lever"), &json!(91)));
}

#[test]
fn a_machine_whose_status_has_stopped_gives_no_figures_and_takes_no_write() {
    let rig = Rig::new();
    let mut server = rig.serve();
    for (tool, arguments) in
        [("get_machine_status", json!({})), ("manage_profile", json!({"action": "select", "profile_id": "lever"}))]
    {
        rig.control("trouble", json!(null));
        assert_eq!(status(&mut server)["ready"], true);
        rig.control("trouble", json!({"kinds": ["stall"], "on": "evt:status"}));
        // Its answer comes after any frame that was still on its way.
        server.call("manage_profile", json!({"action": "list"}));
        assert_has(server.fails(tool, arguments), "has sent no status");
    }
    assert!(rig.sent("profiles:select").is_empty());
    assert_eq!(rig.wire()["sockets_opened"], 2, "a silent socket is given up");
}

#[test]
fn steam_and_hot_water_are_no_shot() {
    for (firmware, mode, name) in [("old", 2, "steam"), ("new", 3, "water")] {
        let rig = Rig::with_options(&["--firmware", firmware]);
        rig.control("condition", json!({"mode": mode}));
        let mut server = rig.serve();
        let reply = status(&mut server);
        assert_eq!(reply["status"]["shot_running"], false);
        assert_has(&reply["why_not"], name);
        let copy =
            server.call("manage_profile", json!({"action": "update", "profile_id": "flat-9", "description": "A"}));
        assert_eq!(copy["profile"]["temperature"], 93, "the steam's or water's target is not the profile's");
        create(&mut server, "Mine");
    }
}

#[test]
fn a_sensor_that_is_not_fitted_gives_no_figure() {
    let rig = Rig::new();
    let sensed = |reply: Value| ["water_level_percent", "pressure_bar"].map(|name| reply["status"][name].as_u64());
    assert_eq!(sensed(status(&mut rig.serve())), [Some(80), Some(0)]);
    rig.control("condition", json!({"tank_sensor": false, "pressure_sensor": false, "fault": "Sensor lost"}));
    let reply = status(&mut rig.serve());
    assert_has(&reply["why_not"], "Sensor lost");
    assert_eq!(sensed(reply), [None, None]);
}

#[test]
fn the_version_is_asked_for_once_and_with_no_other_field() {
    let rig = Rig::with_options(&["--firmware", "old"]).with("GAGGIMATE_IDLE_TIMEOUT", "1000");
    let mut server = rig.serve();
    assert_eq!(status(&mut server)["status"]["firmware"], "v1.8.1-simulated");
    assert_eq!(server.call("diagnose_connection", json!({}))["diagnostics"]["firmware"], "v1.8.1-simulated");
    assert_eq!(rig.sent("ota-settings"), [json!({"tp": "req:ota-settings"})]);
}

#[test]
fn a_gaggiuino_is_ready_only_when_it_says_so() {
    let rig = Rig::gaggiuino(&[]);
    let mut server = rig.serve();
    for (condition, cause) in [
        (json!({"readinessState": 1, "warmupRemainingSeconds": 240}), "240 s"),
        (json!({"readinessState": "4"}), "standby"),
        (json!({"operationMode": "DESCALE"}), "descale"),
        (json!({"thermocoupleFaulted": true, "thermocoupleFaultReason": "open circuit"}), "open circuit"),
        (json!({"pressureSensorFaulted": true}), "pressure sensor"),
        (json!({"brewActive": true}), "A shot is running"),
    ] {
        rig.control("condition", condition);
        let reply = status(&mut server);
        assert_eq!(reply["ready"], false);
        assert_has(&reply["why_not"], cause);
    }
    assert_has(server.fails("manage_profile", json!({"action": "select", "profile_id": 2})), "A shot is running");
    rig.control("condition", json!({"scalesPresent": false, "operationMode": null, "readinessState": null}));
    let reply = status(&mut server);
    assert_eq!((&reply["ready"], &reply["status"]["scale_connected"]), (&json!(true), &json!(false)));
    assert!(reply["status"]["weight_g"].is_null());
}
