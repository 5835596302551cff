//! The link to the machine, and `diagnose_connection`.

use std::io::{Read, Write};
use std::net::TcpListener;

use serde_json::json;

use super::rig::{Rig, assert_has};
use crate::support::{Home, Ran, eventually};

/// Something that is not a GaggiMate, and answers every request alike.
fn home_pointing_at(answer: String) -> Home {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let home = Home::new().with("GAGGIMATE_HOST", &listener.local_addr().unwrap().to_string());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let _ = stream.read(&mut [0; 4096]).and_then(|_| stream.write_all(answer.as_bytes()));
        }
    });
    home.with("GAGGIMATE_REQUEST_TIMEOUT", "100")
}

#[test]
fn twenty_calls_at_once_share_one_socket() {
    let rig = Rig::with_options(&["--delay-ms", "20"]).with("GAGGIMATE_IDLE_TIMEOUT", "1000");
    let mut server = rig.serve();
    let calls = [
        ("manage_profile", json!({"action": "list"})),
        ("manage_shot_notes", json!({"action": "get", "shot_id": 2})),
        ("analyze_shot", json!({"shot_id": 3})),
        ("list_recent_shots", json!({})),
    ];
    let sent: Vec<_> =
        calls.iter().cycle().take(20).map(|(tool, given)| server.send_call(tool, given.clone())).collect();
    for id in sent {
        let response = server.receive(id);
        assert_eq!(response["result"]["isError"], false, "{response}");
    }
    assert_eq!(rig.wire()["sockets_opened"], 1);
}

#[test]
fn nothing_is_connected_before_it_is_needed_or_kept_when_idle() {
    let rig = Rig::new().with("GAGGIMATE_IDLE_TIMEOUT", "0.2");
    let mut server = rig.serve();
    server.tools();
    assert!(rig.requests().is_empty());
    server.call("manage_profile", json!({"action": "list"}));
    eventually("the socket is closed", || (rig.wire()["sockets_open"] == 0).then_some(()));
    server.call("manage_profile", json!({"action": "list"}));
    assert_eq!(rig.wire()["sockets_opened"], 2);
}

#[test]
fn reads_survive_dropped_connections_and_cut_replies() {
    let rig = Rig::new();
    let mut server = rig.serve();
    rig.control("trouble", json!({"kinds": ["drop", "cut", "updating"], "times": 3}));
    assert_eq!(server.call("analyze_shot", json!({"shot_id": 4}))["incomplete"], false);
    rig.control("trouble", json!({"kinds": ["drop", "cut"], "times": 2, "on": "profiles:list"}));
    assert_eq!(server.call("manage_profile", json!({"action": "list"}))["count"], rig.profiles().len());
}

#[test]
fn a_stalled_machine_is_a_timeout_and_the_next_call_works() {
    let rig = Rig::new().with("GAGGIMATE_REQUEST_TIMEOUT", "0.3");
    let mut server = rig.serve();
    rig.control("trouble", json!({"kinds": ["stall"], "on": "i"}));
    assert_has(server.fails("analyze_shot", json!({"shot_id": 4})), "[timeout]");
    assert_has(server.fails("manage_profile", json!({"action": "list"})), "[timeout]");
    rig.control("trouble", json!(null));
    eventually("it answers", || {
        (server.result("manage_profile", json!({"action": "list"}))["isError"] == false).then_some(())
    });
}

#[test]
fn the_host_is_read_as_people_type_it_and_no_proxy_is_used() {
    let rig = Rig::new();
    let typed = format!("  HTTP://{}/history  ", rig.address);
    let mut command = rig.home.command();
    command
        .env("GAGGIMATE_HOST", "127.0.0.1:0")
        .env("gaggimate_gaggimate_host", typed)
        .env("GAGGIMATE_PROTOCOL", "http");
    command.env("http_proxy", "http://127.0.0.1:0").env("no_proxy", "").env("NO_PROXY", "");
    let diagnostics = Ran::from(command.args(["call", "diagnose_connection"])).ok().json()["diagnostics"].take();
    assert_eq!(diagnostics["host"], rig.address);
    assert_eq!(diagnostics["tests"]["websocket"]["accessible"], true, "{diagnostics}");
    let asked: Vec<_> =
        rig.requests().iter().filter_map(|request| request["http"].as_str().map(String::from)).collect();
    assert_eq!(asked, ["GET /api/history/index.bin", "GET /ws"]);
}

#[test]
fn a_machine_that_is_off_is_an_error_and_a_diagnosis() {
    let home = Home::new();
    let mut server = home.serve();
    assert_has(server.fails("list_recent_shots", json!({})), "[device_unreachable]");
    assert_has(server.fails("manage_profile", json!({"action": "list"})), "[device_unreachable]");
    let diagnostics = server.call("diagnose_connection", json!({}))["diagnostics"].take();
    assert_eq!(diagnostics["status"], "port_closed");
    assert_has(&diagnostics["recommendations"], "GAGGIMATE_HOST");
}

#[test]
fn tls_is_used_when_asked_for() {
    let rig = Rig::new().with("GAGGIMATE_PROTOCOL", "wss");
    let mut server = rig.serve();
    assert_eq!(
        server.call("diagnose_connection", json!({}))["diagnostics"]["tests"]["https_endpoint"]["accessible"],
        false
    );
    server.fails("manage_profile", json!({"action": "list"}));
    assert!(rig.requests().is_empty(), "nothing may be said in plain text");
}

#[test]
fn a_bad_setting_is_named_by_the_tools_that_need_it() {
    let home = Home::new().with("GAGGIMATE_HOST", "ftp://127.0.0.1:0");
    assert_has(home.serve().fails("list_recent_shots", json!({})), "GAGGIMATE_HOST is 'ftp://");
}

#[test]
fn redirects_pages_and_huge_replies_are_refused() {
    let elsewhere = Rig::new();
    for (answer, cause) in [
        (format!("302 Found\r\nlocation: http://{}/api/status\r\n\r\n", elsewhere.address), "HTTP 302"),
        ("200 OK\r\n\r\n<html>A router</html>".into(), "not a GaggiMate"),
        ("200 OK\r\ncontent-length: 999999999\r\n\r\n".into(), "over the limit"),
    ] {
        let home = home_pointing_at(format!("HTTP/1.0 {answer}"));
        assert_has(home.serve().fails("list_recent_shots", json!({})), cause);
    }
    assert!(elsewhere.requests().is_empty());
}
