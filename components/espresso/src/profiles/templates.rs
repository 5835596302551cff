//! The profiles in `knowledge/templates`, by name.

use demitasse_sdk::tool::{Arguments, Failure};
use serde_json::Value;

use crate::reply::{Result, parsed};

macro_rules! templates {
    ($($name:literal),+) => { [$(($name, include_str!(concat!("../../../../knowledge/templates/", $name, ".json")))),+] };
}

const TEMPLATES: [(&str, &str); 8] = templates![
    "classic-9-bar",
    "light-roast-bloom",
    "turbo",
    "lever-decline",
    "dark-roast-gentle",
    "natural-process",
    "allonge",
    "milk-ristretto"
];

pub fn named(arguments: &Arguments) -> Result<Option<Value>> {
    arguments.choice("template", &TEMPLATES.map(|(name, _)| name))?.map(called).transpose()
}

pub fn called(name: &str) -> Result<Value> {
    let found = TEMPLATES.iter().find(|(known, _)| *known == name).map(|(_, document)| parsed(document));
    found.ok_or_else(|| Failure::invalid_input(format!("There is no template '{name:.60}'."), "Use manage_profile."))
}
