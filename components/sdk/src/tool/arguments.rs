//! A tool's arguments, read as leniently as models write them: `"7"` for 7, 7 for `"7"`, null for absent.

use serde_json::{Map, Value};

use super::Failure;

pub struct Arguments(Map<String, Value>);

type Read<T> = Result<Option<T>, Failure>;

impl Arguments {
    pub fn parse(json: &str) -> Result<Self, Failure> {
        serde_json::from_str(json).map(Self).map_err(|error| {
            Failure::invalid_input(format!("The arguments are not a JSON object: {error}."), "Send an object.")
        })
    }

    pub fn value(&self, name: &str) -> Option<&Value> {
        self.0.get(name).filter(|value| !value.is_null())
    }

    pub fn text(&self, name: &str) -> Read<String> {
        self.read(name, "text", |value| match value {
            Value::String(text) => Some(text.clone()),
            Value::Number(number) => Some(number.to_string()),
            _ => None,
        })
    }

    pub fn number(&self, name: &str) -> Read<f64> {
        self.read(name, "a number", number)
    }

    pub fn integer(&self, name: &str) -> Read<i64> {
        self.read(name, "a whole number", |value| number(value).filter(|n| n.fract() == 0.0).map(|n| n as i64))
    }

    pub fn flag(&self, name: &str) -> Read<bool> {
        self.read(name, "true or false", |value| match value {
            Value::String(text) => text.trim().to_lowercase().parse().ok(),
            other => other.as_bool(),
        })
    }

    /// One of `choices`, in any letter case.
    pub fn choice(&self, name: &str, choices: &[&'static str]) -> Read<&'static str> {
        let Some(given) = self.text(name)?.filter(|given| !given.trim().is_empty()) else { return Ok(None) };
        match choices.iter().find(|choice| choice.eq_ignore_ascii_case(given.trim())) {
            Some(choice) => Ok(Some(choice)),
            None => Err(Failure::invalid_input(
                format!("Unknown {name} '{given}'. Valid: {}.", choices.join(", ")),
                format!("Call again with one of those as {name}."),
            )),
        }
    }

    /// Makes any reader required: `arguments.required("shot_id", Arguments::text)`.
    pub fn required<T>(&self, name: &str, reader: impl FnOnce(&Self, &str) -> Read<T>) -> Result<T, Failure> {
        reader(self, name)?
            .ok_or_else(|| Failure::invalid_input(format!("{name} is required."), format!("Call again with {name}.")))
    }

    fn read<T>(&self, name: &str, expected: &str, convert: impl FnOnce(&Value) -> Option<T>) -> Read<T> {
        let Some(value) = self.value(name) else { return Ok(None) };
        convert(value).map(Some).ok_or_else(|| {
            Failure::invalid_input(
                format!("{name} must be {expected}, not {:.60}.", value.to_string()),
                format!("Call again with {expected} as {name}."),
            )
        })
    }
}

fn number(value: &Value) -> Option<f64> {
    match value {
        Value::String(text) => text.trim().parse().ok().filter(|number: &f64| number.is_finite()),
        other => other.as_f64(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_and_text_stand_in_for_each_other() {
        let arguments = Arguments::parse(r#"{"id": 7, "heat": "60", "fan": 50.0, "gone": null}"#).unwrap();
        assert_eq!(arguments.text("id").unwrap().as_deref(), Some("7"));
        assert_eq!(arguments.integer("heat").unwrap(), Some(60));
        assert_eq!(arguments.integer("fan").unwrap(), Some(50));
        assert_eq!(arguments.text("gone").unwrap(), None);
    }

    #[test]
    fn what_is_not_a_whole_number_is_refused() {
        for given in ["55.5", "true", r#""NaN""#, r#""inf""#, "[1]"] {
            let arguments = Arguments::parse(&format!(r#"{{"heat": {given}}}"#)).unwrap();
            assert!(arguments.integer("heat").is_err(), "{given}");
        }
    }
}
