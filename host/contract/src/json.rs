//! Figures as JSON.

use serde_json::{Map, json};

use crate::figures::{Figure, Finding, Value};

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

impl Finding {
    pub fn to_json(&self) -> serde_json::Value {
        json!({
            "name": self.name,
            "severity": self.severity,
            "at_s": self.at_s.map(|at| (f64::from(at) * 100.0).round() / 100.0),
            "message": self.message,
            "evidence": to_object(&self.evidence),
        })
    }
}
