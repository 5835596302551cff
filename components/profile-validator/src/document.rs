//! Finding the profiles in a file, and telling whose they are.

use serde_json::Value;
use serde_json::value::RawValue;

use crate::ProfileError::{self, Unreadable, UnsupportedFormat};
use crate::fields::{Fields, Notes};
use crate::model::Profile;
use crate::{ProfileFormat, gaggimate, gaggiuino};

const LARGEST_FILE_BYTES: usize = 4 << 20;
/// Parsed JSON can take a hundred times the memory of its text.
const LARGEST_PROFILE_KIB: usize = 256;
const MOST_PROFILES: usize = 1000;
const DECENT_ADVICE: &str = "which is not supported. Write it again as a GaggiMate or Gaggiuino profile.";

/// The text of each profile in a file that holds one, or an array of them.
pub fn split(bytes: &[u8]) -> Result<Vec<String>, ProfileError> {
    if bytes.len() > LARGEST_FILE_BYTES {
        return Err(Unreadable(
            "The file is over 4 MiB, far more than any profile. Check that it is the right file.".into(),
        ));
    }
    let (text, _, damaged) = encoding_rs::UTF_8.decode(bytes);
    let text = text.trim();
    // `Document::parse` finds whatever else is wrong with one profile, so it is not parsed here too.
    if text.starts_with('{') && !damaged && text.len() <= LARGEST_PROFILE_KIB << 10 {
        return Ok(vec![text.to_owned()]);
    }
    let parts = if text.starts_with('[') {
        serde_json::from_str::<Vec<&RawValue>>(text)
    } else {
        serde_json::from_str::<&RawValue>(text).map(|only| vec![only])
    };
    let parts = parts.map_err(|error| not_json(text, &error))?;
    if damaged {
        return Err(Unreadable("The file is not UTF-8 text. Save it as UTF-8.".into()));
    }
    if !(1..=MOST_PROFILES).contains(&parts.len()) {
        return Err(Unreadable(format!("The list holds {} profiles. Give 1 to {MOST_PROFILES}.", parts.len())));
    }
    if parts.iter().any(|part| part.get().len() > LARGEST_PROFILE_KIB << 10) {
        return Err(Unreadable(format!(
            "A profile is over the limit of {LARGEST_PROFILE_KIB} KiB. Check that it is the right file."
        )));
    }
    Ok(parts.into_iter().map(|part| part.get().to_owned()).collect())
}

fn not_json(text: &str, error: &serde_json::Error) -> ProfileError {
    let tcl_keys = ["advanced_shot", "profile_title", "settings_profile_type", "espresso_pressure"];
    if text.lines().filter_map(|line| line.split_whitespace().next()).any(|key| tcl_keys.contains(&key)) {
        UnsupportedFormat(format!("This is in the Decent TCL format, {DECENT_ADVICE}"))
    } else if text.is_empty() {
        Unreadable("The file is empty. Export the profile again.".into())
    } else {
        Unreadable(format!("This is not valid JSON: {error}. Correct it there, or export the profile again."))
    }
}

/// One profile, as it was given.
pub struct Document {
    pub text: String,
    pub format: ProfileFormat,
    pub json: Value,
}

impl Document {
    pub fn parse(text: String) -> Result<Self, ProfileError> {
        let json: Value = serde_json::from_str(&text).map_err(|error| not_json(&text, &error))?;
        let has = |pointer: &str| json.pointer(pointer).is_some();
        if !has("/phases") && (has("/steps") || has("/legacy_profile_type")) {
            return Err(UnsupportedFormat(format!("This is a Decent JSON profile, {DECENT_ADVICE}")));
        }
        if ["/samples", "/datapoints", "/elapsed"].into_iter().any(has) {
            return Err(Unreadable("This is a recorded shot, not a profile. Open it with `demitasse analyze`.".into()));
        }
        // A saved version, Gaggimate MCP's or ours, holds the profile beside its date.
        if !has("/phases") && json["profile"].is_object() {
            return Self::parse(json["profile"].to_string());
        }
        let gaggiuino_marks =
            ["/waterTemperature", "/globalStopConditions", "/phases/0/stopConditions", "/phases/0/target"];
        let is_gaggiuino = !has("/label") && gaggiuino_marks.into_iter().any(has);
        Ok(Self { format: if is_gaggiuino { ProfileFormat::Gaggiuino } else { ProfileFormat::Gaggimate }, text, json })
    }

    pub fn single(text: &str) -> Result<Self, ProfileError> {
        match <[String; 1]>::try_from(split(text.as_bytes())?) {
            Ok([only]) => Self::parse(only),
            Err(all) => Err(Unreadable(format!("The list holds {} profiles. Give one at a time.", all.len()))),
        }
    }

    /// Reads past errors, so the profile means something only when the notes hold none.
    pub fn read(&self) -> (Profile, Notes) {
        let notes = Default::default();
        let fields = Fields::root(&self.json, &notes);
        let profile = match self.format {
            ProfileFormat::Gaggimate => gaggimate::read(&fields, self.text.len()),
            ProfileFormat::Gaggiuino => gaggiuino::read(&fields),
        };
        fields.check_warmth(&profile);
        fields.finish();
        (profile, notes.into_inner())
    }
}
