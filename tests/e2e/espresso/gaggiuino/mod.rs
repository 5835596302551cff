//! The same tools, against the simulated Gaggiuino.

mod limits;
mod profiles;

use serde_json::{Value, json};

use super::rig::{Rig, assert_has};
use crate::support::Home;

const TOOL: &str = "manage_profile";

impl Rig {
    fn api(&self, path: &str) -> Value {
        serde_json::from_slice(&self.http("GET", &format!("/api/{path}"), "").1).unwrap_or_default()
    }

    /// Every request but the reads, as a line.
    fn writes(&self) -> Vec<String> {
        let line = |request: &Value| request["http"].as_str().or(request["ws"]["action"].as_str()).map(str::to_owned);
        self.requests().iter().filter_map(line).filter(|line| !line.starts_with("GET")).collect()
    }
}

#[test]
fn the_settings_choose_the_machine() {
    let machine = |home: &Home, demo: &[&str]| {
        home.run(&[&["call", "diagnose_connection"], demo].concat()).ok().json()["diagnostics"]["machine"].take()
    };
    let rig = Rig::gaggiuino(&[]);
    assert_eq!(machine(&rig.home, &[]), "gaggiuino");
    let rig = rig.with("GAGGIMATE_HOST", "127.0.0.1:0");
    assert_has(rig.serve().fails("diagnose_connection", json!({})), "DEMITASSE_MACHINE");
    assert_eq!(machine(&rig.with("DEMITASSE_MACHINE", " Gaggiuino").home, &[]), "gaggiuino");
    assert_eq!(machine(&Home::new().with("DEMITASSE_MACHINE", "gaggiuino"), &["--demo"]), "gaggiuino");
}

#[test]
fn a_gaggimate_does_not_pass_for_a_gaggiuino() {
    let other = Rig::new();
    let home = Home::new().with("GAGGIMATE_HOST", "").with("GAGGIUINO_HOST", &other.address);
    let reply = home.serve().call("diagnose_connection", json!({}));
    assert_has(&reply["diagnostics"]["issues"], "as a Gaggiuino Gen 3 does");
}

#[test]
fn a_shot_is_read_through_a_busy_spell_and_a_gap_is_no_shot() {
    let rig = Rig::gaggiuino(&[]);
    let mut server = rig.serve();
    rig.control("trouble", json!({"kinds": ["updating"], "on": "/api/shots/4", "times": 2}));
    let reply = server.call("analyze_shot", json!({"shot_id": 4}));
    let tenths = rig.api("shots/4")["datapoints"]["pressure"].take();
    let peak = tenths.as_array().unwrap().iter().filter_map(Value::as_f64).fold(0.0, f64::max) / 10.0;
    assert_eq!((reply["facts"]["peak_pressure_bar"].as_f64(), &reply["simulated"]), (Some(peak), &json!(true)));
    assert_has(server.fails("analyze_shot", json!({"shot_id": 3})), "shot_not_found");
}

#[test]
fn older_firmware_selects_and_says_what_it_cannot_do() {
    let rig = Rig::gaggiuino(&["--old-firmware"]);
    let mut server = rig.serve();
    assert_has(&server.call(TOOL, json!({"action": "list"}))["message"], "only the profiles' names");
    server.call(TOOL, json!({"action": "select", "profile_name": "Lever"}));
    assert_eq!(rig.api("system/status")[0]["profileName"], "Lever");
    assert_has(server.fails(TOOL, json!({"action": "create", "template": "turbo"})), "firmware");
    assert_has(server.fails(TOOL, json!({"action": "update", "profile_id": "2", "temperature": 90})), "firmware");
}
