//! Data folders as the first release wrote them.

use std::fs;
use std::process::{Command, Stdio};
use std::time::Duration;

use rusqlite::params;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::open;
use crate::espresso::rig::{Rig, assert_has};
use crate::library::machines::{Lease, serve_at, sync_at, two_machines};
use crate::library::{column, log, stored};
use crate::support::{Home, Ran, shared};

const NOTES: &str = "manage_shot_notes";
const PROFILE: &str = "manage_profile";

/// Makes an empty library and notebook in version 1 of their formats.
fn first_version() -> Home {
    let home = Home::new();
    let notes = "CREATE TABLE notes (
        id INTEGER PRIMARY KEY, shot INTEGER NOT NULL, waiting INTEGER NOT NULL, record TEXT NOT NULL);";
    for (file, schema) in
        [("library.sqlite", include_str!("../../../host/machines/src/library/schema-1.sql")), ("notes.sqlite", notes)]
    {
        open(&home, file)
            .execute_batch(&format!("PRAGMA journal_mode = wal; {schema} PRAGMA user_version = 1"))
            .unwrap();
    }
    home
}

fn field(log: &[u8], at: usize) -> u32 {
    u32::from_le_bytes(log[at..at + 4].try_into().unwrap())
}

/// What version 1 did in a sync: each shot took its number from whichever had it before.
fn sync_as_first_version(home: &Home, machine: &Rig, count: u32) {
    let library = open(home, "library.sqlite");
    library.execute("UPDATE shots SET on_machine = 0, holds_number = holds_number AND number > ?", [count]).unwrap();
    for number in 1..=count {
        let log = log(machine, number);
        let profile = String::from_utf8_lossy(&log[28..60]).trim_end_matches('\0').to_owned();
        let listing = json!({"completed": true, "duration_s": f64::from(field(&log, 20)) / 1e3, "profile_id": profile});
        let insert = "INSERT INTO shots
            (number, raw_start, place, holds_number, on_machine, notes_due, digest, made_by, listing)
            VALUES (?1, ?2, ?2, 1, 1, 0, ?3, '', ?4)";
        library
            .execute(insert, params![number, field(&log, 24), &Sha256::digest(&log)[..16], listing.to_string()])
            .unwrap();
        library.execute("INSERT INTO files VALUES (last_insert_rowid(), ?)", [log]).unwrap();
    }
}

fn leave_waiting(home: &Home, machine: &Rig, shot: u32, rating: u32) {
    let fields = json!({"rating": rating});
    let record = json!({"shot": shot, "shot_start": field(&log(machine, shot), 24), "written": jiff::Timestamp::now(),
        "fields": fields, "unsent": fields, "seen": null, "unconfirmed": [], "own_text": null, "withheld": []});
    open(home, "notes.sqlite")
        .execute("INSERT INTO notes VALUES (NULL, ?, 1, ?)", params![shot, record.to_string()])
        .unwrap();
}

#[test]
fn a_library_that_mixes_two_machines_comes_apart_whichever_answers_first() {
    for a_is_first in [true, false] {
        let ((a, b), home) = (two_machines(), first_version());
        sync_as_first_version(&home, &a, 4);
        sync_as_first_version(&home, &b, 3);
        leave_waiting(&home, &a, 2, 5);
        leave_waiting(&home, &b, 1, 1);
        let off = &mut home.serve();
        assert_has(off.fails(NOTES, json!({"shot_id": 3, "rating": 4})), "could be L3 or L7");
        off.call(NOTES, json!({"shot_id": "L7", "rating": 2}));

        for machine in if a_is_first { [&a, &b] } else { [&b, &a] } {
            serve_at(&home, &machine.address).call("list_recent_shots", json!({}));
        }
        let ratings = |machine: &Rig| json!(["1", "2", "3"].map(|id| machine.note(id)["rating"].take()));
        assert_eq!((ratings(&a), ratings(&b)), (json!([null, 5, null]), json!([1, null, 2])));
        for (machine, ids) in
            [(&a, json!(["4", "L7", "3", "L6", "2", "L5", "1"])), (&b, json!(["L4", "3", "L3", "2", "L2", "1", "L1"]))]
        {
            let shots = serve_at(&home, &machine.address).call("search_shots", json!({}))["shots"].take();
            assert_eq!(column(shots.as_array().unwrap(), "id"), ids);
        }
    }
}

#[test]
fn another_machine_that_answers_first_inherits_nothing() {
    let ((a, b), home) = (two_machines(), first_version());
    sync_as_first_version(&home, &a, 4);
    let deleted = json!({"format": 1, "action": "delete", "timestamp": jiff::Timestamp::now(),
        "profile": {"id": "old", "label": "Old [AI]", "temperature": 93, "phases": []}});
    fs::create_dir_all(home.path().join("profile-versions/old")).unwrap();
    fs::write(home.path().join("profile-versions/old/0001.json"), deleted.to_string()).unwrap();

    let lease = Lease::of(&b);
    let at_b = &mut serve_at(&home, &lease.address);
    at_b.call("analyze_shot", json!({"shot_id": 1}));
    assert_has(at_b.fails(PROFILE, json!({"action": "undo"})), "No profile has been changed");
    lease.give(None);
    at_b.call(NOTES, json!({"shot_id": 2, "rating": 2}));
    lease.give(Some(&b));
    [&a.address, &lease.address].into_iter().for_each(|address| sync_at(&home, address));
    assert_eq!((&a.note("2")["rating"], &b.note("2")["rating"]), (&json!(null), &json!(2)));
    assert_eq!(serve_at(&home, &a.address).call(PROFILE, json!({"action": "history"}))["count"], 1);
}

#[test]
fn a_migration_survives_kills_and_several_processes_at_once() {
    const SHOTS: u32 = 4000;
    let home = first_version();
    let fill = "WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n <= ?)
        INSERT INTO shots (number, raw_start, place, holds_number, on_machine, listing, note)
        SELECT n, 1700000000 + n, 1700000000 + n, 1, 1, '{\"completed\":true}',
            json_object('rating', '4,5', 'notes', 'Cup ' || n)
        FROM numbers";
    let library = open(&home, "library.sqlite");
    library.execute(fill, [SHOTS]).unwrap();
    library.execute("DELETE FROM shots WHERE key > ?", [SHOTS]).unwrap();
    drop(library);

    let journal = home.path().join("library.sqlite-wal");
    let search = || {
        let mut command = home.command();
        command.args(["call", "search_shots", r#"{"offline": true, "min_rating": 4.5}"#]).stdout(Stdio::piped());
        command.spawn().unwrap()
    };
    // Killed once a part of the new table has reached the disk.
    for written in [50_000, 400_000] {
        let mut migrating = search();
        while journal.metadata().map_or(0, |file| file.len()) < written && migrating.try_wait().unwrap().is_none() {
            std::thread::sleep(Duration::from_micros(200));
        }
        migrating.kill().and_then(|()| migrating.wait()).unwrap();
    }
    for process in [(); 4].map(|()| search()) {
        let page: Value = serde_json::from_slice(&process.wait_with_output().unwrap().stdout).unwrap();
        let newest = &page["shots"][0];
        assert_eq!(
            (&page["total"], &newest["id"], &newest["notes"]),
            (&json!(SHOTS), &json!("4000"), &json!("Cup 4000"))
        );
    }
    fs::write(home.path().join("friend.slog"), log(&Rig::new(), 4)).unwrap();
    home.run(&["import", "friend.slog"]).ok();
    assert_eq!(home.serve().call("search_shots", json!({}))["shots"][0]["id"], "L4002", "no id is given out twice");
    home.run(&["doctor", "--only=roast"]).ok();
}

/// Every key of `expected` has its value in `found`, at any depth. A later release may say more.
#[track_caller]
fn assert_holds(found: &Value, expected: &Value) {
    match expected {
        Value::Object(fields) => fields.iter().for_each(|(key, value)| assert_holds(&found[key], value)),
        Value::Array(items) => {
            assert_eq!(found.as_array().map(Vec::len), Some(items.len()), "{found} for {expected}");
            items.iter().enumerate().for_each(|(at, item)| assert_holds(&found[at], item));
        }
        _ => assert_eq!(found, expected),
    }
}

#[test]
fn the_released_folder_opens_whole() {
    let Some(released) = shared("released/2bc9783") else { return };
    let home = Home::new().with("TZ", "UTC");
    let unpack = ["--strip-components=1", "--no-same-owner", "-xzf"];
    Ran::from(Command::new("tar").current_dir(home.path()).args(unpack).arg(released.join("data-folder.tar.gz"))).ok();
    let mut answers: Value = serde_json::from_slice(&fs::read(released.join("answers.json")).unwrap()).unwrap();

    assert_holds(&stored(&home).into(), &answers["shots"]);
    assert_holds(&home.run(&["drafts", "--json"]).ok().json(), &answers["drafts"]);
    let mut server = home.serve();
    // The answers were taken from the running session. Its log has fewer samples, and the release reads 181 from it.
    answers["roasts"]["roasts"][0]["first_crack_c"] = 181.into();
    assert_holds(&server.call("list_roasts", json!({}))["roasts"], &answers["roasts"]["roasts"]);
    for shot in answers["shots"].as_array().unwrap() {
        let analysed = server.call("analyze_shot", json!({"shot_id": shot["id"]}));
        assert_eq!((&analysed["library_id"], &analysed["brew"]["rating"]), (&shot["library_id"], &shot["rating"]));
    }
    assert_eq!(server.call("analyze_shot", json!({"shot_id": 8}))["rating"]["notes"], answers["shots"][0]["notes"]);
    assert_eq!(server.call(NOTES, json!({"shot_id": 3, "action": "get"}))["waiting"], true);
    assert_eq!(server.call("search_shots", json!({}))["current_bag"]["coffee"], "home-decaf");

    let versions = server.call(PROFILE, json!({"action": "history"}))["versions"].take();
    assert_eq!(
        column(versions.as_array().unwrap(), "label"),
        json!(["Turbo [AI]", "Turbo [AI]", "Classic 9 Bar [AI]"])
    );
    let turbo = |version| json!({"action": "get", "profile_name": "Turbo", "version": version});
    assert_eq!([1, 2].map(|version| server.call(PROFILE, turbo(version))["profile"]["temperature"].take()), [94, 95]);
    for (version, text) in [(1, "*No entries yet.*"), (2, "First try.")] {
        let earlier = json!({"action": "read", "coffee_name": "Huila", "version": version});
        assert_has(&server.call("manage_coffee", earlier)["content"], text);
    }
    assert_has(home.run(&["audit", "--limit=100"]).ok().stdout, "approve draft");
    home.run(&["doctor", "--only=roast"]).ok();

    // Its machine, at a new address, gets the note that was waiting.
    home.run(&["export", "--raw", "raw"]).ok();
    let files = (1..=8).map(|key| fs::read(home.path().join(format!("raw/L{key}-shot.slog"))).unwrap());
    let machine = crate::library::machine_with(&files.collect::<Vec<_>>());
    sync_at(&home, &machine.address);
    assert_eq!(machine.note("3"), json!({"id": "3", "rating": 4, "notes": "[Updated by AI]: Waiting for the machine"}));
    assert_holds(&stored(&home).into(), &answers["shots"]);
    assert_eq!(serve_at(&home, &machine.address).call(PROFILE, json!({"action": "history"}))["count"], 3);
}
