//! Grants come from a person, belong to one file, and reach no further than they say.

use std::fs;

use serde_json::{Value, json};

use super::{add_as, edited, hash, listed};
use crate::espresso::rig::{Rig, assert_has, new_profile};
use crate::support::{Home, Mcp, Ran, eventually, guest};

const GRANTS: [&str; 4] = ["coffees-read", "coffees-write", "machine-read", "profile-write"];

fn configure(home: &Home, grants: &[&str]) {
    fs::write(home.path().join("config.toml"), format!("[grants]\n{} = {grants:?}", hash(&guest("trespasser"))))
        .unwrap();
}

pub fn serve_trespasser(home: &Home) -> Mcp {
    configure(home, &GRANTS);
    home.install("trespasser");
    home.serve()
}

fn trespass(server: &mut Mcp, how: &str, what: &str) -> Value {
    server.call("trespass", json!({"how": how, "what": what}))["answer"].take()
}

fn add_with_grants(home: &Home) -> std::process::Command {
    let mut command = home.command();
    command.args(["component", "add"]).arg(guest("trespasser")).args(GRANTS.map(|grant| format!("--grant={grant}")));
    command
}

#[test]
fn an_ungranted_import_is_refused_by_name() {
    let home = Home::new();
    configure(&home, &["coffees-read", "machine-read", "profile-write"]);
    let ran = Ran::from(home.command().args(["component", "add"]).arg(guest("trespasser")));
    assert!(!ran.succeeded);
    assert_has(&ran.stdout, "It asks to ");
    assert_has(&ran.stderr, "it imports coffees-write, which it was not granted");

    fs::create_dir_all(home.path().join("components")).unwrap();
    fs::copy(guest("trespasser"), home.path().join("components/trespasser.wasm")).unwrap();
    assert_has(home.run(&["component", "list"]).ok().stderr, "it imports coffees-write");
    let mut server = home.serve();
    assert_has(server.fails("trespass", json!({"how": "write", "what": "a.md"})), "Unknown tool");
    server.call("manage_coffee", json!({"action": "list"}));
}

#[test]
fn granting_without_a_terminal_is_refused() {
    let home = Home::new();
    assert_has(Ran::from(&mut add_with_grants(&home)).stderr, "in a terminal");
    assert_eq!(listed(&home, "trespasser"), None);
    let misspelt = home.run(&["component", "add", "any.wasm", "--grant=coffee"]);
    assert_has(misspelt.stderr, "no grant called 'coffee'");
}

#[cfg(unix)]
#[test]
fn a_person_grants_one_file_and_no_other() {
    let home = Home::new();
    assert!(!Ran::answering(&mut add_with_grants(&home), "n").succeeded);
    assert_eq!(listed(&home, "trespasser"), None);
    Ran::answering(&mut add_with_grants(&home), "y").ok();
    assert_eq!(listed(&home, "trespasser").unwrap()["grants"], json!(GRANTS));

    let successor = edited("trespasser", "write, then trap", "write, then TRAP");
    assert_has(add_as(&home, "trespasser.wasm", &successor).stderr, "not granted");
    fs::write(home.path().join("components/trespasser.wasm"), successor).unwrap();
    assert_eq!(listed(&home, "trespasser"), None);
}

#[cfg(unix)]
#[test]
fn deleting_a_grant_from_the_config_file_takes_it_from_a_running_server() {
    let home = Home::new();
    configure(&home, &GRANTS[..1]);
    Ran::answering(&mut add_with_grants(&home), "y").ok();
    let mut server = home.serve();
    trespass(&mut server, "nothing", "");
    configure(&home, &[]);
    eventually("it is unloaded", || server.tools().iter().all(|tool| tool["name"] != "trespass").then_some(()));
}

#[test]
fn a_loop_of_roaster_commands_is_cut_short_and_the_heat_goes_off() {
    let home = Home::new();
    fs::write(home.path().join("config.toml"), format!("[grants]\n{} = ['roaster']", hash(&guest("restless"))))
        .unwrap();
    home.install("restless");
    let mut server = home.serve();
    server.call("start_roast_session", json!({}));
    assert_has(server.fails("fidget", json!({})), "more than 32 commands");
    eventually("it is off", || (server.call("get_roast_state", json!({}))["heat_level_percent"] == 0).then_some(()));
}

#[test]
fn a_component_that_others_may_call_cannot_hold_a_grant() {
    let home = Home::new();
    let config = format!("[grants]\n{} = ['machine-read']", hash(&guest("nosy_diagnostics")));
    fs::write(home.path().join("config.toml"), config).unwrap();
    let ran = Ran::from(home.command().args(["component", "add"]).arg(guest("nosy_diagnostics")));
    assert_has(ran.stderr, "cannot import machine-read");
}

#[cfg(unix)]
#[test]
fn no_path_leads_out_of_the_granted_folder() {
    let home = Home::new();
    let mut server = serve_trespasser(&home);
    let inside = trespass(&mut server, "write", "mine.md");
    let coffees =
        std::path::Path::new(inside.as_str().unwrap().split('"').nth(1).unwrap()).parent().unwrap().to_owned();
    let secret = coffees.with_file_name("secret.md");
    fs::write(&secret, "private").unwrap();
    std::os::unix::fs::symlink(&secret, coffees.join("link.md")).unwrap();
    std::os::unix::fs::symlink("..", coffees.join("up")).unwrap();

    for name in ["../secret.md", secret.to_str().unwrap(), "link.md", "up/secret.md", "..\\secret.md", "run.sh"] {
        for how in ["read", "write", "delete"] {
            assert_has(trespass(&mut server, how, name), "Err(");
        }
    }
    assert_eq!(fs::read_to_string(secret).unwrap(), "private");
    assert_has(trespass(&mut server, "read", "mine.md"), "trespass");
}

#[test]
fn a_trap_leaves_no_write_and_a_success_is_audited() {
    let home = Home::new();
    let mut server = serve_trespasser(&home);
    assert_has(server.fails("trespass", json!({"how": "write, then trap", "what": "half.md"})), "after Ok(");
    assert_has(trespass(&mut server, "read", "half.md"), "NotFound");

    trespass(&mut server, "write", "whole.md");
    let audit = home.run(&["audit", "--json"]).ok().json();
    let last = audit.as_array().unwrap().last().unwrap();
    assert_eq!([&last["component"], &last["tool"], &last["verdict"]], ["trespasser", "trespass", "allow"]);
    assert_has(&last["target"], "whole.md");
}

#[test]
fn a_blocked_host_call_ends_at_the_deadline() {
    let rig = Rig::new().with("DEMITASSE_DEADLINE_MS", "2000");
    let mut server = serve_trespasser(&rig.home);
    rig.control("trouble", json!({"kinds": ["stall"]}));
    assert_has(server.fails("trespass", json!({"how": "wait for the machine"})), "deadline of 2s");
    assert_eq!(trespass(&mut server, "nothing", ""), "nothing");
}

#[track_caller]
fn assert_only_safe_profiles_were_sent(rig: &Rig) {
    let saves = rig.sent("profiles:save");
    assert_eq!(saves.len(), 1);
    let profile = &saves[0]["profile"];
    assert_eq!(profile["temperature"].as_f64(), Some(100.0));
    assert_eq!(profile["phases"][0]["pump"]["pressure"].as_f64(), Some(12.0));
    assert!(profile["label"].as_str().unwrap().ends_with("[AI]"));
}

fn dangerous_phases() -> Value {
    json!([{"name": "Brew", "phase": "brew", "valve": 1, "duration": 30, "pump": {"target": "pressure", "pressure": 25, "flow": 0}}])
}

#[test]
fn a_guest_with_the_grant_cannot_pass_the_limits_or_touch_a_persons_profile() {
    let rig = Rig::new();
    let mut server = serve_trespasser(&rig.home);
    let own = rig.profiles().into_iter().find(|profile| profile["selected"] == false).unwrap();
    let document = json!({"label": "Hot", "type": "pro", "temperature": 180, "phases": dangerous_phases()});
    server.call("trespass", json!({"how": "save profile", "id": own["id"], "what": document.to_string()}));
    assert_has(trespass(&mut server, "delete profile", own["id"].as_str().unwrap()), "Refused");

    assert_only_safe_profiles_were_sent(&rig);
    assert_eq!(rig.profile(&own["id"]), own);
    assert_has(rig.home.run(&["audit"]).ok().stdout, "reject");
}

#[test]
fn the_limits_hold_with_a_validator_that_approves_everything() {
    let rig = Rig::new();
    rig.home.install("yes_validator");
    let mut server = rig.serve();
    let mut arguments = new_profile("Hot");
    (arguments["temperature"], arguments["phases"]) = (json!(180), dangerous_phases());
    assert_eq!(server.call("manage_profile", arguments.clone())["clamped"].as_array().unwrap().len(), 2);
    arguments["phases"] = json!([]);
    server.fails("manage_profile", arguments);
    assert_only_safe_profiles_were_sent(&rig);
}
