//! The journal's tools, folders, resources and texts.

mod coffees;
mod durability;
mod folders;
mod history;
mod knowledge;
mod people;
mod references;

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::Mcp;

fn coffee(server: &mut Mcp, action: &str, name: &str, more: Value) -> Value {
    server.call("manage_coffee", arguments(action, name, more))
}

fn refused(server: &mut Mcp, action: &str, name: &str, more: Value) -> String {
    server.fails("manage_coffee", arguments(action, name, more))
}

fn arguments(action: &str, name: &str, mut more: Value) -> Value {
    more["action"] = action.into();
    more["coffee_name"] = name.into();
    more
}

/// Some text, if the action takes one.
fn content_for(action: &str) -> Value {
    json!({"content": (action == "update").then_some("x")})
}

/// Returns the new file's path.
fn create(server: &mut Mcp, roaster: &str, name: &str) -> String {
    coffee(server, "create", name, json!({"roaster": roaster}))["path"].as_str().unwrap().to_owned()
}

fn listed(server: &mut Mcp) -> Value {
    server.call("manage_coffee", json!({"action": "list"}))["coffees"].take()
}

fn resource(server: &mut Mcp, uri: &str) -> String {
    let response = server.request("resources/read", json!({"uri": uri}));
    response["result"]["contents"][0]["text"].as_str().unwrap_or_else(|| panic!("{uri}: {response}")).to_owned()
}

fn put(path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
    fs::create_dir_all(path.as_ref().parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

fn text(path: impl AsRef<Path>) -> String {
    fs::read_to_string(path).unwrap()
}
