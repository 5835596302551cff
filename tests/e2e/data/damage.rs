//! Damaged and newer files, a full disk, and who may read the folder.

use std::fs;

use serde_json::{Value, json};

use super::{DATABASES, open};
use crate::espresso::rig::{Rig, assert_has, create};
use crate::support::{Home, Mcp, Ran};

const NOTES: &str = "manage_shot_notes";

/// A folder with every database, each wholly in its main file.
fn used_folder() -> Rig {
    let rig = Rig::new();
    let mut server = rig.serve();
    for content in ["A grinder", "Another grinder"] {
        server.call("manage_user_setup", json!({"action": "write", "content": content}));
    }
    server.call("manage_coffee", json!({"action": "create", "roaster": "Home", "coffee_name": "Huila"}));
    server.call("start_coffee", json!({"coffee": "Huila"}));
    server.call(NOTES, json!({"shot_id": 4, "rating": 4}));
    drop(server);
    for database in DATABASES.iter().filter(|database| rig.home.path().join(database).exists()) {
        open(&rig.home, database).execute_batch("PRAGMA wal_checkpoint(TRUNCATE)").unwrap();
    }
    rig
}

fn failed_check(doctor: Ran, name: &str) -> String {
    let checks = doctor.json()["checks"].take();
    let check = checks.as_array().unwrap().iter().find(|check| check["name"] == name && check["ok"] == false);
    assert!(!doctor.succeeded);
    check.unwrap_or_else(|| panic!("{checks}"))["detail"].as_str().unwrap().to_owned()
}

fn stored_data_fault(home: &Home) -> String {
    failed_check(home.run(&["doctor", "--json"]), "stored data")
}

#[test]
fn the_doctor_names_each_damaged_database_and_its_way_out_works() {
    let rig = used_folder();
    let damages: [fn(&mut Vec<u8>); 4] =
        [Vec::clear, |file| file.truncate(file.len() / 2), |file| file[..100].fill(b'x'), |file| file[4096..].fill(7)];
    for database in DATABASES {
        let path = rig.home.path().join(database);
        let whole = fs::read(&path).unwrap();
        for damage in damages {
            let mut bytes = whole.clone();
            damage(&mut bytes);
            fs::write(&path, &bytes).unwrap();
            assert_has(stored_data_fault(&rig.home), &format!("{database} is damaged"));
            assert!(fs::read(&path).unwrap() == bytes, "{database} is left as it is");
        }
        assert_has(stored_data_fault(&rig.home), "move this file out");
        fs::remove_file(path).unwrap();
        rig.home.run(&["doctor"]).ok();
    }
    assert_eq!(rig.serve().call("search_shots", json!({"min_rating": 4}))["shots"][0]["id"], "4");
}

#[test]
fn a_newer_format_is_refused_and_left_alone() {
    let rig = used_folder();
    let id = create(&mut rig.serve(), "Mine");
    let file = rig.home.path().join("profile-versions").join(id.as_str().unwrap()).join("0002.json");
    fs::write(file, r#"{"format": 2}"#).unwrap();
    let undo = rig.serve().fails("manage_profile", json!({"action": "undo", "profile_id": id}));
    assert_has(undo, "a newer Demitasse wrote");

    DATABASES.iter().for_each(|database| open(&rig.home, database).pragma_update(None, "user_version", 99).unwrap());
    let fault = stored_data_fault(&rig.home);
    for name in DATABASES.into_iter().chain(["0002.json"]) {
        assert_has(&fault, &format!("{name} (version "));
    }
    for command in ["sync", "export", "drafts", "audit"] {
        assert_has(rig.home.run(&[command]).stderr, "Upgrade this one");
    }
    assert_eq!(open(&rig.home, "library.sqlite").pragma_query_value(None, "user_version", |row| row.get(0)), Ok(99));
}

/// What needs only the machine, whose newest coffee is `newest`.
#[track_caller]
fn assert_the_machine_still_answers(server: &mut Mcp, newest: u32, named: &str) {
    let listed = server.call("list_recent_shots", json!({"limit": 2}));
    assert!(listed["count"] == 2 && listed["shots"][1]["duration"].is_number(), "{listed}");
    assert_has(&listed["warnings"], named);
    let latest = server.call("analyze_shot", json!({"shot_id": "latest"}));
    assert_eq!((&latest["shot"]["shot_id"], &latest["library_id"]), (&json!(format!("{newest:06}")), &Value::Null));
    assert_has(&latest["warnings"], named);
    assert_eq!(server.call("compare_shots", json!({"shot_ids": [2, 4]}))["differences"][0]["shot"], "4");
}

#[test]
fn with_a_damaged_library_the_machines_shots_are_read_and_rated() {
    let rig = used_folder();
    fs::write(rig.home.path().join("library.sqlite"), "not a database").unwrap();
    let server = &mut rig.serve();
    assert_the_machine_still_answers(server, 5, "library.sqlite is damaged");
    assert_eq!(server.call(NOTES, json!({"shot_id": "latest", "rating": 2}))["sync_status"]["device_synced"], true);
    assert_eq!(server.call("analyze_shot", json!({"shot_id": 5}))["brew"]["rating"], 2);
    for (tool, arguments) in [
        ("search_shots", json!({})),
        ("list_recent_shots", json!({"min_rating": 4})),
        (NOTES, json!({"shot_id": 4, "tds": 9})),
    ] {
        assert_has(server.fails(tool, arguments), "library.sqlite is damaged");
    }

    let gaggiuino = Rig::gaggiuino(&[]);
    fs::write(gaggiuino.home.path().join("library.sqlite"), "").unwrap();
    assert_the_machine_still_answers(&mut gaggiuino.serve(), 6, "library.sqlite is damaged");
}

#[test]
fn with_other_databases_damaged_shots_and_notes_are_read_and_no_write_is_claimed() {
    for database in ["machines.sqlite", "notes.sqlite"] {
        let rig = used_folder();
        fs::write(rig.home.path().join(database), "not a database").unwrap();
        let server = &mut rig.serve();
        assert_has(&server.call("analyze_shot", json!({"shot_id": "latest"}))["warnings"], database);
        assert_eq!(server.call(NOTES, json!({"shot_id": 4, "action": "get"}))["notes"]["rating"], 4);
        assert_eq!(server.call("search_shots", json!({}))["total"], 5);
        assert_has(server.fails(NOTES, json!({"shot_id": 4, "rating": 1})), database);
    }
}

#[cfg(unix)]
#[test]
fn on_a_full_disk_the_doctor_fails_and_new_shots_are_still_read() {
    let rig = used_folder();
    rig.home.run(&["sync"]).ok();
    rig.home.run(&["doctor"]).ok();
    rig.control("shot", json!({}));
    let full = || rig.home.command_on_a_small_disk(0);
    assert_has(failed_check(Ran::from(full().args(["doctor", "--json"])), "data folder"), "no room");
    let server = &mut Mcp::start(full().arg("serve"));
    assert_the_machine_still_answers(server, 7, "disk has room");
    assert_has(server.fails(NOTES, json!({"shot_id": 7, "rating": 3})), "disk has room");
    assert_eq!(server.call("search_shots", json!({"min_rating": 4}))["shots"][0]["id"], "4");
    assert_eq!(rig.home.run(&["sync", "--json"]).ok().json()["new"], 1);
}

#[cfg(unix)]
#[test]
fn only_its_owner_can_read_a_folder_new_or_old() {
    use std::os::unix::fs::PermissionsExt;
    use std::path::Path;

    let mode = |path: &Path| path.metadata().unwrap().permissions().mode() & 0o7777;
    let set_mode = |path: &Path, mode| fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
    let rig = used_folder();
    let new = rig.home.path().join("new");
    Ran::from(rig.home.command().env("DEMITASSE_HOME", &new).arg("sync")).ok();
    assert_eq!(mode(&new), 0o700);
    assert_eq!(["library.sqlite", "audit.sqlite"].map(|name| mode(&new.join(name))), [0o600; 2]);

    // The folder is not closed while another program's is in it.
    let (files, journal) = (DATABASES.map(|name| rig.home.path().join(name)), rig.home.path().join("coffees"));
    files.iter().for_each(|file| set_mode(file, 0o644));
    [rig.home.path(), &journal].into_iter().for_each(|folder| set_mode(folder, 0o755));
    rig.home.run(&["drafts"]).ok();
    assert_eq!((mode(rig.home.path()), mode(&journal)), (0o755, 0o700));
    assert_eq!(files.map(|file| mode(&file)), [0o600; 6]);
    fs::remove_dir_all(new).unwrap();
    rig.home.run(&["drafts"]).ok();
    assert_eq!(mode(rig.home.path()), 0o700);
}
