//! A component that is embedded in the binary, as its build described it.

use std::ops::Range;

use super::Embedding;
use crate::catalog::{Component, Description, Origin};
use crate::contract::tools::{Hints, Tool};
use crate::tools::listed;

pub struct BuiltIn {
    pub name: &'static str,
    pub version: &'static str,
    pub summary: &'static str,
    pub hash: &'static str,
    /// In [`Embedding::built_in_code`].
    pub place: Range<usize>,
    pub imports: &'static [&'static str],
    pub exports: &'static [&'static str],
    /// From `[package.metadata.demitasse]` in the component's manifest.
    pub grants: &'static [&'static str],
    /// Each one's name, description and schema, and a bit for each of its hints.
    pub tools: &'static [([&'static str; 3], u8)],
}

impl BuiltIn {
    pub(super) fn component(&self, embedding: &Embedding) -> Component {
        let owned = |names: &[&str]| names.iter().map(|name| (*name).to_owned()).collect();
        let description = Description {
            name: self.name.into(),
            version: self.version.into(),
            summary: self.summary.into(),
            imports: owned(self.imports),
            exports: owned(self.exports),
            tools: self.tools.iter().map(|tool| listed(declared(*tool)).expect("a valid declaration")).collect(),
        };
        let wasm = embedding.built_in_code[self.place.clone()].into();
        let mut component =
            super::component(&embedding.capabilities, self.name, Origin::BuiltIn, self.hash, wasm, description);
        component.grants = owned(self.grants);
        component
    }
}

fn declared((texts, bits): ([&str; 3], u8)) -> Tool {
    let [name, description, input_schema] = texts.map(String::from);
    let hints = [Hints::READ_ONLY, Hints::DESTRUCTIVE, Hints::IDEMPOTENT].into_iter().enumerate();
    let hints = hints.filter(|(bit, _)| bits >> bit & 1 == 1).fold(Hints::empty(), |all, (_, hint)| all | hint);
    Tool { name, description, input_schema, hints }
}
