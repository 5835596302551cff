//! The MCP server and the command line, whatever the tools.

use serde_json::json;

use crate::support::{Home, Ran};

#[test]
fn tools_are_listed_without_compiling_anything() {
    let home = Home::new();
    let cache = home.path().join("empty-cache");
    let mut server = crate::support::Mcp::start(home.command().env("DEMITASSE_CACHE", &cache).arg("serve"));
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
