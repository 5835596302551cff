//! What a GaggiMate's firmware does to what it is sent.

use serde_json::json;

use super::rig::{CLEAN_SHOT, Rig, assert_has, create, new_profile, start_coffee};

const TOOL: &str = "manage_profile";

#[test]
fn control_characters_are_not_sent_and_do_not_spoil_a_reply() {
    let rig = Rig::new().with("GAGGIMATE_REQUEST_TIMEOUT", "20");
    let mut pasted = rig.profile(&json!("lever"));
    pasted["description"] = "Pasted\u{b}from\u{1} a page, \\u000b and all".into();
    rig.person("profiles:save", json!({"profile": pasted}));
    rig.write_note("4", json!({"notes": "Sweet\u{b}and thin"}));
    let mut server = rig.serve();
    let read = server.call(TOOL, json!({"action": "get", "profile_id": "lever"}));
    assert_eq!(read["profile"]["description"], "Pasted from a page, \\u000b and all");

    let mut arguments = new_profile("Mine");
    arguments["description"] = "One\u{b}two\u{1b}\nthree".into();
    assert_eq!(rig.profile(&server.call(TOOL, arguments)["profile"]["id"])["description"], "One two\nthree");
    let noted = server.call("manage_shot_notes", json!({"shot_id": CLEAN_SHOT, "notes": "Go\u{b}finer"}));
    assert_eq!(noted["sync_status"]["device_synced"], true, "{noted}");
    assert_has(&rig.note("4")["notes"], r"Sweet and thin\n[Updated by AI]: Go finer");
}

#[test]
fn a_hold_keeps_the_measured_value_unless_told_otherwise() {
    let rig = Rig::new();
    let mut server = rig.serve();
    let mut arguments = new_profile("Held");
    arguments["phases"] = json!([
        {"name": "Fill", "phase": "preinfusion", "duration": 20, "pump": {"target": "flow", "flow": 4, "pressure": 11},
            "targets": [{"type": "pressure", "value": 3}]},
        {"name": "Hold", "phase": "brew", "duration": 10, "pump": {"target": "pressure", "pressure": -1},
            "transition": {"type": "instant"}},
    ]);
    let id = server.call(TOOL, arguments.clone())["profile"]["id"].take();
    rig.person("profiles:select", json!({"id": id}));
    let shot = rig.control("shot", json!({"trapped_bar": 0}))["id"].take();
    let peak = server.call("analyze_shot", json!({"shot_id": shot}))["facts"]["peak_pressure_bar"].take();
    assert!(peak.as_f64().unwrap() < 7.0, "{peak} bar is nearer to the fill's limit than to its stop");

    arguments["phases"][1]["transition"]["adaptive"] = false.into();
    let reply = rig.with("DEMITASSE_APPROVAL", "always").serve().call(TOOL, arguments);
    assert_has(&reply["warnings"], "holds 11 bar");
    assert_has(&reply["draft"]["changes"], "pump 11 bar (as set for the phase before)");
}

#[test]
fn a_weight_stop_of_zero_is_left_out_and_can_be_taken_out() {
    let rig = Rig::with_options(&["--firmware", "old"]);
    let mut server = rig.serve();
    let mut profile = rig.profile(&create(&mut server, "Mine"));
    profile["phases"][0]["targets"] = json!([{"type": "volumetric", "value": 0}]);
    rig.person("profiles:save", json!({"profile": profile}));
    let selected = server.call(TOOL, json!({"action": "select", "profile_name": "Mine"}));
    assert_has(&selected["warnings"], "ends the phase at once");
    let first_phase = |server: &mut crate::support::Mcp| {
        let shot = rig.control("shot", json!({}))["id"].take();
        server.call("analyze_shot", json!({"shot_id": shot}))["shot"]["phases"][0].take()
    };
    assert_eq!(first_phase(&mut server)["name"], "Brew");
    let reply = server.call(TOOL, json!({"action": "update", "profile_name": "Mine", "phases": profile["phases"]}));
    assert_has(&reply["warnings"], "is left out");
    let first = first_phase(&mut server);
    assert!(first["name"] == "Wet" && first["duration_seconds"].as_f64().unwrap() > 5.0, "{first}");
}

#[test]
fn no_template_skips_its_fill_on_trapped_pressure() {
    let rig = Rig::new();
    let mut server = rig.serve();
    for template in crate::support::repository().join("knowledge/templates").read_dir().unwrap() {
        let name = template.unwrap().path().file_stem().unwrap().to_str().unwrap().to_owned();
        let id = server.call(TOOL, json!({"action": "create", "template": name}))["profile"]["id"].take();
        rig.person("profiles:select", json!({"id": id}));
        let shot = rig.control("shot", json!({"trapped_bar": 8.7}))["id"].take();
        let phases = server.call("analyze_shot", json!({"shot_id": shot}))["shot"]["phases"].take();
        let fills = phases.as_array().unwrap().iter().filter(|it| it["name"].as_str().unwrap().starts_with("Fill"));
        let filling_s: f64 = fills.map(|phase| phase["duration_seconds"].as_f64().unwrap()).sum();
        assert!(filling_s > 3.0, "{name} filled for {filling_s} s");
    }
}

#[test]
fn a_copy_saved_on_the_display_is_the_persons() {
    let rig = Rig::new();
    let mut server = rig.serve();
    let ours = create(&mut server, "Mine");
    rig.person("profiles:select", json!({"id": ours}));
    let id = rig.control("save-as-new", json!({}))["id"].take();
    rig.person("profiles:select", json!({"id": ours}));
    let theirs = rig.profile(&id);
    assert_eq!(theirs["label"], "Copy of Mine [AI]");
    let delete = |id: &serde_json::Value| json!({"action": "delete", "profile_id": id, "confirm_delete": true});
    assert_has(server.fails(TOOL, delete(&id)), "not the assistant's");
    let copies = [90, 91].map(|degrees| {
        server.call(TOOL, json!({"action": "update", "profile_id": id, "temperature": degrees}))["profile"].take()
    });
    assert_eq!((&copies[0]["id"], &copies[1]["label"]), (&copies[1]["id"], &json!("Copy of Mine 2 [AI]")));
    assert_eq!(rig.profile(&id), theirs);
    server.call(TOOL, delete(&copies[0]["id"]));
}

#[test]
fn a_call_lists_the_profiles_once_at_most() {
    let rig = Rig::with_options(&["--firmware", "old"]);
    let mut server = rig.serve();
    server.call("manage_shot_notes", json!({"shot_id": CLEAN_SHOT, "rating": 2, "balance_taste": "sour"}));
    let one_listing_left = || rig.control("condition", json!({"listings_left": 1}));
    one_listing_left();
    let advice = server.call("suggest_next_shot", json!({"shot_id": CLEAN_SHOT, "target_time_s": 23}));
    assert_eq!(advice["draft"]["status"], "waiting", "{advice}");
    one_listing_left();
    assert_eq!(start_coffee(&mut server, "light")["draft"]["status"], "waiting");
    let warmer = |degrees| json!({"action": "update", "profile_id": "lever", "temperature": degrees});
    for arguments in
        [warmer(92), warmer(94), json!({"action": "undo"}), json!({"action": "select", "profile_id": "bloom"})]
    {
        one_listing_left();
        server.call(TOOL, arguments);
    }
    assert_eq!(rig.sent("profiles:list").len(), 6);
    assert_has(&server.call(TOOL, json!({"action": "list"}))["message"], "Restarting");
}
