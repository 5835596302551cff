//! What a GaggiMate's firmware does to what it is sent.

use serde_json::json;

use super::rig::{CLEAN_SHOT, Rig, assert_has, new_profile};

const TOOL: &str = "manage_profile";

#[test]
fn control_characters_are_not_sent_and_do_not_spoil_a_reply() {
    let rig = Rig::new().with("GAGGIMATE_REQUEST_TIMEOUT", "20");
    let mut pasted = rig.profile(&json!("lever"));
    pasted["description"] = "Pasted\u{b}from\u{1} a page, \\u000b and all".into();
    rig.person("profiles:save", json!({"profile": pasted}));
    rig.write_note("4", json!({"notes": "Sweet\u{b}and thin"}));
    let mut server = rig.serve();
    let read = server.call(TOOL, json!({"action": "get", "profile_id": "lever"}));
    assert_eq!(read["profile"]["description"], "Pasted from a page, \\u000b and all");

    let mut arguments = new_profile("Mine");
    arguments["description"] = "One\u{b}two\u{1b}\nthree".into();
    assert_eq!(rig.profile(&server.call(TOOL, arguments)["profile"]["id"])["description"], "One two\nthree");
    let noted = server.call("manage_shot_notes", json!({"shot_id": CLEAN_SHOT, "notes": "Go\u{b}finer"}));
    assert_eq!(noted["sync_status"]["device_synced"], true, "{noted}");
    assert_has(&rig.note("4")["notes"], r"Sweet and thin\n[Updated by AI]: Go finer");
}
