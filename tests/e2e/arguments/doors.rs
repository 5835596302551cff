//! The same rules over MCP on stdio and HTTP, from the terminal and from the page.

use serde_json::{Value, json};

use super::NOTES;
use crate::espresso::rig::{CLEAN_SHOT, Rig, assert_has};
use crate::support::http::Client;
use crate::support::{Background, Home};

/// Calls a tool with its arguments as written, and gives the reply's JSON.
type Door<'a> = &'a mut dyn FnMut(&str, &str) -> Value;

fn call_message(tool: &str, arguments: &str) -> String {
    format!(
        r#"{{"jsonrpc":"2.0","id":900,"method":"tools/call","params":{{"name":"{tool}","arguments":{arguments}}}}}"#
    )
}

fn through_each_door(home: &Home, check: impl Fn(Door)) {
    let mut server = home.serve();
    check(&mut |tool, arguments| {
        server.write(&call_message(tool, arguments));
        server.receive(900)["result"]["structuredContent"].take()
    });

    check(&mut |tool, arguments| {
        let ran = home.run(&["call", tool, arguments]);
        if ran.stdout.is_empty() { json!({"error": ran.stderr}) } else { ran.json() }
    });

    let (_page, link) = Background::announcing(home.command().args(["web", "--port", "0"]));
    check(&mut |tool, arguments| Client::to(&link).post(&format!("/api/tools/{tool}"), &arguments).json());

    let (_server, link) = Background::announcing(home.command().args(["serve", "--http", "127.0.0.1:0"]));
    let mut client = Client::to(&link);
    let hello =
        json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "a", "version": "1"}});
    let head = client.post("/mcp", &json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": hello})).head;
    client.headers.extend(head.lines().find(|line| line.starts_with("mcp-session-id")).map(String::from));
    client.post("/mcp", &json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
    check(&mut |tool, arguments| {
        let events = String::from_utf8(client.post("/mcp", &call_message(tool, arguments)).bytes()).unwrap();
        let mut messages = events.lines().filter_map(|line| serde_json::from_str(line.strip_prefix("data:")?).ok());
        messages.find_map(|message: Value| message.pointer("/result/structuredContent").cloned()).expect(&events)
    });
}

fn nested(levels: usize) -> String {
    "[".repeat(levels) + &"]".repeat(levels)
}

#[test]
fn names_filling_and_mistakes_are_read_alike() {
    let rig = Rig::new();
    through_each_door(&rig.home, |call| {
        let noted = json!({"id": CLEAN_SHOT, "grind": "12", "dose_g": 18, "taste": r#"{"body": 4}"#});
        call(NOTES, &noted.to_string());
        let filled = json!({"shot_id": CLEAN_SHOT, "grind_setting": "", "dose_in": 0, "rating": 3});
        let brew = call(NOTES, &filled.to_string())["brew"].take();
        assert_eq!(json!([brew["grind"], brew["dose_g"], brew["taste"]]), json!(["12", 18, {"body": 4}]));

        assert_eq!(call("list_recent_shots", "null")["limit"], 10);
        assert_eq!(call("list_recent_shots", r#""{\"limit\": 3}""#)["limit"], 3);
        let dry_run = r#"{"action": "create", "template": "turbo", "dry_run": true}"#;
        assert_has(&call("manage_profile", dry_run)["error"], "Did you mean preview?");
        assert_has(&call("list_recent_shots", "[3]")["error"], "must be one JSON object");
        for levels in [101, 5000] {
            let deep = format!(r#"{{"action": "create", "phases": {}}}"#, nested(levels));
            assert_has(&call("manage_profile", &deep)["error"], "phases nests more than 100 levels deep");
        }
    });
    assert!(rig.sent("profiles:save").is_empty());
}

#[test]
fn no_mistake_blocks_a_stop_a_drop_or_less_heat() {
    let home = Home::new();
    let mut owner = home.serve();
    owner.call("start_roast_session", json!({}));
    let (owner, deep) = (std::cell::RefCell::new(owner), format!(r#""why": {}"#, nested(5000)));
    through_each_door(&home, |call| {
        for (lower, percent) in [(r#""heat_level_percent": 30"#, 30), (r#""level": "0%""#, 0)] {
            owner.borrow_mut().call("set_heat", json!({"heat_level_percent": 60}));
            let reply = call("set_heat", &format!("{{{lower}, {deep}}}"));
            assert_eq!(json!([reply["heat_level_percent"], reply["ignored_arguments"]]), json!([percent, ["why"]]));
        }
    });
    through_each_door(&home, |call| {
        for (arguments, ignored) in [
            ("null", json!(null)),
            ("[1]", json!(null)),
            (r#""smoke!""#, json!(null)),
            (r#"{"reason": {"a": 1}}"#, json!(["reason"])),
            (r#"{"expected_session_id": "another"}"#, json!(["expected_session_id"])),
            (&format!("{{{deep}}}"), json!(["why"])),
        ] {
            let stopped = call("emergency_stop", arguments);
            assert_eq!(json!([stopped["verdict"], stopped["ignored_arguments"]]), json!(["emergency_stop", ignored]));
            let dropped = call("drop_beans", arguments);
            assert_eq!(
                json!([dropped["event"]["kind"], dropped["ignored_arguments"]]),
                json!(["beans_dropped", ignored])
            );
        }
    });
}

#[test]
fn any_other_message_that_nests_too_deeply_is_answered() {
    let mut server = Home::new().serve();
    let params = format!(r#"{{"name": "dial-in", "arguments": {{"coffee": {}}}}}"#, nested(5000));
    server.write(&format!(r#"{{"jsonrpc": "2.0", "id": 900, "method": "prompts/get", "params": {params}}}"#));
    assert_has(&server.receive(900)["error"], "nests more than 100 levels deep");
    assert!(!server.tools().is_empty());
}
