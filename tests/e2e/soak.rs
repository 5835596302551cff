//! Mixed calls against a machine that drops, stalls and cuts its answers, with the server killed on the way.

use std::collections::{HashMap, HashSet};
use std::process::Stdio;
use std::time::Duration;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::espresso::rig::{Rig, new_profile};
use crate::support::{Mcp, eventually};

const SHOTS: u32 = 5;
const PROFILE_NAMES: u32 = 40;

#[test]
fn a_short_soak_loses_nothing() {
    soak(1_500, 10);
}

#[test]
#[ignore = "takes minutes: cargo test --release --test e2e -- --ignored --nocapture soak"]
fn the_long_soak_loses_nothing() {
    soak(100_000, 100);
}

enum Write {
    Note { shot: u32, number: u32 },
    Profile(String),
    Entry(String),
}

/// What the server has said that it stored.
#[derive(Default)]
struct Acknowledged {
    latest_note: HashMap<u32, u32>,
    profiles: HashSet<String>,
    entries: Vec<String>,
}

fn pick(random: &mut Rng, number: u32) -> (&'static str, Value, Option<Write>) {
    let shot = random.u32(1..=SHOTS);
    match random.u8(..100) {
        0..5 => {
            let note = json!({"shot_id": shot, "grind_setting": number.to_string()});
            ("manage_shot_notes", note, Some(Write::Note { shot, number }))
        }
        5 => {
            let name = format!("Soak {}", random.u32(..PROFILE_NAMES));
            ("manage_profile", new_profile(&name), Some(Write::Profile(format!("{name} [AI]"))))
        }
        6..8 => {
            let headline = format!("<entry {number}>");
            let entry = json!({"action": "log_entry", "coffee_name": "Soak", "entry_headline": headline});
            ("manage_coffee", entry, Some(Write::Entry(headline)))
        }
        8..15 => ("list_recent_shots", json!({}), None),
        15..20 => ("search_shots", json!({}), None),
        20..25 => ("manage_shot_notes", json!({"shot_id": shot, "action": "get"}), None),
        25..35 => ("manage_user_setup", json!({}), None),
        _ => ("analyze_shot", json!({"shot_id": shot}), None),
    }
}

fn soak(calls: u32, kills: u32) {
    let rig = Rig::new();
    let serve =
        || Mcp::start(rig.home.command().env("GAGGIMATE_REQUEST_TIMEOUT", "1").arg("serve").stderr(Stdio::null()));
    let (mut server, mut random, mut stored) = (serve(), Rng::with_seed(9), Acknowledged::default());
    server.call("manage_coffee", json!({"action": "create", "coffee_name": "Soak", "roaster": "Test"}));
    rig.control("trouble", json!({"kinds": ["drop", "cut", "drop", "cut", "stall"], "every": 199}));

    // The kills fall in the second half, so that the first shows the memory of one long life.
    let (half, mut memory_kib, mut failed) = (calls / 2, Vec::new(), 0);
    for number in 1..=calls {
        let is_killed = number > half && (number - half) % (half / kills) == 0;
        let (tool, arguments, write) = std::iter::repeat_with(|| pick(&mut random, number))
            .find(|(_, _, write)| write.is_some() || !is_killed)
            .unwrap();
        if is_killed {
            server.send_call(tool, arguments);
            std::thread::sleep(Duration::from_micros(random.u64(..15_000)));
            drop(server);
            server = serve();
            continue;
        }
        let result = server.result(tool, arguments);
        assert_ne!(result["structuredContent"]["error_code"], "component_failed", "{result}");
        match write {
            _ if result["isError"] == true => failed += 1,
            Some(Write::Note { shot, number }) => drop(stored.latest_note.insert(shot, number)),
            Some(Write::Profile(label)) => drop(stored.profiles.insert(label)),
            Some(Write::Entry(headline)) => stored.entries.push(headline),
            None => {}
        }
        if cfg!(target_os = "linux") && [half / 2, half].contains(&number) {
            memory_kib.push(server.process.memory_kib("RssAnon"));
        }
    }
    println!("{calls} calls, {kills} kills, {failed} calls failed; private memory in KiB: {memory_kib:?}");
    assert!(memory_kib.windows(2).all(|pair| pair[1] < pair[0] + 4096), "{memory_kib:?}");
    rig.control("trouble", Value::Null);
    stored.check(&rig);
}

impl Acknowledged {
    fn check(&self, rig: &Rig) {
        let mut server = rig.serve();
        let journal = server.call("manage_coffee", json!({"action": "read", "coffee_name": "Soak"}));
        for headline in &self.entries {
            assert_eq!(journal["content"].as_str().unwrap().matches(headline).count(), 1, "{headline}");
        }

        let labels: Vec<_> =
            rig.profiles().iter().map(|profile| profile["label"].as_str().unwrap().to_owned()).collect();
        let distinct: HashSet<_> = labels.iter().cloned().collect();
        assert!(distinct.len() == labels.len() && distinct.is_superset(&self.profiles), "{labels:?}");

        // A write that was killed before its answer may have landed too, and is newer.
        for (shot, number) in &self.latest_note {
            eventually(&format!("shot {shot} has note {number} or a later one"), || {
                let on_machine: u32 = rig.note(&shot.to_string())["grindSetting"].as_str()?.parse().ok()?;
                (on_machine >= *number).then_some(())
            });
        }
    }
}
