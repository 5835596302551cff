//! Finding the profiles in a file, and telling whose they are.

use demitasse_sdk::decent::{is_shot, without_raw_controls};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::ProfileError::{self, Unreadable};
use crate::fields::{Fields, Notes};
use crate::model::{Firmware, Profile};
use crate::{decent, gaggimate, gaggiuino};

const LARGEST_FILE_BYTES: usize = 4 << 20;
/// Parsed JSON can take a hundred times the memory of its text.
pub const LARGEST_PROFILE_KIB: usize = 256;
const MOST_PROFILES: usize = 1000;
const RECORDED_SHOT: &str = "This is a recorded shot, not a profile. Open it with `demitasse analyze`.";

/// The text of each profile in a file that holds one, or an array of them.
pub fn split(bytes: &[u8]) -> Result<Vec<String>, ProfileError> {
    if bytes.len() > LARGEST_FILE_BYTES {
        return Err(Unreadable(
            "The file is over 4 MiB, far more than any profile. Check that it is the right file.".into(),
        ));
    }
    let (text, _, damaged) = encoding_rs::UTF_8.decode(bytes);
    let is_decent = decent::is_tcl(&text) || text.contains("\"steps\"") && !text.contains("\"phases\"");
    // The Decent app saves in the system's encoding, which on Windows is not UTF-8.
    let text = if damaged && is_decent { encoding_rs::WINDOWS_1252.decode(bytes).0 } else { text };
    let text = text.trim();
    if is_shot(text) {
        return Err(Unreadable(RECORDED_SHOT.into()));
    }
    // `Document::parse` finds whatever else is wrong with one profile, so it is not parsed here too.
    let is_one_object = text.starts_with('{') && !is_decent && !damaged && text.len() <= LARGEST_PROFILE_KIB << 10;
    let parts = if is_one_object || decent::is_tcl(text) {
        vec![text.to_owned()]
    } else if is_decent {
        json_parts(&without_raw_controls(text))?
    } else {
        json_parts(text)?
    };
    if damaged && !is_decent {
        return Err(Unreadable("The file is not UTF-8 text. Save it as UTF-8.".into()));
    }
    if parts.iter().any(|part| part.len() > LARGEST_PROFILE_KIB << 10) {
        return Err(Unreadable(format!(
            "A profile is over the limit of {LARGEST_PROFILE_KIB} KiB. Check that it is the right file."
        )));
    }
    Ok(parts)
}

fn json_parts(text: &str) -> Result<Vec<String>, ProfileError> {
    let parts = if text.starts_with('[') {
        serde_json::from_str::<Vec<&RawValue>>(text)
    } else {
        serde_json::from_str::<&RawValue>(text).map(|only| vec![only])
    };
    let parts = parts.map_err(|error| not_json(text, &error))?;
    if !(1..=MOST_PROFILES).contains(&parts.len()) {
        return Err(Unreadable(format!("The list holds {} profiles. Give 1 to {MOST_PROFILES}.", parts.len())));
    }
    Ok(parts.into_iter().map(|part| part.get().to_owned()).collect())
}

fn not_json(text: &str, error: &serde_json::Error) -> ProfileError {
    if text.is_empty() {
        Unreadable("The file is empty. Export the profile again.".into())
    } else {
        Unreadable(format!("This is not valid JSON: {error}. Correct it there, or export the profile again."))
    }
}

/// One profile, as it was given.
pub struct Document {
    pub text: String,
    pub format: Firmware,
    pub json: Value,
}

impl Document {
    pub fn parse(text: String) -> Result<Self, ProfileError> {
        if decent::is_tcl(&text) {
            let cut_off = "This Decent profile is cut off, or a brace or a value is missing. \
                           Put braces around text with spaces, or export it again.";
            let json = decent::from_tcl(&text).ok_or_else(|| Unreadable(cut_off.into()))?;
            return Ok(Self { format: Firmware::Decent, text, json });
        }
        let json: Value = serde_json::from_str(&text).map_err(|error| not_json(&text, &error))?;
        let has = |pointer: &str| json.pointer(pointer).is_some();
        if !has("/phases") && (has("/steps") || has("/legacy_profile_type")) {
            return Ok(Self { format: Firmware::Decent, text, json });
        }
        if ["/samples", "/datapoints", "/elapsed", "/timeframe"].into_iter().any(has) {
            return Err(Unreadable(RECORDED_SHOT.into()));
        }
        // A saved version, Gaggimate MCP's or ours, holds the profile beside its date.
        if !has("/phases") && json["profile"].is_object() {
            return Self::parse(json["profile"].to_string());
        }
        let gaggiuino_marks =
            ["/waterTemperature", "/globalStopConditions", "/phases/0/stopConditions", "/phases/0/target"];
        let is_gaggiuino = !has("/label") && gaggiuino_marks.into_iter().any(has);
        Ok(Self { format: if is_gaggiuino { Firmware::Gaggiuino } else { Firmware::Gaggimate }, text, json })
    }

    pub fn single(text: &str) -> Result<Self, ProfileError> {
        match <[String; 1]>::try_from(split(text.as_bytes())?) {
            Ok([only]) => Self::parse(only),
            Err(all) => Err(Unreadable(format!("The list holds {} profiles. Give one at a time.", all.len()))),
        }
    }

    pub fn read(&self) -> (Profile, Notes) {
        read(self.format, &self.json, self.text.len())
    }
}

/// Reads past errors, so the profile is sound only when the notes hold none.
pub fn read(format: Firmware, json: &Value, text_bytes: usize) -> (Profile, Notes) {
    let notes = Default::default();
    let fields = Fields::root(json, &notes);
    let profile = match format {
        Firmware::Gaggimate => gaggimate::read(&fields, text_bytes),
        Firmware::Gaggiuino => gaggiuino::read(&fields),
        Firmware::Decent => return decent::read(json),
    };
    fields.check_warmth(&profile);
    fields.finish();
    (profile, notes.into_inner())
}
