//! The MCP server and the command line, whatever the tools.

use serde_json::json;

use crate::espresso::rig::Rig;
use crate::support::{Home, Mcp, Ran};

#[test]
fn tools_are_listed_without_compiling_anything() {
    let home = Home::new();
    let cache = home.path().join("empty-cache");
    let mut server = Mcp::start(home.command().env("DEMITASSE_CACHE", &cache).arg("serve"));
    for tool in server.tools() {
        assert!(tool["annotations"]["readOnlyHint"].is_boolean(), "{tool}");
        assert_eq!(tool["inputSchema"]["type"], "object");
    }
    assert_eq!(server.greeting["serverInfo"]["name"], "demitasse");
    assert!(!cache.exists());
}

#[test]
fn an_unknown_tool_is_a_tool_error() {
    let home = Home::new();
    assert_eq!(home.serve().fails("brew", json!({})), "Unknown tool: brew");
    assert!(!home.run(&["call", "brew"]).succeeded);
}

#[test]
fn a_client_that_leaves_before_greeting_is_no_error() {
    let ran = Home::new().run(&["serve"]);
    assert!(ran.succeeded && ran.stdout.is_empty(), "{ran:?}");
}

#[test]
fn a_bad_setting_is_named() {
    let home = Home::new();
    let ran = Ran::from(home.command().env("DEMITASSE_DEADLINE_MS", "soon").arg("call"));
    assert!(!ran.succeeded && ran.stderr.contains("DEMITASSE_DEADLINE_MS is 'soon'"), "{ran:?}");
    std::fs::write(home.path().join("config.toml"), "deadline_ms = \"later\"").unwrap();
    let ran = Ran::from(home.command().env_remove("DEMITASSE_DEADLINE_MS").arg("call"));
    assert!(ran.stderr.contains("DEMITASSE_DEADLINE_MS is 'later'"), "{ran:?}");
}

#[test]
fn the_tour_needs_no_set_up_and_says_that_it_is_simulated() {
    let home = Home::new();
    for _ in 0..2 {
        let tour = home.run(&["demo"]).ok().stdout;
        for part in ["SIMULATED", "indicated", "sent temperature as 100"] {
            assert!(tour.contains(part), "no {part:?} in {tour}");
        }
    }
}

#[test]
fn the_configuration_that_doctor_prints_starts_a_working_server() {
    let rig = Rig::new();
    let report = rig.home.run(&["doctor", "--json"]).ok().json();
    let launch = &report["mcpServers"]["demitasse"];
    let mut command = std::process::Command::new(launch["command"].as_str().unwrap());
    command.env_clear().args(launch["args"].as_array().unwrap().iter().map(|word| word.as_str().unwrap()));
    command.envs(launch["env"].as_object().unwrap().iter().map(|(name, value)| (name, value.as_str().unwrap())));
    assert_eq!(launch["env"]["GAGGIMATE_HOST"], rig.address);
    assert_eq!(Mcp::start(&mut command).call("list_recent_shots", json!({}))["count"], 6);
}

#[test]
fn doctor_fails_when_the_machine_is_off_unless_only_the_roaster_matters() {
    let home = Home::new();
    let ran = home.run(&["doctor"]);
    assert!(!ran.succeeded && ran.stdout.contains("FAILED  espresso machine"), "{ran:?}");
    home.run(&["doctor", "--only=roast"]).ok();
}

#[cfg(unix)]
#[test]
fn a_tilde_means_the_home_folder_as_it_would_in_a_shell() {
    let home = Home::new();
    std::fs::create_dir(home.path().join("clone")).unwrap();
    std::fs::write(home.path().join("clone/.env"), "GAGGIMATE_MAX_TEMPERATURE=96\nDEMITASSE_LOG=not ours").unwrap();
    let mut command = home.command();
    command.env("HOME", home.path()).env("DEMITASSE_HOME", "~/data").env("GAGGIMATE_MCP_DIR", "~/clone");
    let report = Ran::from(command.args(["doctor", "--json", "--only=roast"])).ok().json();
    let variables = &report["mcpServers"]["demitasse"]["env"];
    assert_eq!(variables["GAGGIMATE_MAX_TEMPERATURE"], "96");
    assert_eq!(variables["DEMITASSE_HOME"], home.path().join("data").to_str().unwrap());
}
