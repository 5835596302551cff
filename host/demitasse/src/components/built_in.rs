//! The components embedded in the binary, as `build.rs` described them.

use std::ops::Range;
use std::sync::Arc;

use super::description::Description;
use super::{Catalog, Component, Origin, inspect};
use crate::contract::tools::{Hints, Tool};

struct BuiltIn {
    name: &'static str,
    version: &'static str,
    summary: &'static str,
    hash: &'static str,
    /// In `CODE`.
    place: Range<usize>,
    imports: &'static [&'static str],
    exports: &'static [&'static str],
    /// From `[package.metadata.demitasse]` in the component's manifest.
    grants: &'static [&'static str],
    /// Each one's name, description and schema, and a bit for each of its hints.
    tools: &'static [([&'static str; 3], u8)],
}

/// In one piece, so that reading the descriptions maps none of it into memory.
static CODE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/built_ins.bin"));
static BUILT_INS: &[BuiltIn] = include!(concat!(env!("OUT_DIR"), "/built_ins.rs"));

pub fn catalog() -> Catalog {
    Catalog {
        components: BUILT_INS.iter().map(|built_in| Arc::new(built_in.component())).collect(),
        problems: Vec::new(),
    }
}

impl BuiltIn {
    fn component(&self) -> Component {
        let owned = |names: &[&str]| names.iter().map(|name| (*name).to_owned()).collect();
        let description = Description {
            name: self.name.into(),
            version: self.version.into(),
            summary: self.summary.into(),
            imports: owned(self.imports),
            exports: owned(self.exports),
            tools: self
                .tools
                .iter()
                .map(|tool| inspect::listed(declared(*tool)).expect("a valid declaration"))
                .collect(),
        };
        let mut component =
            Component::new(self.name, Origin::BuiltIn, self.hash, CODE[self.place.clone()].into(), description);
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_built_in_is_granted_exactly_what_it_imports() {
        for component in catalog().components {
            let mut asks: Vec<_> = component.description.asks().map(|capability| capability.interface).collect();
            let mut grants: Vec<_> = component.grants.iter().map(String::as_str).collect();
            asks.sort_unstable();
            grants.sort_unstable();
            assert_eq!(asks, grants, "{}", component.name);
            assert!(!component.description.uses_wasi(), "{}", component.name);
        }
    }

    #[test]
    fn the_built_ins_pass_the_rules_that_installed_components_must() {
        let mut admitted = Catalog::default();
        for component in catalog().components {
            admitted = admitted.with(component).unwrap();
        }
    }
}
