//! Approval by a client of 2026-07-28, which answers by repeating the call. The official client tests the older way.

use serde_json::{Value, json};

use super::rig::{Rig, assert_has, new_profile};
use crate::support::Mcp;

fn call(server: &mut Mcp, mut params: Value) -> Value {
    params["name"] = "manage_profile".into();
    params["_meta"] = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientInfo": {"name": "demitasse-tests", "version": "1"},
        "io.modelcontextprotocol/clientCapabilities": {"elicitation": {"form": {}}},
    });
    server.request("tools/call", params)
}

fn yes() -> Value {
    json!({"approve": {"action": "accept", "content": {"approve": true}}})
}

#[test]
fn the_answer_counts_once_and_only_for_the_question_that_was_asked() {
    let rig = Rig::new().with("DEMITASSE_APPROVAL", "always");
    let mut server = rig.serve();
    let asked = call(&mut server, json!({"arguments": new_profile("Mine")}))["result"].take();
    assert_eq!(asked["resultType"], "input_required");
    assert_has(&asked["inputRequests"]["approve"]["params"]["message"], "temperature 93 °C");

    let answered =
        json!({"arguments": new_profile("Other"), "requestState": asked["requestState"], "inputResponses": yes()});
    let done = call(&mut server, answered.clone())["result"].take();
    assert_eq!(done["structuredContent"]["draft"]["status"], "approved");
    assert!(!done.to_string().contains(asked["requestState"].as_str().unwrap()));
    assert_has(&call(&mut server, answered)["error"], "used up");
    let saves = rig.sent("profiles:save");
    assert_eq!((saves.len(), &saves[0]["profile"]["label"]), (1, &json!("Mine [AI]")));
}

#[test]
fn an_answer_among_the_arguments_or_to_no_question_approves_nothing() {
    let rig = Rig::new().with("DEMITASSE_APPROVAL", "always");
    let mut server = rig.serve();
    let state = call(&mut server, json!({"arguments": new_profile("Mine")}))["result"]["requestState"].take();
    let mut arguments = new_profile("Mine");
    (arguments["requestState"], arguments["inputResponses"], arguments["approve"]) = (state, yes(), true.into());
    call(&mut server, json!({"arguments": arguments}));
    call(&mut server, json!({"arguments": new_profile("Mine"), "inputResponses": yes()}));
    call(&mut server, json!({"arguments": new_profile("Mine"), "inputResponses": yes(), "requestState": "1"}));
    assert!(rig.sent("profiles:save").is_empty());
    assert_eq!(rig.home.run(&["drafts", "--json"]).json()[0]["status"], "waiting");
}
