//! A call's arguments, from the JSON that a front door was given.

use std::collections::BTreeMap;

use rmcp::model::JsonObject;
use serde_json::value::RawValue;
use serde_json::{Value, from_slice};

use super::native;

/// Well within the parser's 128, so that whatever is accepted can be passed on inside another message.
const DEPTH_LIMIT: usize = 100;

/// `null` or nothing is no argument, and the object may come as JSON text.
pub fn read(tool: &str, json: &[u8]) -> Result<JsonObject, String> {
    let text = from_slice::<String>(json);
    let json = text.as_ref().map_or(json, String::as_bytes).trim_ascii();
    let given = match from_slice::<Option<BTreeMap<String, &RawValue>>>(json) {
        Ok(given) => given.unwrap_or_default(),
        Err(_) if json.is_empty() || native::NAMES.contains(&tool) => BTreeMap::new(),
        Err(error) => return Err(format!("The arguments must be one JSON object: {error}.")),
    };
    let can_cut_heat = native::NAMES.contains(&tool) || ["set_heat", "roast_pilot"].contains(&tool);
    let argument = |(name, json): (String, &RawValue)| match parse(json.get().as_bytes()) {
        Ok(value) => Ok((name, value)),
        // Such a tool decides for itself which arguments it can do without.
        Err(flaw) if can_cut_heat => Ok((name, flaw.into())),
        Err(flaw) => Err(format!("{name:.60} {flaw}.")),
    };
    given.into_iter().map(argument).collect()
}

/// The error is what is wrong with it, without a subject.
pub fn parse(json: &[u8]) -> Result<Value, String> {
    match from_slice(json) {
        Ok(value) if depth(&value) <= DEPTH_LIMIT => Ok(value),
        Err(error) if !error.to_string().starts_with("recursion limit") => Err(format!("cannot be read: {error}")),
        _ => Err(format!("nests more than {DEPTH_LIMIT} levels deep")),
    }
}

fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}
