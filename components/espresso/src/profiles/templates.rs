//! The profiles in `knowledge/templates`, by name.

use demitasse_sdk::tool::{Arguments, Failure};
use serde_json::Value;

use super::edit::Edit;
use super::equipment::Equipment;
use super::format::Format;
use crate::bindings::machine_read;
use crate::reply::{Result, parsed};

#[derive(Clone, Copy)]
pub struct Template {
    name: &'static str,
    document: &'static str,
    /// How long it runs when it is dialled in.
    time_s: f64,
}

macro_rules! templates {
    ($($name:literal: $time_s:literal),+) => {
        [$(Template {
            name: $name,
            document: include_str!(concat!("../../../../knowledge/templates/", $name, ".json")),
            time_s: $time_s,
        }),+]
    };
}

const TEMPLATES: [Template; 8] = templates![
    "classic-9-bar": 28.0,
    "light-roast-bloom": 42.0,
    "turbo": 15.0,
    "lever-decline": 35.0,
    "dark-roast-gentle": 26.0,
    "natural-process": 34.0,
    "allonge": 34.0,
    "milk-ristretto": 27.0
];

pub fn named(arguments: &Arguments) -> Result<Option<Template>> {
    arguments.choice("template", &TEMPLATES.map(|template| template.name))?.map(called).transpose()
}

pub fn called(name: &str) -> Result<Template> {
    let found = TEMPLATES.into_iter().find(|template| template.name == name);
    found.ok_or_else(|| Failure::invalid_input(format!("There is no template '{name:.60}'."), "Use manage_profile."))
}

impl Template {
    /// What does not carry over is added to `losses`.
    pub fn in_format(self, format: Format, losses: &mut Vec<String>) -> Result<Value> {
        format.adopt(parsed(self.document), Format::Gaggimate, losses)
    }

    /// With the edit made, and fitted to the machine's equipment unless the edit brings phases of its own.
    pub fn for_machine(self, edit: &mut Edit) -> Result<Value> {
        let adopted = self.in_format(edit.format, &mut edit.losses)?;
        let mut profile = edit.applied_to(adopted);
        if edit.phases.is_none() {
            // The save needs a status from after a listing. In this order, one wait for it serves the equipment too.
            machine_read::profiles()?;
            edit.losses.extend(Equipment::of_machine()?.fit(&mut profile, self.time_s));
        }
        Ok(profile)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_time_is_the_one_in_its_description() {
        for template in super::TEMPLATES {
            assert!(template.document.contains(&format!("in about {} s", template.time_s)), "{}", template.name);
        }
    }
}
