//! Calling a tool from a command, and reading its reply.

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::tools::Tools;

pub fn call(tools: &Tools, tool: &str, arguments: Value) -> Result<Value> {
    let answer = tools.call_and_wait(tool, serde_json::from_value(arguments)?);
    ensure!(!answer.failed, "{}", answer.json["error"].as_str().unwrap_or(&answer.text));
    Ok(answer.json)
}

pub fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
