//! Reading the schemas that schemars makes, and flattening them for `tools/list`.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

pub const ACTION: &str = "action";

pub fn of<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::default().with(|settings| settings.inline_subschemas = true);
    T::json_schema(&mut settings.into_generator()).to_value()
}

/// The type, without the `null` that an `Option` adds.
pub fn kind(schema: &Value) -> &str {
    schema["type"].as_str().or(schema["type"][0].as_str()).unwrap_or_default()
}

/// On one line, however the doc comment was wrapped.
pub fn description(schema: &Value) -> String {
    schema["description"].as_str().unwrap_or_default().replace('\n', " ")
}

pub fn choices(schema: &Value) -> Vec<&str> {
    texts(&schema["enum"])
}

pub fn required(schema: &Value) -> Vec<&str> {
    texts(&schema["required"])
}

fn texts(list: &Value) -> Vec<&str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str).collect()
}

pub fn properties(schema: &Value) -> impl Iterator<Item = (&str, &Value)> {
    schema["properties"].as_object().into_iter().flatten().map(|(name, property)| (name.as_str(), property))
}

/// Each action's name and schema. A tool without actions has none.
pub fn actions(tool: &Value) -> impl Iterator<Item = (&str, &Value)> {
    let variants = tool["oneOf"].as_array().into_iter().flatten();
    variants.filter_map(|variant| Some((variant["properties"][ACTION]["const"].as_str()?, variant)))
}

pub fn listed<'a>(all: impl Iterator<Item = (&'a str, &'a Value)>) -> impl Iterator<Item = (&'a str, &'a Value)> {
    all.filter(|(_, schema)| schema["unlisted"] != true)
}

pub fn names<'a>(all: impl Iterator<Item = (&'a str, &'a Value)>) -> Vec<&'a str> {
    all.map(|(name, _)| name).collect()
}

/// It takes properties besides its own.
pub fn is_open(schema: &Value) -> bool {
    schema["additionalProperties"] == true
}

/// One type for each value and no `oneOf`, since some clients refuse anything else. Every byte is read by a model.
pub fn flat(schema: &Value) -> Value {
    if actions(schema).next().is_some() {
        return flat(&merged_actions(schema));
    }
    let mut flattened = json!({"type": kind(schema)});
    match kind(schema) {
        "string" if !choices(schema).is_empty() => flattened["enum"] = choices(schema).into(),
        "array" => flattened["items"] = flat(&schema["items"]),
        "object" => flattened["properties"] = listed(properties(schema)).map(flat_property).collect(),
        _ => {}
    }
    // Every unsigned number has a minimum, which alone is not worth its bytes.
    let minimum = schema.get("maximum").map(|_| "minimum");
    for keyword in minimum.into_iter().chain(["maximum", "maxItems", "required"]) {
        if let Some(value) = schema.get(keyword) {
            flattened[keyword] = value.clone();
        }
    }
    flattened
}

fn flat_property<'a>((name, property): (&'a str, &Value)) -> (&'a str, Value) {
    let mut flattened = flat(property);
    if property.get("description").is_some() {
        flattened["description"] = description(property).into();
    }
    (name, flattened)
}

/// One object with every action's parameters. It requires what all of them do.
fn merged_actions(tool: &Value) -> Value {
    let (all, default): (Vec<_>, _) = (listed(actions(tool)).collect(), tool["defaultAction"].as_str());
    let described = all.iter().filter(|(_, action)| action.get("description").is_some());
    let notes = described.map(|(name, action)| format!("{name}: {}", description(action)));
    let notes: Vec<_> = default.map(|name| format!("Default {name}")).into_iter().chain(notes).collect();
    let choice = json!({"type": "string", "enum": names(all.iter().copied()), "description": notes.join(". ")});

    let mut parameters = Map::from_iter([(ACTION.to_owned(), choice)]);
    for (name, parameter) in all.iter().flat_map(|(_, action)| properties(action)) {
        parameters.entry(name).or_insert_with(|| parameter.clone());
    }
    let is_required = |name: &&String| {
        all.iter().all(|(_, action)| required(action).contains(&name.as_str()))
            && (*name != ACTION || default.is_none())
    };
    let always: Vec<_> = parameters.keys().filter(is_required).collect();
    let mut merged = json!({"type": "object", "properties": parameters});
    if !always.is_empty() {
        merged["required"] = json!(always);
    }
    merged
}
