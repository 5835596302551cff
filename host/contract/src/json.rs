//! Figures as JSON.

use serde_json::{Map, json};

use crate::FOUND_BY;
use crate::figures::{Figure, Finding, Value};
use crate::roasts::RoastEvent;

impl Value {
    pub fn to_json(&self) -> serde_json::Value {
        match self {
            Self::Number(number) if *number == *number as i64 as f64 => json!(*number as i64),
            Self::Number(number) => json!(number),
            Self::Text(text) => json!(text),
            Self::Flag(flag) => json!(flag),
            Self::Absent(_) => json!(null),
        }
    }
}

pub fn to_object(figures: &[Figure]) -> Map<String, serde_json::Value> {
    figures.iter().map(|figure| (figure.name.clone(), figure.value.to_json())).collect()
}

/// The fields of a flat struct or JSON object. Anything else has none.
pub fn to_figures(object: impl serde::Serialize) -> Vec<Figure> {
    let Ok(serde_json::Value::Object(fields)) = serde_json::to_value(object) else { return Vec::new() };
    from_object(fields)
}

/// The reverse of [`to_object`].
pub fn from_object(fields: impl IntoIterator<Item = (String, serde_json::Value)>) -> Vec<Figure> {
    let value = |json| match json {
        serde_json::Value::Bool(flag) => Value::Flag(flag),
        serde_json::Value::String(text) => Value::Text(text),
        other => other.as_f64().map_or(Value::Absent(String::new()), Value::Number),
    };
    fields.into_iter().map(|(name, json)| Figure { name, value: value(json) }).collect()
}

impl RoastEvent {
    pub fn to_json(&self) -> serde_json::Value {
        json!({"kind": self.kind, "monotonic_seconds": self.time_s, "payload": to_object(&self.payload)})
    }
}

impl Finding {
    pub fn to_json(&self) -> serde_json::Value {
        let mut evidence = to_object(&self.evidence);
        let source = evidence.remove(FOUND_BY);
        let mut finding = json!({
            "name": self.name,
            "severity": self.severity,
            "at_s": self.at_s.map(|at| (f64::from(at) * 100.0).round() / 100.0),
            "message": self.message,
            "evidence": evidence,
        });
        if let Some(source) = source {
            finding["source"] = source;
        }
        finding
    }
}
