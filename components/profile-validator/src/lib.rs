//! Checks, explains, compares and converts GaggiMate and Gaggiuino profiles.
//!
//! Both formats are read into one [`model::Profile`], so each warning and sentence is written once.

mod compare;
mod convert;
mod document;
mod explain;
mod fields;
mod gaggimate;
mod gaggiuino;
mod model;
mod warnings;

use demitasse_sdk::Named;
use demitasse_sdk::contract::figures::Figure;

pub use demitasse::coffee::profile_reports::{
    CheckedProfile, Conversion, Difference, Problem, ProfileError, ProfileFormat,
};
use document::Document;
pub use exports::demitasse::coffee::profile_validator::Guest;

wit_bindgen::generate!({
    path: "../../wit",
    inline: "package demitasse:built-in; world profiles { export demitasse:coffee/profile-validator@0.1.0; }",
    with: { "demitasse:coffee/figures@0.1.0": demitasse_sdk::contract::figures },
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
            return Err(ProfileError::UnsupportedFormat(
                "One profile is a GaggiMate's and the other a Gaggiuino's. Convert one of them first.".into(),
            ));
        }
        Ok(compare::differences(&before.read().1.settings, &after.read().1.settings))
    }

    fn convert(document: String, format: ProfileFormat) -> Result<Conversion, ProfileError> {
        convert::to(Document::single(&document)?, format)
    }
}

fn check_one(document: Document, setup: &[Figure]) -> CheckedProfile {
    let (profile, mut notes) = document.read();
    if let Some(wanted) =
        setup.text("machine").filter(|wanted| !wanted.eq_ignore_ascii_case(&document.format.to_string()))
    {
        let message = format!("This is a {} profile and the machine is a {wanted}. Convert it first.", document.format);
        notes.errors.insert(0, Problem::new("wrong_machine", "", message));
    }
    let mut explanation = Vec::new();
    if notes.errors.is_empty() {
        notes.warnings.extend(warnings::unwise(&profile, setup));
        explanation = explain::lines(&profile);
    }
    CheckedProfile {
        format: document.format,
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
