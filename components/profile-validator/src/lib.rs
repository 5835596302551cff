//! Checks, explains, compares and converts GaggiMate, Gaggiuino and Decent profiles.
//!
//! Every format is read into one [`model::Profile`], so each warning and sentence is written once.

mod compare;
mod convert;
mod decent;
mod document;
mod embedded;
mod explain;
mod fields;
mod gaggimate;
mod gaggiuino;
mod model;
mod typed;
mod warnings;

use demitasse_sdk::Named;
use demitasse_sdk::contract::figures::Figure;
use demitasse_sdk::contract::profiles;
pub use demitasse_sdk::contract::profiles::Firmware;

pub use demitasse::coffee::profile_reports::{CheckedProfile, Conversion, Difference, Problem, ProfileError};
use document::Document;
pub use exports::demitasse::coffee::profile_validator::Guest;
use model::Machine;

wit_bindgen::generate!({
    path: "../../wit",
    inline: "package demitasse:built-in; world profiles { export demitasse:coffee/profile-validator@0.1.0; }",
    with: {
        "demitasse:coffee/figures@0.1.0": demitasse_sdk::contract::figures,
        "demitasse:coffee/profiles@0.1.0": demitasse_sdk::contract::profiles,
    },
    generate_all,
});

pub struct ProfileValidator;

impl Guest for ProfileValidator {
    fn check(document: Vec<u8>, setup: Vec<Figure>) -> Result<Vec<CheckedProfile>, ProfileError> {
        document::split(&document)?.into_iter().map(|text| Ok(check_one(Document::parse(text)?, &setup))).collect()
    }

    fn compare(before: String, after: String) -> Result<Vec<Difference>, ProfileError> {
        let (before, after) = (Document::single(&before)?, Document::single(&after)?);
        if before.format != after.format {
            let (one, other) = (before.format.name(), after.format.name());
            return Err(ProfileError::UnsupportedFormat(format!(
                "One profile is a {one}'s and the other a {other}'s. Convert one of them first."
            )));
        }
        Ok(compare::differences(&before.read().1.settings, &after.read().1.settings))
    }

    fn convert(document: String, format: Firmware) -> Result<Conversion, ProfileError> {
        convert::to(Document::single(&document)?, format)
    }

    fn embedded(shot_file: Vec<u8>) -> Option<profiles::Profile> {
        embedded::profile(&shot_file)
    }
}

fn check_one(document: Document, setup: &[Figure]) -> CheckedProfile {
    let (profile, mut notes) = document.read();
    if let Some(wanted) = setup.text("machine").filter(|wanted| !wanted.eq_ignore_ascii_case(document.format.name())) {
        let message =
            format!("This is a {} profile and the machine is a {wanted}. Convert it first.", document.format.name());
        notes.errors.insert(0, Problem::new("wrong_machine", "", message));
    }
    let mut explanation = Vec::new();
    if notes.errors.is_empty() {
        notes.warnings.extend(warnings::unwise(&profile, setup));
        explanation = explain::lines(&profile);
    }
    CheckedProfile {
        format: document.format,
        profile: notes.errors.is_empty().then(|| typed::profile(&profile)),
        makes_espresso: profile.makes_espresso,
        name: profile.name,
        document: document.text,
        errors: notes.errors,
        warnings: notes.warnings,
        explanation,
    }
}

impl Problem {
    fn new(name: &str, field: &str, message: String) -> Self {
        Self { name: name.to_owned(), field: field.to_owned(), message }
    }
}

demitasse_sdk::component!();
#[cfg(target_arch = "wasm32")]
export!(ProfileValidator);
