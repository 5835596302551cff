//! JSON that borrows from a report. The reply is on the hot path, where copying every name would show.

use demitasse_sdk::contract::figures::{Figure, Group, Value};
use serde::{Serialize, Serializer};

#[derive(Serialize)]
#[serde(untagged)]
pub enum Node<'a> {
    Null,
    Figure(&'a Value),
    Text(&'a str),
    Flag(bool),
    Json(serde_json::Value),
    List(Vec<Node<'a>>),
    Object(Object<'a>),
    Samples(Vec<super::samples::Sample>),
}

#[derive(Default)]
pub struct Object<'a>(Vec<(&'a str, Node<'a>)>);

impl<'a> Object<'a> {
    pub fn of(figures: &'a [Figure]) -> Self {
        Self(figures.iter().map(|figure| (figure.name.as_str(), Node::Figure(&figure.value))).collect())
    }

    pub fn with(mut self, key: &'a str, node: impl Into<Node<'a>>) -> Self {
        self.set(key, node);
        self
    }

    pub fn set(&mut self, key: &'a str, node: impl Into<Node<'a>>) {
        self.0.retain(|(known, _)| *known != key);
        self.0.push((key, node.into()));
    }

    /// Leaves the key out for an empty list.
    pub fn with_any(self, key: &'a str, texts: impl IntoIterator<Item = &'a String>) -> Self {
        let texts: Vec<_> = texts.into_iter().map(|text| Node::Text(text)).collect();
        if texts.is_empty() { self } else { self.with(key, Node::List(texts)) }
    }

    pub fn or_null(self) -> Node<'a> {
        if self.0.is_empty() { Node::Null } else { self.into() }
    }
}

impl Serialize for Object<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, node)| (key, node)))
    }
}

impl<'a> FromIterator<(&'a str, Node<'a>)> for Object<'a> {
    fn from_iter<I: IntoIterator<Item = (&'a str, Node<'a>)>>(entries: I) -> Self {
        Self(entries.into_iter().collect())
    }
}

impl<'a> From<Object<'a>> for Node<'a> {
    fn from(object: Object<'a>) -> Self {
        Self::Object(object)
    }
}

impl<'a> From<&'a Value> for Node<'a> {
    fn from(value: &'a Value) -> Self {
        Self::Figure(value)
    }
}

impl<'a> From<&'a Group> for Node<'a> {
    fn from(group: &'a Group) -> Self {
        let figures = Object::of(&group.figures);
        if group.annotations.is_empty() { figures } else { figures.with("annotations", Object::of(&group.annotations)) }
            .into()
    }
}

impl<'a, T: Into<Node<'a>>> From<Option<T>> for Node<'a> {
    fn from(option: Option<T>) -> Self {
        option.map_or(Self::Null, Into::into)
    }
}
