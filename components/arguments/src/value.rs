//! One value that is neither a list nor an object, read as leniently as models write it: `"7"` for 7, 7 for `"7"`.

use serde_json::Value;

use crate::{Refusal, names, schema};

pub fn tidy(name: &str, given: &Value, schema: &Value) -> Result<Value, Refusal> {
    match (schema::kind(schema), text(given), schema::choices(schema)) {
        ("string", Some(text), choices) if choices.is_empty() => Ok(text.into()),
        ("string", _, choices) if choices.is_empty() => Err(mistyped(name, "text", given)),
        ("string", _, choices) => choose(name, given, &choices, &choices).map(Into::into),
        ("boolean", text, _) => {
            let flag = given.as_bool().or_else(|| text?.trim().to_lowercase().parse().ok());
            flag.map(Into::into).ok_or_else(|| mistyped(name, "true or false", given))
        }
        (kind, ..) => within_range(name, given, schema, kind == "integer"),
    }
}

/// One of `accepted`. A refusal names those that are `listed`.
pub fn choose<'a>(name: &str, given: &Value, accepted: &[&'a str], listed: &[&str]) -> Result<&'a str, Refusal> {
    let given = text(given).unwrap_or_else(|| given.to_string());
    names::meant(&given, accepted).ok_or_else(|| unknown(name, &given, listed))
}

fn within_range(name: &str, given: &Value, schema: &Value, is_whole: bool) -> Result<Value, Refusal> {
    let (least, most) = (schema["minimum"].as_f64(), schema["maximum"].as_f64());
    let range = match (least, most) {
        (Some(least), Some(most)) => Some(format!("between {least} and {most}")),
        (Some(least), None) => Some(format!("{least} or more")),
        (None, most) => most.map(|most| format!("{most} or less")),
    };
    let Some(number) = number(given).filter(|number| !is_whole || number.fract() == 0.0) else {
        let kind = if is_whole { "a whole number" } else { "a number" };
        return Err(mistyped(name, &range.map_or(kind.into(), |range| format!("{kind}, {range}")), given));
    };
    if least.is_some_and(|least| number < least) || most.is_some_and(|most| number > most) {
        return Err(Refusal(format!("{name} must be {}.", range.unwrap_or_default())));
    }
    Ok(if is_whole { (number as i64).into() } else { number.into() })
}

fn text(given: &Value) -> Option<String> {
    given.as_str().map(str::to_owned).or_else(|| given.as_number().map(ToString::to_string))
}

pub fn number(given: &Value) -> Option<f64> {
    let typed = || given.as_str()?.trim_end_matches(['%', ' ']).trim().parse().ok();
    given.as_f64().or_else(typed).filter(|number| number.is_finite())
}

/// Null, a text with no letter, or a list or object of nothing else.
pub fn is_blank(given: &Value) -> bool {
    holds_only(given, |value| value.is_null() || value.as_str().is_some_and(|text| text.trim().is_empty()))
}

/// What a proxy puts into a parameter that the model left out.
pub fn is_filling(given: &Value) -> bool {
    holds_only(given, |value| is_blank(value) || *value == false || number(value) == Some(0.0))
}

fn holds_only(given: &Value, is_such: fn(&Value) -> bool) -> bool {
    match given {
        Value::Array(items) => items.iter().all(|item| holds_only(item, is_such)),
        Value::Object(fields) => fields.values().all(|field| holds_only(field, is_such)),
        single => is_such(single),
    }
}

pub fn mistyped(name: &str, expected: &str, given: &Value) -> Refusal {
    Refusal(format!("{name} must be {expected}, not {:.60}.", given.to_string()))
}

pub fn unknown(what: &str, given: &str, valid: &[&str]) -> Refusal {
    let guess = names::nearest(given, valid).map(|name| format!(" Did you mean {name}?")).unwrap_or_default();
    let valid = if valid.is_empty() { "none".into() } else { valid.join(", ") };
    Refusal(format!("Unknown {what} '{given:.60}'.{guess} Valid: {valid}."))
}
