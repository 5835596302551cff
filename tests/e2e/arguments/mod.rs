//! What models and proxies send, and what clients accept, for every tool.

mod doors;
mod names;
mod schemas;
mod sizes;
mod values;

use serde_json::{Value, json};

use crate::espresso::rig::Rig;
use crate::support::Mcp;

const NOTES: &str = "manage_shot_notes";

/// A server with a simulated machine, the mock roaster, and the coffee `Gatura` in its journal.
fn kitchen() -> (Rig, Mcp) {
    let rig = Rig::new();
    let mut server = rig.serve();
    server.call("manage_coffee", json!({"action": "create", "roaster": "Hill", "coffee_name": "Gatura"}));
    (rig, server)
}

fn parameters(tool: &Value) -> impl Iterator<Item = (&String, &Value)> {
    tool["inputSchema"]["properties"].as_object().unwrap().iter()
}
