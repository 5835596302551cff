//! Bringing back what was overwritten or deleted.

use serde_json::json;

use super::*;
use crate::support::Home;

#[test]
fn a_deleted_coffee_comes_back_after_a_restart_with_its_edits() {
    let home = Home::new();
    let file = create(&mut home.serve(), "Hill", "Gatura");
    let edited = text(&file).replace('\n', "\r\n") + "By hand.";
    put(&file, &edited);
    coffee(&mut home.serve(), "delete", "gatura", json!({}));

    let server = &mut home.serve();
    assert_eq!(listed(server), json!([]));
    assert_eq!(server.call("manage_coffee", json!({"action": "history"}))["deleted"], json!(["hill-gatura"]));
    assert!(coffee(server, "history", "gatura", json!({}))["versions"][0]["deleted_at"].is_string());
    coffee(server, "restore", "Gatura", json!({}));
    assert_eq!(text(file), edited);
}

#[test]
fn every_overwritten_text_can_be_read_and_restored() {
    let home = Home::new();
    let server = &mut home.serve();
    let texts = ["aaa", "aaaa", "aa", "é and è", "è and é", "aaa", "quite another\n", "last"];
    for tool in ["manage_user_setup", "manage_grind_map", "manage_brewing_insights"] {
        assert!(server.fails(tool, json!({"action": "restore"})).contains("no earlier version"));
        for content in texts {
            server.call(tool, json!({"action": "write", "content": content}));
        }
        assert_eq!(server.call(tool, json!({"action": "history"}))["count"], 7);
        for (version, content) in (1..).zip(&texts[..7]) {
            assert_eq!(server.call(tool, json!({"version": version}))["content"], *content);
        }
        for version in [-1, 8] {
            assert!(server.fails(tool, json!({"action": "restore", "version": version})).contains("no version"));
        }
        server.call(tool, json!({"action": "restore", "version": 4}));
        assert_eq!(server.call(tool, json!({}))["content"], "é and è");
        server.call(tool, json!({"action": "restore"}));
        assert_eq!(server.call(tool, json!({}))["content"], "last");
    }
}
