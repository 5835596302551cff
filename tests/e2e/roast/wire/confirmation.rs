//! Nothing is reported as done until the roaster has said so.

use super::*;

#[track_caller]
fn assert_unconfirmed(text: &str) {
    ["NOT confirmed", "unplug USB"].iter().for_each(|part| assert_says(text, part));
    assert!(!text.contains("Heat is off"), "{text}");
}

#[test]
fn a_roaster_that_is_silent_or_deaf_confirms_nothing_by_any_door() {
    type Trouble = fn(&mut rig::State);
    let troubles: [Trouble; 2] = [|state| state.silent = true, |state| state.deaf = true];
    for trouble in troubles {
        let mut bench = Bench::roasting();
        trouble(&mut bench.rig.state());
        assert_unconfirmed(&bench.server.fails("set_heat", json!({"heat_level_percent": 0})));
        assert_unconfirmed(&bench.server.fails("emergency_stop", json!({})));
        let dropped = bench.home.run(&["call", "drop_beans"]);
        assert!(!dropped.succeeded);
        assert_unconfirmed(&dropped.stdout);

        let state = bench.server.run("get_roast_state");
        assert_unconfirmed(state["roaster_warning"].as_str().unwrap());
        assert_eq!(state["device_state"]["heat_level_percent"], 100, "the roaster's last word");
        assert_eq!(column(&state["events"], "kind"), ["beans_added", "fault"]);
        assert_unconfirmed(state["events"][1]["payload"]["driver_error"].as_str().unwrap());

        bench.rig.recover();
        let state =
            bench.server.state_when("the drop is marked", |state| state["events"][2]["kind"] == "beans_dropped");
        assert!(state["device_state"]["heat_level_percent"] == 0 && state["roaster_warning"].is_null(), "{state}");
    }
}

#[test]
fn a_cut_by_the_policy_is_not_announced_as_done_either() {
    let mut bench = Bench::roasting();
    bench.rig.state().deaf = true;
    bench.rig.read(231, 240);
    let state = bench.server.alerted("over_temperature");
    let alert = state["alerts"].as_array().unwrap().iter().find(|alert| alert["code"] == "over_temperature").unwrap();
    assert_unconfirmed(alert["message"].as_str().unwrap());
    assert!(!column(&state["events"], "kind").contains(&"beans_dropped"));
}

#[test]
fn the_doors_time_counts_only_once_it_is_open() {
    let mut bench = Bench::roasting();
    bench.rig.state().deaf = true;
    bench.rig.state().speed = 100;
    bench.server.fails("drop_beans", json!({}));
    bench.server.fails("emergency_stop", json!({}));
    assert_eq!(bench.rig.next(2), [DROPPED; 2], "minutes have passed, and the beans are still in");
}

#[test]
fn a_stop_with_no_session_is_not_confirmed_by_a_port_with_no_roaster() {
    let home = Home::new();
    let rig = Rig::start(&home, "");
    rig.state().silent = true;
    let stopped = home.run(&["call", "emergency_stop"]);
    assert!(!stopped.succeeded && rig.sent().contains(&STOPPED));
    assert_unconfirmed(&stopped.stdout);
    assert!(!home.path().join(NOTE).exists());
}
