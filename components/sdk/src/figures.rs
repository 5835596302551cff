//! Making figures and looking them up by name.

use crate::contract::figures::{Channel, Figure, Group, Value};

/// Look-ups in a list of figures. A missing name and a value of another kind both give `None`.
pub trait Named {
    fn value(&self, name: &str) -> Option<&Value>;

    fn number(&self, name: &str) -> Option<f64> {
        match self.value(name)? {
            Value::Number(number) => Some(*number),
            _ => None,
        }
    }

    fn text(&self, name: &str) -> Option<&str> {
        match self.value(name)? {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }

    fn flag(&self, name: &str) -> Option<bool> {
        match self.value(name)? {
            Value::Flag(flag) => Some(*flag),
            _ => None,
        }
    }
}

impl Named for [Figure] {
    fn value(&self, name: &str) -> Option<&Value> {
        self.iter().find(|figure| figure.name == name).map(|figure| &figure.value)
    }
}

impl Figure {
    pub fn new(name: &str, value: impl Into<Value>) -> Self {
        Self { name: name.to_owned(), value: value.into() }
    }

    pub fn absent(name: &str, reason: &str) -> Self {
        Self::new(name, Value::Absent(reason.to_owned()))
    }
}

impl Group {
    pub fn find<'a>(groups: &'a [Self], name: &str) -> Option<&'a Self> {
        groups.iter().find(|group| group.name == name)
    }
}

impl Channel {
    pub fn find<'a>(channels: &'a [Self], name: &str) -> Option<&'a [f32]> {
        channels.iter().find(|channel| channel.name == name).map(|channel| &channel.values[..])
    }
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        if number.is_finite() { Self::Number(number) } else { Self::Absent("not a finite number".into()) }
    }
}

impl From<bool> for Value {
    fn from(flag: bool) -> Self {
        Self::Flag(flag)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl serde::Serialize for Value {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        const LARGEST_EXACT_INTEGER: f64 = 9e15;
        match self {
            // Counts and ids must read as integers: `68`, not `68.0`.
            Self::Number(number) if number.fract() == 0.0 && number.abs() < LARGEST_EXACT_INTEGER => {
                serializer.serialize_i64(*number as i64)
            }
            Self::Number(number) => serializer.serialize_f64(*number),
            Self::Text(text) => serializer.serialize_str(text),
            Self::Flag(flag) => serializer.serialize_bool(*flag),
            Self::Absent(_) => serializer.serialize_none(),
        }
    }
}
