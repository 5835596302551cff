//! The MCP server and the command line, whatever the tools.

#[cfg(target_os = "linux")]
mod idle;

use serde_json::json;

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

#[test]
fn completions_need_no_settings() {
    let home = Home::new();
    std::fs::write(home.path().join("config.toml"), "not TOML").unwrap();
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(home.run(&["completions", shell]).ok().stdout.contains("hottop-validate"), "{shell}");
    }
}

#[test]
fn a_reader_that_has_had_enough_is_no_error() {
    let home = Home::new();
    for arguments in [&["export"][..], &["export", "--json"], &["call"], &["audit"], &["instructions"]] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let ran = Ran::from(home.command().args(arguments).stdout(writer));
        assert!(ran.succeeded && ran.stderr.is_empty(), "{arguments:?}: {ran:?}");
    }
}
