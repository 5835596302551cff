//! The profiles in `knowledge/templates`, by name.

use demitasse_sdk::tool::Arguments;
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
    let chosen = arguments.choice("template", &TEMPLATES.map(|(name, _)| name))?;
    Ok(TEMPLATES.iter().find(|(name, _)| Some(*name) == chosen).map(|(_, document)| parsed(document)))
}
