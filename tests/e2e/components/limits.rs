//! A guest that misbehaves without needing any grant fails its own call and nothing else.

use std::fs::{self, File};

use serde_json::{Value, json};

use super::{UNRULY_TOOL as TOOL, simulated_shots};
use crate::support::{Home, Mcp, eventually};

fn with_unruly_guest() -> Home {
    let home = Home::new();
    home.install("unruly");
    home
}

#[track_caller]
fn is_stopped(home: &Home, arguments: Value, cause: &str) {
    let mut server = home.serve();
    let error = server.fails(TOOL, arguments);
    assert!(error.contains("'unruly'") && error.contains(cause), "{error}");
    assert_eq!(server.call(TOOL, json!({}))["edition"], "edition A");
}

#[test]
fn an_endless_loop_ends_at_the_deadline() {
    let home = with_unruly_guest().with("DEMITASSE_DEADLINE_MS", "2000");
    is_stopped(&home, json!({"how": "loop"}), "deadline of 2s");
}

#[test]
fn memory_is_capped() {
    is_stopped(&with_unruly_guest(), json!({"how": "memory"}), "256 MiB of memory");
}

#[test]
fn many_calls_at_once_share_one_memory_cap() {
    let home = with_unruly_guest();
    let mut server = home.serve();
    let hoard = |ms: u32| json!({"how": "sleep", "ms": ms, "mib": 200});
    (0..10).for_each(|_| drop(server.call(TOOL, hoard(0))));
    let refusal = eventually("a call is refused", || {
        server.send_call(TOOL, hoard(100_000));
        Some(server.result(TOOL, hoard(0))).filter(|result| result["isError"] == true)
    });
    assert!(refusal.to_string().contains("together asked for more than 1024 MiB"), "{refusal}");
}

#[test]
fn deep_recursion_is_stopped() {
    is_stopped(&with_unruly_guest(), json!({"how": "recursion"}), "recursed too deeply");
}

#[test]
fn a_panic_keeps_its_message() {
    is_stopped(&with_unruly_guest(), json!({"how": "panic"}), "the puck exploded");
}

#[test]
fn a_huge_result_is_refused() {
    let home = with_unruly_guest();
    is_stopped(&home, json!({"how": "large result"}), "over 8 MiB");
    is_stopped(&home, json!({"how": "huge result"}), "more than 32 MiB");
}

#[test]
fn a_reply_that_is_not_json_is_refused() {
    is_stopped(&with_unruly_guest(), json!({"how": "not json"}), "not a JSON object");
}

#[test]
fn a_wasi_sleep_cannot_outlast_the_deadline() {
    let home = with_unruly_guest();
    is_stopped(&home, json!({"how": "sleep", "ms": 3_600_000}), "sleep past its deadline");
    home.serve().call(TOOL, json!({"how": "sleep", "ms": 5}));
}

#[test]
fn wasi_handles_are_capped() {
    is_stopped(&with_unruly_guest(), json!({"how": "hoard handles"}), "failed");
}

#[test]
fn wasi_has_no_files_sockets_environment_or_input() {
    let reply = with_unruly_guest().serve().call(TOOL, json!({"how": "look around"}));
    let nothing = json!({"folders": 0, "variables": 0, "arguments": 0, "input": false, "tcp": false, "udp": false});
    assert_eq!(reply["seen"], nothing);
}

#[test]
fn a_log_flood_is_bounded_and_stays_out_of_the_protocol() {
    let home = with_unruly_guest();
    let log = home.path().join("stderr");
    let mut server = Mcp::start(home.command().arg("serve").stderr(File::create(&log).unwrap()));
    server.call(TOOL, json!({"how": "log flood"}));
    assert_eq!(server.unasked, Vec::<Value>::new());
    let log = fs::read_to_string(log).unwrap();
    assert!(log.contains("forged") && log.contains("flood") && log.contains("the rest is dropped"), "{log}");
    assert!(log.len() < 40 << 10 && !log.contains('\x1b'), "{} bytes", log.len());
}

#[test]
fn arguments_over_the_limit_are_refused() {
    let error = with_unruly_guest().serve().fails(TOOL, json!({"how": "a".repeat(3 << 20)}));
    assert!(error.contains("limit of 2 MiB"), "{error}");
}

#[test]
fn nan_in_a_report_is_refused() {
    let home = Home::new();
    simulated_shots(&home, "none", "1");
    home.install("nan_diagnostics");
    let ran = home.run(&["analyze", "none", "--json"]);
    let error = ran.json()[0]["error"].to_string();
    assert!(error.contains("'nan_diagnostics'") && error.contains("peak_pressure_bar is not a finite"), "{error}");

    let mut server = Mcp::start(home.command().args(["serve", "--demo"]));
    assert!(server.fails("analyze_shot", json!({"shot_id": "latest"})).contains("'nan_diagnostics'"));
    server.call("list_recent_shots", json!({}));
}
