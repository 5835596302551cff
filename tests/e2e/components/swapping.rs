//! A running server follows the components folder.

use std::fs::{self, File};

use serde_json::{Value, json};

use super::{UNRULY_TOOL, add_as, edited, hash, listed};
use crate::support::{Home, Mcp, eventually, guest};

const CHANGED: &str = "notifications/tools/list_changed";

fn offers(server: &mut Mcp, tool: &str) -> bool {
    server.tools().iter().any(|offered| offered["name"] == tool)
}

fn edition(server: &mut Mcp) -> Value {
    server.call(UNRULY_TOOL, json!({}))["edition"].take()
}

#[test]
fn adding_changing_and_removing_are_announced() {
    let home = Home::new();
    let mut server = home.serve();
    assert!(!offers(&mut server, UNRULY_TOOL));

    home.install("unruly");
    server.expect(CHANGED);
    assert_eq!(edition(&mut server), "edition A");

    add_as(&home, "unruly.wasm", &edited("unruly", "edition A", "edition B")).ok();
    server.expect(CHANGED);
    assert_eq!(edition(&mut server), "edition B");

    home.run(&["component", "remove", "unruly"]).ok();
    server.expect(CHANGED);
    assert!(!offers(&mut server, UNRULY_TOOL));
}

#[test]
fn a_call_under_way_finishes_on_the_old_component() {
    let home = Home::new();
    let new = edited("unruly", "edition A", "edition B");
    add_as(&home, "unruly.wasm", &new).ok();
    home.install("unruly");
    let mut server = home.serve();
    let slow = server.send_call(UNRULY_TOOL, json!({"how": "sleep", "ms": 2000}));
    assert_eq!(edition(&mut server), "edition A");

    add_as(&home, "unruly.wasm", &new).ok();
    server.expect(CHANGED);
    assert_eq!(edition(&mut server), "edition B");
    assert_eq!(server.receive(slow)["result"]["structuredContent"]["edition"], "edition A");
}

#[test]
fn a_half_copied_file_is_reported_and_the_working_one_stays() {
    let home = Home::new();
    home.install("unruly");
    let log = home.path().join("stderr");
    let mut server = Mcp::start(home.command().arg("serve").stderr(File::create(&log).unwrap()));
    let (installed, new) = (home.path().join("components/unruly.wasm"), edited("unruly", "edition A", "edition B"));

    fs::write(&installed, &new[..new.len() / 2]).unwrap();
    eventually("it is reported", || {
        fs::read_to_string(&log).unwrap().contains("unruly.wasm is not in use").then_some(())
    });
    assert_eq!(edition(&mut server), "edition A");

    fs::write(&installed, &new).unwrap();
    eventually("the whole file is used", || (edition(&mut server) == "edition B").then_some(()));
}

#[test]
fn the_folder_is_followed_after_it_was_deleted() {
    let home = Home::new();
    let mut server = home.serve();
    for _ in 0..2 {
        home.install("unruly");
        eventually("it is offered", || offers(&mut server, UNRULY_TOOL).then_some(()));
        fs::remove_dir_all(home.path().join("components")).unwrap();
        eventually("it has gone", || (!offers(&mut server, UNRULY_TOOL)).then_some(()));
    }
}

#[cfg(unix)]
#[test]
fn hidden_files_are_passed_over_and_odd_ones_are_reported_and_removable() {
    let home = Home::new();
    let folder = home.path().join("components");
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join("._unruly.wasm"), "left by a Mac").unwrap();
    fs::write(folder.join("torn.wasm"), b"\0asm\x0d\0\x01\0\x07\x01").unwrap();
    nix::unistd::mkfifo(&folder.join("pipe.wasm"), nix::sys::stat::Mode::S_IRWXU).unwrap();
    std::os::unix::fs::symlink("nowhere", folder.join("link.wasm")).unwrap();
    for name in ["pipe", "link", "torn"] {
        let told = home.run(&["component", "list"]).ok().stderr;
        assert!(told.contains(&format!("{name}.wasm is not in use")) && !told.contains("._"), "{told}");
        assert!(told.contains("checks it again"), "{told}");
        home.run(&["component", "remove", name]).ok();
    }
    assert_eq!(home.run(&["component", "list"]).ok().stderr, "");
}

#[test]
fn a_tool_name_has_one_owner() {
    let home = Home::new();
    home.install("unruly");
    let twin = add_as(&home, "twin.wasm", &edited("unruly", "edition A", "edition B"));
    assert!(!twin.succeeded && twin.stderr.contains("already belongs to 'unruly'"), "{twin:?}");
    let usurper = add_as(&home, "usurper.wasm", &edited("unruly", UNRULY_TOOL, "manage_profile"));
    assert!(!usurper.succeeded && usurper.stderr.contains("already belongs to 'espresso'"), "{usurper:?}");
}

#[test]
fn nothing_can_claim_the_emergency_stop() {
    let home = Home::new();
    let bytes = edited("unruly", UNRULY_TOOL, "emergency_stop");
    let ran = add_as(&home, "stopper.wasm", &bytes);
    assert!(!ran.succeeded && ran.stderr.contains("only the host"), "{ran:?}");

    fs::create_dir_all(home.path().join("components")).unwrap();
    fs::write(home.path().join("components/stopper.wasm"), bytes).unwrap();
    assert_eq!(listed(&home, "stopper"), None);
}

#[test]
fn removing_a_replacement_brings_the_built_in_back() {
    let home = Home::new();
    home.install("nan_diagnostics");
    let replacement = listed(&home, "nan_diagnostics").unwrap();
    assert_eq!(replacement["origin"], "installed");
    assert_eq!(replacement["hash"], hash(&guest("nan_diagnostics")));
    assert_eq!(listed(&home, "shot-diagnostics").unwrap()["replaced_by"], "nan_diagnostics");

    home.run(&["component", "remove", "nan_diagnostics"]).ok();
    assert_eq!(listed(&home, "shot-diagnostics").unwrap()["replaced_by"], Value::Null);
    assert!(home.run(&["component", "remove", "shot-diagnostics"]).stderr.contains("built in"));
}

#[test]
fn files_that_are_not_our_components_are_refused_with_the_cause() {
    let home = Home::new();
    let cases: [(&[u8], &str); 5] = [
        (&fs::read(guest("unruly")).unwrap()[..50_000], "does not compile"),
        (b"<html>", "not a WebAssembly file"),
        (b"\0asm\x01\0\0\0", "not a Demitasse component"),
        (b"\0asm\x0d\0\x01\0\x07", "does not compile"),
        (&edited("nan_diagnostics", "@0.1.0", "@0.9.0"), "this Demitasse speaks 0.1.0"),
    ];
    for (bytes, cause) in cases {
        let ran = add_as(&home, "odd.wasm", bytes);
        assert!(!ran.succeeded && ran.stderr.contains(cause), "{ran:?}");
    }
    let misshapen = add_as(&home, "odd.wasm", &edited("nan_diagnostics", "annotations", "decorations"));
    assert!(misshapen.stderr.contains("match the contract. Rebuild it"), "{misshapen:?}");
}

#[test]
fn a_component_built_against_an_interface_that_has_changed_is_told_to_rebuild() {
    let ran = add_as(&Home::new(), "outdated.wasm", &fs::read(guest("outdated")).unwrap());
    for words in ["Rebuild it against the current WIT", "CHANGELOG.md", "machine-read", "kept-notes"] {
        assert!(!ran.succeeded && ran.stderr.contains(words), "{ran:?}");
    }
}

#[test]
fn a_damaged_compile_cache_is_rebuilt() {
    let cache = tempfile::tempdir().unwrap();
    let home = Home::new().with("DEMITASSE_CACHE", cache.path().to_str().unwrap());
    home.install("unruly");
    for file in fs::read_dir(cache.path()).unwrap() {
        fs::write(file.unwrap().path(), "damaged").unwrap();
    }
    assert_eq!(edition(&mut home.serve()), "edition A");
}

#[cfg(target_os = "linux")]
#[test]
fn a_thousand_swaps_under_load_fail_no_call_and_leak_nothing() {
    let home = Home::new();
    let editions = ["edition B", "edition C"].map(|name| (name, edited("unruly", "edition A", name)));
    for (_, bytes) in &editions {
        add_as(&home, "unruly.wasm", bytes).ok();
    }
    let mut server = home.serve();
    let (staged, installed) = (home.path().join("staged"), home.path().join("components/unruly.wasm"));
    let mut swap = |times: usize| {
        for (name, bytes) in editions.iter().cycle().take(times) {
            fs::write(&staged, bytes).unwrap();
            fs::rename(&staged, &installed).unwrap();
            while edition(&mut server) != *name {}
            server.unasked.clear();
        }
        server.process.memory_kib("RssAnon")
    };
    let (settled, after) = (swap(200), swap(1000));
    // A leak of one component for each swap would be over 100 MiB.
    assert!(after < settled + 4096, "{settled} KiB grew to {after}");
}
