//! Makes the arguments that were given fit their schema exactly, so that serde can read them.

use serde_json::{Map, Value, json};

use crate::schema::{self, ACTION};
use crate::{Refusal, names, value};

type Object = Map<String, Value>;

pub fn arguments(mut given: Object, tool: &Value) -> Result<Object, Refusal> {
    let actions = schema::names(schema::actions(tool));
    if actions.is_empty() {
        return fields(given, tool, "argument");
    }
    let listed = schema::names(schema::listed(schema::actions(tool)));
    let key = given.keys().find(|key| names::meant(key, &[ACTION]).is_some()).cloned();
    let asked = key.and_then(|key| given.shift_remove(&key)).filter(|action| !value::is_blank(action));
    let asked = (asked.as_ref().or(tool.get("defaultAction")))
        .ok_or_else(|| Refusal(format!("{ACTION} is required. Valid: {}.", listed.join(", "))))?;
    let name = value::choose(ACTION, asked, &actions, &listed)?;
    let (_, action) = schema::actions(tool).find(|(other, _)| *other == name).expect("it was chosen from these");

    let mut own = Object::from_iter([(ACTION.into(), name.into())]);
    for (key, argument) in given {
        if parameter(action, &key).is_some() || schema::is_open(action) || !is_spare(&key, &argument, name, tool)? {
            own.insert(key, argument);
        }
    }
    fields(own, action, "argument")
}

/// Whether an argument that `action` does not take is another action's, and only filled in. If it is meant, that is a
/// refusal.
fn is_spare(key: &str, argument: &Value, action: &str, tool: &Value) -> Result<bool, Refusal> {
    let users = schema::actions(tool).filter_map(|(name, other)| Some((name, parameter(other, key)?.1)));
    let users: Vec<_> = users.collect();
    match users.first() {
        None => Ok(false),
        Some((_, parameter)) if value::is_filling(argument) || parameter["default"] == *argument => Ok(true),
        Some(_) => {
            let users = schema::names(users.into_iter()).join(", ");
            Err(Refusal(format!("{key:.60} is not used by the action {action}. It goes with the action {users}.")))
        }
    }
}

fn parameter<'a>(schema: &'a Value, key: &str) -> Option<(&'a str, &'a Value)> {
    let name = names::meant(key, &schema::names(schema::properties(schema)))?;
    Some((name, &schema["properties"][name]))
}

/// `what` is what a refusal calls a key that is not known.
fn fields(given: Object, schema: &Value, what: &str) -> Result<Object, Refusal> {
    let (required, mut tidied) = (schema::required(schema), Object::new());
    let clears = |key: &str, argument: &Value| {
        argument == " " && parameter(schema, key).is_some_and(|(_, parameter)| parameter["clearable"] == true)
    };
    let is_given = |(key, argument): &(String, Value)| !value::is_blank(argument) || clears(key, argument);
    let mut given: Vec<_> = given.into_iter().filter(is_given).collect();
    // A parameter's own name goes before its synonyms.
    given.sort_by_key(|(key, _)| schema["properties"].get(key).is_none());
    for (key, argument) in given {
        match parameter(schema, &key) {
            Some((name, parameter)) if !required.contains(&name) && is_idle_zero(&argument, parameter) => {}
            Some((name, parameter)) if !tidied.contains_key(name) => {
                tidied.insert(name.into(), tidy(name, argument, parameter)?);
            }
            _ if schema::is_open(schema) => drop(tidied.insert(key, argument)),
            // A proxy filled in the parameter that the model gave by another name.
            Some((name, parameter)) if tidied[name] == 0.0 && !required.contains(&name) => {
                tidied[name] = tidy(name, argument, parameter)?
            }
            Some((name, parameter)) if tidied[name] == tidy(name, argument.clone(), parameter)? => {}
            Some((name, _)) => return Err(Refusal(format!("{key:.60} is another name for {name}. Give only one."))),
            None => return Err(value::unknown(what, &key, &schema::names(schema::listed(schema::properties(schema))))),
        }
    }
    match required.iter().find(|name| !tidied.contains_key(**name)) {
        Some(missing) => Err(Refusal(format!("{missing} is required."))),
        None => Ok(tidied),
    }
}

/// A 0 for a number whose range does not begin there.
fn is_idle_zero(argument: &Value, parameter: &Value) -> bool {
    let is_number = ["number", "integer"].contains(&schema::kind(parameter));
    is_number && value::number(argument) == Some(0.0) && parameter["minimum"] != 0.0
}

fn tidy(name: &str, given: Value, schema: &Value) -> Result<Value, Refusal> {
    match schema::kind(schema) {
        "array" => list(name, given, schema),
        // A machine's own document, which has a checker of its own.
        "object" if schema::is_open(schema) => Ok(given),
        "object" => object(name, given, schema),
        _ => value::tidy(name, &given, schema),
    }
}

fn list(name: &str, given: Value, schema: &Value) -> Result<Value, Refusal> {
    let item = &schema["items"];
    let items = match given {
        Value::String(text) if schema::kind(item) == "string" => serde_json::from_str(&text).unwrap_or_else(|_| {
            text.split(',').map(|word| word.trim_matches(['[', ']', '"', '\'', '\\', ' ']).into()).collect()
        }),
        given => match decoded(name, given)? {
            Value::Array(items) => items,
            single => vec![single],
        },
    };
    if let Some(most) = schema["maxItems"].as_u64().filter(|most| items.len() as u64 > *most) {
        return Err(Refusal(format!("{name} holds at most {most} items, not {}.", items.len())));
    }
    let items = items.into_iter().filter(|given| schema::is_open(item) || !value::is_blank(given));
    items.map(|given| tidy(name, given, item)).collect()
}

fn object(name: &str, given: Value, schema: &Value) -> Result<Value, Refusal> {
    match (decoded(name, given)?, schema::required(schema).as_slice()) {
        (Value::Object(given), _) => fields(given, schema, &format!("field of {name}")).map(Into::into),
        (Value::String(text), [only]) => object(name, json!({*only: text}), schema),
        (other, _) => {
            let keys = schema::names(schema::properties(schema)).join(", ");
            Err(value::mistyped(name, &format!("an object with {keys}"), &other))
        }
    }
}

/// Some clients send a list or an object as JSON text.
fn decoded(name: &str, given: Value) -> Result<Value, Refusal> {
    match given.as_str().filter(|text| text.trim_start().starts_with(['[', '{'])) {
        Some(json) => serde_json::from_str(json).map_err(|error| Refusal(format!("{name} is not JSON: {error}."))),
        None => Ok(given),
    }
}
