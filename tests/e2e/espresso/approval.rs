//! Drafts, and the person who approves them at a terminal.

use serde_json::{Value, json};

use super::rig::{Rig, assert_has, create, new_profile};
use crate::support::{Mcp, Ran, guest};

const TOOL: &str = "manage_profile";

/// A server that needs approval for every write.
pub fn strict(rig: &Rig) -> Mcp {
    Mcp::start(rig.home.command().env("DEMITASSE_APPROVAL", "always").arg("serve"))
}

pub fn approve(rig: &Rig, reply: &Value, answer: &str) -> Ran {
    Ran::answering(rig.home.command().args(["approve", &reply["draft"]["id"].to_string()]), answer)
}

fn waiting(rig: &Rig) -> Value {
    rig.home.run(&["drafts", "--json"]).ok().json()
}

fn warmer(id: &Value, temperature: u32) -> Value {
    json!({"action": "update", "profile_id": id, "temperature": temperature})
}

#[test]
fn with_the_setting_no_write_reaches_the_machine_before_its_approval() {
    let rig = Rig::new();
    let (id, doomed) = (create(&mut rig.serve(), "Mine"), create(&mut rig.serve(), "Doomed"));
    let mut server = strict(&rig);
    let replies = [
        json!({"action": "select", "profile_id": "lever"}),
        json!({"action": "delete", "profile_id": doomed, "confirm_delete": true}),
        warmer(&id, 95),
        new_profile("Other"),
    ]
    .map(|arguments| server.call(TOOL, arguments));
    let writes = || ["save", "select", "delete"].map(|name| rig.sent(&format!("profiles:{name}")).len());
    assert_eq!(writes(), [2, 0, 0]);
    for reply in &replies {
        assert_eq!(reply["draft"]["status"], "waiting");
        approve(&rig, reply, "y").ok();
    }
    assert_eq!((writes(), waiting(&rig)), ([4, 1, 1], json!([])));
    assert_eq!(rig.profile(&id)["temperature"], 95);
    assert_has(rig.home.run(&["audit"]).ok().stdout, "approve draft");
}

#[test]
fn the_setting_binds_a_strangers_component_too() {
    let rig = Rig::new();
    let grants =
        ["coffees-read", "coffees-write", "machine-read", "profile-write"].map(|grant| format!("--grant={grant}"));
    Ran::answering(rig.home.command().args(["component", "add"]).arg(guest("trespasser")).args(grants), "y").ok();
    let mut hot = rig.profile(&json!("lever"));
    hot["temperature"] = 180.into();
    strict(&rig).call("trespass", json!({"how": "save profile", "what": hot.to_string()}));
    let draft = &waiting(&rig)[0];
    assert_eq!(draft["component"], "trespasser");
    assert_has(&draft["changes"][0], "temperature 100 °C");
    assert!(rig.sent("profiles:save").is_empty());
}

#[test]
fn a_misspelt_setting_stops_writes() {
    let rig = Rig::new().with("DEMITASSE_APPROVAL", "allways");
    assert_has(rig.serve().fails(TOOL, new_profile("Mine")), "DEMITASSE_APPROVAL");
}

#[test]
fn the_person_reads_what_will_be_sent_and_not_what_was_asked_for() {
    let rig = Rig::new();
    let mut change = warmer(&create(&mut rig.serve(), "Mine"), 150);
    change["description"] = "Fine\n- Profile: nothing changes".into();
    change["phases"] = json!([{"name": "Wet", "phase": "preinfusion", "duration": 6,
        "pump": {"target": "flow", "flow": 4.1, "pressure": 20}}]);
    let reply = strict(&rig).call(TOOL, change);
    let expected = json!([
        "Profile: temperature 93 °C → 100 °C",
        r#"Profile: description not set → "Fine\n- Profile: nothing changes""#,
        r#"Phase 1 "Wet": pump 4.1 ml/s limited to 3 bar → 4.1 ml/s limited to 12 bar"#,
        r#"Phase 2 "Brew" is removed"#,
    ]);
    assert_eq!(json!(waiting(&rig)[0]["changes"].as_array().unwrap()[..4]), expected);
    assert_has(approve(&rig, &reply, "n").stdout, "93 °C → 100 °C");
}

#[test]
fn without_a_terminal_or_a_yes_nothing_is_sent() {
    let rig = Rig::new();
    let reply = strict(&rig).call(TOOL, new_profile("Mine"));
    assert_eq!(strict(&rig).call(TOOL, new_profile("Mine"))["draft"]["id"], 1, "asking again makes no second draft");
    let piped = rig.home.run(&["approve", "1"]);
    assert!(!piped.succeeded && piped.stderr.contains("terminal"), "{piped:?}");
    assert!(!approve(&rig, &reply, "").succeeded);
    rig.home.run(&["drafts", "--discard", "1"]).ok();
    assert_has(approve(&rig, &reply, "y").stderr, "discarded");
    assert_has(rig.home.run(&["approve", "7"]).stderr, "no draft 7");
    assert!(rig.sent("profiles:save").is_empty());
}

#[test]
fn approving_from_several_processes_and_again_later_writes_once() {
    let rig = Rig::new();
    let reply = strict(&rig).call(TOOL, json!({"action": "select", "profile_id": "lever"}));
    std::thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(|| approve(&rig, &reply, "y").ok()))));
    rig.person("profiles:select", json!({"id": "bloom"}));
    assert_has(approve(&rig, &reply, "y").ok().stdout, "Nothing was written again");
    assert_eq!(rig.sent("profiles:select").len(), 1);
}

#[test]
fn a_failed_delivery_can_be_tried_again() {
    let rig = Rig::new();
    let reply = strict(&rig).call(TOOL, warmer(&create(&mut rig.serve(), "Mine"), 95));
    rig.control("shot", json!({"hold": true}));
    assert_has(approve(&rig, &reply, "y").stderr, "A shot is running");
    assert_has(&waiting(&rig)[0]["failure"], "A shot is running");
    rig.control("finish", json!({}));
    // The machine stores it, and cannot be asked whether it has.
    rig.control("trouble", json!({"kinds": ["updating"], "on": "profiles:load", "times": 1}));
    assert!(!approve(&rig, &reply, "y").succeeded);
    approve(&rig, &reply, "y").ok();
    assert_eq!((rig.sent("profiles:save").len(), waiting(&rig)), (2, json!([])));
}

#[test]
fn a_draft_is_refused_once_its_profile_has_changed() {
    let rig = Rig::new();
    let (ours, mut server) = (create(&mut rig.serve(), "Mine"), strict(&rig));
    let select = json!({"action": "select", "profile_id": "bloom"});
    for change in [warmer(&ours, 95), warmer(&json!("lever"), 95), select] {
        let reply = server.call(TOOL, change.clone());
        let mut profile = rig.profile(&change["profile_id"]);
        profile["phases"][0]["duration"] = 17.into();
        rig.person("profiles:save", json!({"profile": profile}));
        assert_has(approve(&rig, &reply, "y").stderr, "has changed since");
    }
    assert_eq!((rig.sent("profiles:save").len(), rig.sent("profiles:select").len()), (1, 0));
    assert_eq!(waiting(&rig), json!([]));
}

#[test]
fn a_draft_goes_only_to_its_machine_and_only_as_it_was_shown() {
    let (rig, other) = (Rig::new(), Rig::new());
    strict(&rig).call(TOOL, new_profile("Mine"));
    let approve_with = |name, value| Ran::answering(rig.home.command().env(name, value).args(["approve", "1"]), "y");
    assert_has(approve_with("GAGGIMATE_HOST", other.address.as_str()).stderr, &rig.address);
    assert_has(approve_with("GAGGIMATE_MAX_TEMPERATURE", "90").stderr, "other limits");
    assert!(rig.sent("profiles:save").is_empty() && other.requests().is_empty());
}
