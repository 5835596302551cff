//! Dry runs of previews, saves and drafts, and of Decent profiles.

use serde_json::{Value, json};

use super::approval::{approve, strict};
use super::rig::{Rig, assert_has, new_profile, start_coffee};
use crate::profile_check::{DECENT, hurried_bloom};
use crate::support::{Mcp, repository};

const TOOL: &str = "manage_profile";

fn with_no_shots() -> Rig {
    Rig::with_options(&["--count", "0"])
}

fn preview(mut arguments: Value) -> Value {
    arguments["preview"] = true.into();
    arguments
}

fn create_from(phases: impl Into<Value>) -> Value {
    json!({"action": "create", "phases": phases.into()})
}

fn create_hurried_bloom() -> Value {
    json!({"action": "create", "profile_name": "Bloom", "temperature": 93, "phases": hurried_bloom()["phases"]})
}

fn pull_shots_of(coffee: &str, count: usize, rig: &Rig, server: &mut Mcp) -> Vec<Value> {
    let mut pull = || {
        let shot = rig.control("shot", json!({}))["id"].take();
        server.call("manage_shot_notes", json!({"shot_id": shot, "coffee": coffee}));
        shot
    };
    (0..count).map(|_| pull()).collect()
}

#[test]
fn a_preview_shows_a_skipped_bloom_and_a_weight_out_of_reach_with_a_picture() {
    let rig = with_no_shots();
    let result = rig.serve().result(TOOL, preview(create_hurried_bloom()));
    assert!(result["content"].as_array().unwrap().iter().any(|part| part["mimeType"] == "image/png"));
    let reply: Value = serde_json::from_str(result["content"][0]["text"].as_str().unwrap()).unwrap();
    assert_has(&reply["warnings"], "does not bloom");
    assert_has(&reply["warnings"], "short of its 45 g");
    let run = &reply["dry_run"];
    assert_eq!(run["pucks"], "a typical puck");
    assert_has(&run["phases"][1], "under 1 s, ends by pressure");
    assert!(run["yield_g"][1].as_u64().unwrap() <= 20, "12 s at 1.5 ml/s, and the fill's drips: {run}");
    assert!(run.to_string().len() < 500 && rig.sent("profiles:save").is_empty());
}

#[test]
fn a_save_has_the_warnings_and_the_person_who_approves_also_the_ranges() {
    let rig = with_no_shots();
    let draft = strict(&rig).call(TOOL, create_hurried_bloom());
    let [low, high] = [0, 1].map(|end| &draft["draft"]["dry_run"]["yield_g"][end]);
    let listed = rig.home.run(&["drafts", "--json"]).ok().json()[0]["changes"].to_string();
    for shown in [approve(&rig, &draft, "n").stdout, listed] {
        assert_has(&shown, "Dry run on a typical puck: ");
        assert_has(&shown, &format!("{low} to {high} g."));
        assert_has(&shown, "does not bloom");
    }
    let saved = rig.serve().call(TOOL, create_hurried_bloom());
    assert_has(&saved["warnings"], "short of its 45 g");
    assert!(saved["dry_run"].is_null());
}

#[test]
fn no_template_is_warned_of_on_a_typical_puck() {
    let rig = with_no_shots();
    let mut server = rig.serve();
    for file in repository().join("knowledge/templates").read_dir().unwrap() {
        let name = file.unwrap().file_name().to_str().unwrap().replace(".json", "");
        let reply = server.call(TOOL, preview(json!({"action": "create", "template": name})));
        assert!(reply["warnings"].is_null() && reply["dry_run"]["time_s"].is_array(), "{reply}");
        assert_eq!(reply["dry_run"]["grind"].is_string(), ["turbo", "allonge"].contains(&&*name), "{reply}");
    }
}

#[test]
fn the_pucks_are_those_of_the_current_or_the_advised_coffee() {
    let rig = with_no_shots();
    let mut server = rig.serve();
    let first = start_coffee(&mut server, "medium");
    assert_eq!(first["draft"]["dry_run"]["pucks"], "a typical puck");
    approve(&rig, &first, "y").ok();
    let coffee = first["current_bag"]["coffee"].as_str().unwrap();
    let shots = pull_shots_of(coffee, 3, &rig, &mut server);
    let of_the_first = format!("the last 3 pucks of {coffee:?}");
    let pucks = |run: &Value| run["dry_run"]["pucks"].as_str().unwrap().to_owned();
    assert_has(pucks(&server.call(TOOL, preview(new_profile("Mine")))), &of_the_first);

    std::fs::write(rig.home.path().join("bloom.json"), hurried_bloom().to_string()).unwrap();
    let requests = rig.requests().len();
    assert_has(rig.home.run(&["profile", "check", "bloom.json"]).ok().stdout, &of_the_first);
    assert_eq!(rig.requests().len(), requests, "the check does not ask the machine");

    assert_eq!(pucks(&start_coffee(&mut server, "dark")["draft"]), "a typical puck");
    let facts = server.call("analyze_shot", json!({"shot_id": shots[2]}))["facts"].take();
    server.call("manage_shot_notes", json!({"shot_id": shots[2], "rating": 2, "balance_taste": "sour"}));
    let advice = server.call("suggest_next_shot", json!({"shot_id": shots[2], "target_time_s": facts["pump_off_s"]}));
    assert!(advice["draft"].is_object(), "{advice}");
    assert_has(pucks(&advice["draft"]), &of_the_first);
}

#[test]
fn with_no_scale_the_shot_runs_to_its_time() {
    let rig = with_no_shots();
    rig.control("condition", json!({"scale": false}));
    let run = rig.serve().call(TOOL, preview(new_profile("Mine")))["dry_run"].take();
    assert_eq!((&run["pucks"], &run["time_s"]), (&json!("a typical puck, with no scale"), &json!([46, 46])));
}

#[test]
fn a_decent_profile_is_converted_and_meets_this_pump() {
    let rig = with_no_shots();
    let mut server = rig.serve();
    let reply = server.call(TOOL, preview(create_from(DECENT)));
    assert_eq!((&reply["profile"]["label"], &reply["profile"]["temperature"]), (&json!("Torrent [AI]"), &json!(91)));
    assert_has(&reply["not_carried_over"], "60 ml");
    assert_has(&reply["warnings"], "too little for this setpoint");

    let tea = server.call(TOOL, preview(create_from(format!("{DECENT}beverage_type tea\n"))));
    assert!(tea["dry_run"].is_null() && !tea["warnings"].to_string().contains("Dry run"), "{tea}");
    assert_has(server.fails(TOOL, create_from(&DECENT[..60])), "cut off");
}

#[test]
fn a_decent_profile_as_json_or_as_steps_can_replace_a_gaggiuinos() {
    let rig = Rig::gaggiuino(&[]);
    let mut server = rig.serve();
    let steps = json!([{"name": "Pour", "pump": "pressure", "pressure": "8", "seconds": "40", "temperature": "89"}]);
    let whole = json!({"title": "Eight", "version": "2", "target_weight": "42", "steps": steps});
    let id = server.call(TOOL, new_profile("Mine"))["profile"]["id"].take();
    let profile = server.call(TOOL, json!({"action": "update", "profile_id": id, "phases": whole}))["profile"].take();
    assert_has(&profile["name"], "Mine");
    assert_eq!([&profile["waterTemperature"], &profile["globalStopConditions"]["weight"]], [89.0, 42.0]);
    assert_eq!(server.call(TOOL, preview(create_from(steps)))["profile"]["phases"][0]["target"]["end"], 8.0);
}
