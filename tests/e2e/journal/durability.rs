//! Several writers, a killed process and a full disk.

use serde_json::json;

use super::*;
use crate::support::Home;

#[test]
fn two_processes_writing_at_once_lose_nothing_and_keep_a_small_history() {
    let home = Home::new();
    let mut servers = [home.serve(), home.serve()];
    let file = create(&mut servers[0], "Hill", "Gatura");
    let body = |number: usize| format!("<{number}> {}", "Sweet. ".repeat(40));
    let mut sent = Vec::new();
    for number in 0..200 {
        let entry = arguments("log_entry", "gatura", json!({"entry_body": body(number)}));
        let row = json!({"action": "add_entry", "coffee": format!("<{number}>")});
        let (one, other) = (number % 2, 1 - number % 2);
        sent.push((one, servers[one].send_call("manage_coffee", entry)));
        sent.push((other, servers[other].send_call("manage_grind_map", row)));
        // Replies are collected in batches, so that no pipe fills up.
        if number % 20 == 19 {
            for (server, id) in sent.drain(..) {
                let response = servers[server].receive(id);
                assert_eq!(response["result"]["isError"], false, "{response}");
            }
        }
    }
    for written in [text(&file), text(home.path().join("user/grind-map.md"))] {
        assert!((0..200).all(|number| written.matches(&format!("<{number}>")).count() == 1));
    }

    let halfway = coffee(&mut servers[1], "read", "gatura", json!({"version": 101}));
    assert_eq!(halfway["content"].as_str().unwrap().matches('<').count(), 100);
    // Whole copies would take a hundred times the file.
    let history = rusqlite::Connection::open(home.path().join("journal-history.sqlite")).unwrap();
    let size = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size";
    let bytes: u32 = history.query_row(size, [], |row| row.get(0)).unwrap();
    assert!((bytes as usize) < 6 * text(&file).len(), "{bytes}");
}

#[test]
fn a_kill_in_the_middle_of_writing_leaves_a_whole_file_and_no_lock() {
    let home = Home::new();
    let file = home.path().join("user/user-setup.md");
    let write = |letter: &str| json!({"action": "write", "content": letter.repeat(200_000)});
    let is_whole = |text: String| text.len() == 200_000 && text.trim_matches(text.chars().next().unwrap()).is_empty();
    for round in 0..8 {
        let mut server = home.serve();
        let began = std::time::Instant::now();
        server.call("manage_user_setup", write("a"));
        let one_write = began.elapsed().min(std::time::Duration::from_millis(100));
        for letter in ["b", "c", "d"] {
            server.send_call("manage_user_setup", write(letter));
        }
        // The kill comes at another point of the writes in each round.
        let until = std::time::Instant::now() + one_write * round / 4;
        while std::time::Instant::now() < until {
            assert!(is_whole(text(&file)));
        }
        drop(server);
        assert!(is_whole(text(&file)));
    }
    home.serve().call("manage_user_setup", json!({"action": "restore", "version": 1}));
    assert!(text(&file) == "a".repeat(200_000));
}

#[cfg(unix)]
#[test]
fn a_full_disk_is_reported_and_leaves_the_old_file() {
    let home = Home::new();
    let small = create(&mut home.serve(), "Hill", "Small");
    let large = home.path().join("coffees/large.md");
    put(&large, "x".repeat(900_000));
    let before = (text(&small), text(&large));

    let server = &mut serve_on_a_small_disk(&home);
    assert!(refused(server, "update", "small", json!({"content": "y".repeat(900_000)})).contains("cannot write"));
    assert!(refused(server, "delete", "large", json!({})).contains("cannot keep the earlier text"));
    assert_eq!((text(&small), text(&large)), before);
    assert_eq!(fs::read_dir(home.path().join("coffees")).unwrap().count(), 3, "two coffees and the lock");
}

#[cfg(unix)]
#[test]
fn when_one_file_of_a_call_cannot_be_written_the_others_are_put_back() {
    let home = Home::new();
    // Compiled here, since the small disk has no room for the code.
    crate::components::grants::serve_trespasser(&home).call("trespass", json!({"how": "nothing"}));
    let coffees = home.path().join("coffees");
    ["a.md", "b.md"].into_iter().for_each(|name| put(coffees.join(name), name));
    let change = json!({"how": "change four files", "what": "y".repeat(900_000)});
    assert!(serve_on_a_small_disk(&home).fails("trespass", change).contains("cannot write"));
    assert_eq!(["a.md", "b.md"].map(|name| text(coffees.join(name))), ["a.md", "b.md"]);
    assert_eq!(fs::read_dir(coffees).unwrap().count(), 3, "two coffees and the lock");
}

#[cfg(unix)]
fn serve_on_a_small_disk(home: &Home) -> Mcp {
    Mcp::start(home.command_on_a_small_disk(400).arg("serve"))
}
