//! A roaster whose owner was killed.

use std::process::Stdio;

use super::*;
use crate::support::Background;

/// A hot roast at full heat, whose server is gone, and with it the only settings that named the roaster.
fn abandoned() -> (Rig, Home) {
    let Bench { server, rig, home } = Bench::roasting();
    eventually("the port is noted", || home.path().join(NOTE).exists().then_some(()));
    std::fs::remove_file(home.path().join("coffee-roaster-mcp.yaml")).unwrap();
    drop(server);
    rig.replug();
    (rig, home)
}

fn start(home: &Home, arguments: &[&str]) -> Background {
    let log = std::fs::File::create(home.path().join("stderr")).unwrap();
    Background(home.command().args(arguments).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(log).spawn().unwrap())
}

fn cool_down(rig: &Rig) {
    rig.state().speed = 100;
    rig.read(40, 40);
    rig.shows(OFF);
}

#[test]
fn the_next_server_page_or_roast_command_holds_it_until_it_is_cool() {
    let commands: [&[&str]; 5] = [
        &["serve"],
        &["serve", "--only", "espresso"],
        &["web", "--port", "0"],
        &["call", "get_roast_state"],
        &["roast", "arm"],
    ];
    let hold = |command: &[&str]| {
        let (rig, home) = abandoned();
        let mut process = start(&home, command);
        rig.shows(HELD);
        eventually("it says so", || read(&json!(home.path().join("stderr"))).contains("left running").then_some(()));
        drop(process.0.stdin.take());
        let lowered = home.run(&["call", "set_heat", r#"{"heat_level_percent": 0}"#]).ok().json();
        assert_says(lowered["roaster_warning"].as_str().unwrap(), "left running");
        home.run(&["call", "stop_cooling"]).ok();
        assert_eq!(rig.next(4), [HELD; 4], "{command:?}");

        cool_down(&rig);
        eventually("the note is gone", || (!home.path().join(NOTE).exists()).then_some(()));
        if command[0] != "web" {
            process.0.wait().unwrap();
        }
    };
    std::thread::scope(|scope| commands.into_iter().for_each(|command| drop(scope.spawn(move || hold(command)))));
}

#[test]
fn a_page_that_was_already_open_takes_over() {
    let home = Home::new();
    let _page = Background::announcing(home.command().args(["web", "--port", "0"]));
    let Bench { server, rig, home: _home } = Bench::roasting_in(home, "");
    assert_eq!(rig.next(3), [HEATING; 3]);
    drop(server);
    rig.replug();
    rig.shows(HELD);
}

#[test]
fn other_commands_warn_and_send_nothing() {
    let (rig, home) = abandoned();
    let sent = rig.sent().len();
    for command in [&["audit"][..], &["call", "read_knowledge"], &["serve", "--demo"]] {
        assert_says(&home.run(command).stderr, "THE ROASTER WAS LEFT RUNNING");
    }
    let checks = home.run(&["doctor", "--only", "roast", "--json"]).json()["checks"].take();
    let failed = checks.as_array().unwrap().iter().find(|check| check["ok"] == false).unwrap();
    assert_says(failed["detail"].as_str().unwrap(), "demitasse call emergency_stop");
    std::fs::write(home.path().join("config.toml"), "[[[").unwrap();
    assert_says(&home.run(&["audit"]).stderr, "THE ROASTER WAS LEFT RUNNING");
    std::fs::write(home.path().join("config.toml"), "log = 'loud'").unwrap();
    assert_says(&home.run(&["audit"]).stderr, "THE ROASTER WAS LEFT RUNNING");
    assert_eq!(rig.sent().len(), sent);
}

#[test]
fn no_setting_prevents_the_hold_or_silences_it() {
    let cases: [(&[&str], &str, &str); 4] = [
        (&["serve"], "[[[", "cannot read the config file"),
        (&["web", "--port", "0"], "log = 'loud'", "the log level is 'loud'"),
        (&["call", "get_roast_state"], "[[[", "cannot read the config file"),
        (&["roast", "arm"], "log = 'error'", "this process stays"),
    ];
    let hold = |(command, config, said): (&[&str], &str, &str)| {
        let (rig, home) = abandoned();
        std::fs::write(home.path().join("config.toml"), config).unwrap();
        let mut process = start(&home, command);
        rig.shows(HELD);
        for words in ["It is sent heat 0", said] {
            eventually(words, || read(&json!(home.path().join("stderr"))).contains(words).then_some(()));
        }
        cool_down(&rig);
        assert!(!process.0.wait().unwrap().success());
    };
    std::thread::scope(|scope| cases.into_iter().for_each(|case| drop(scope.spawn(move || hold(case)))));
}

#[test]
fn the_state_during_a_hold_is_the_roasters_own() {
    let (rig, home) = abandoned();
    rig.read(205, 215);
    let mut server = home.serve();
    let state = server.state_when("the probes are read", |state| state["device_state"]["bean_temp_c"] == 205);
    assert_eq!(
        json!([state["interrupted"], state["heat_level_percent"], state["fan_level_percent"]]),
        json!([true, 0, 100])
    );
    assert_says(state["roaster_warning"].as_str().unwrap(), "Bean 205 °C, environment 215 °C");
    server.run("drop_beans");
    assert!(server.run("get_roast_state")["cooling_runs_on_seconds"].as_f64() > Some(200.0));
}

#[test]
fn a_roast_that_has_its_owner_is_no_cause_for_a_warning() {
    let bench = Bench::roasting();
    assert_eq!(bench.home.run(&["audit"]).ok().stderr, "");
    assert!(bench.home.serve().run("get_roast_state")["roaster_warning"].is_null());
    assert_eq!(bench.rig.next(3), [HEATING; 3]);
}

#[test]
fn a_stop_from_a_terminal_keeps_the_door_shut_until_it_is_cool() {
    let (rig, home) = abandoned();
    let mut stop = start(&home, &["call", "emergency_stop"]);
    rig.shows(STOPPED);
    assert_eq!(rig.next(5), [STOPPED; 5]);
    cool_down(&rig);
    assert!(stop.0.wait().unwrap().success());
    assert_says(&home.run(&["call", "emergency_stop"]).ok().stdout, "Only a simulated roaster");
}

#[test]
fn a_port_that_is_gone_is_tried_until_it_is_back_and_no_mock_takes_its_place() {
    let (rig, home) = abandoned();
    rig.unplug();
    let mut server = home.serve();
    assert_says(server.run("get_roast_state")["roaster_warning"].as_str().unwrap(), "nothing holds it");
    assert_says(&server.fails("emergency_stop", json!({})), "NOT confirmed");
    assert_says(&server.fails("start_roast_session", json!({})), "is in use");
    rig.recover();
    rig.shows(HELD);
}

#[test]
fn a_note_from_a_newer_demitasse_is_left_alone_and_prevents_no_stop() {
    let home = Home::new();
    let rig = Rig::start(&home, "");
    let newer = r#"{"version": 2, "roasters": []}"#;
    std::fs::write(home.path().join(NOTE), newer).unwrap();
    assert_says(&home.run(&["audit"]).stderr, "a newer Demitasse wrote");

    let mut server = home.serve();
    assert_says(&server.fails("start_roast_session", json!({})), "a newer Demitasse wrote");
    server.run("emergency_stop");
    rig.shows(STOPPED);
    server.run("stop_cooling");
    cool_down(&rig);
    drop(server.process.0.stdin.take());
    server.process.0.wait().unwrap();
    assert_eq!(read(&json!(home.path().join(NOTE))), newer);
}

#[test]
fn the_note_of_the_first_release_is_understood() {
    let home = Home::new();
    let rig = Rig::start(&home, "");
    std::fs::remove_file(home.path().join("coffee-roaster-mcp.yaml")).unwrap();
    let roaster = json!({"driver": "hottop_kn8828b_2k_plus", "port": rig.port, "baudrate": 115200, "temperature_unit": "celsius"});
    std::fs::write(home.path().join(NOTE), json!({"version": 1, "roaster": roaster}).to_string()).unwrap();
    let _server = home.serve();
    rig.shows(HELD);
}
