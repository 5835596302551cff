//! The profile that a shot file carries.

use demitasse_sdk::contract::profiles::{Firmware, Profile};
use demitasse_sdk::decent::{entries, is_shot, without_raw_controls};
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::document::{self, LARGEST_PROFILE_KIB};
use crate::{decent, typed};

const LARGEST_SHOT_BYTES: usize = 16 << 20;

/// A JSON shot's profile, and the keys that tell whose shot it is.
#[derive(Deserialize)]
struct Outline<'a> {
    #[serde(borrow)]
    profile: &'a RawValue,
    datapoints: Option<&'a RawValue>,
    #[serde(alias = "timeframe")]
    elapsed: Option<&'a RawValue>,
}

pub fn profile(file: &[u8]) -> Option<Profile> {
    if file.starts_with(b"SHOT") || file.len() > LARGEST_SHOT_BYTES {
        return None;
    }
    let text = encoding_rs::UTF_8.decode(file).0;
    if is_shot(&text) { in_tcl(&text) } else { in_json(&without_raw_controls(&text)) }
}

fn in_json(text: &str) -> Option<Profile> {
    let shot: Outline = serde_json::from_str(text).ok()?;
    let machine = shot.datapoints.map(|_| Firmware::Gaggiuino).or(shot.elapsed.map(|_| Firmware::Decent))?;
    read(machine, &serde_json::from_str(within_limit(shot.profile.get())?).ok()?)
}

/// Older versions of the app write no `profile`, but its fields are among their settings.
fn in_tcl(text: &str) -> Option<Profile> {
    let entry = |wanted| within_limit(entries(text).find(|(key, _)| *key == wanted)?.1);
    let as_json = || serde_json::from_str(&format!("{{{}}}", without_raw_controls(entry("profile")?))).ok();
    read(Firmware::Decent, &as_json().or_else(|| decent::from_tcl(entry("settings")?))?)
}

fn within_limit(text: &str) -> Option<&str> {
    (text.len() <= LARGEST_PROFILE_KIB << 10).then_some(text)
}

fn read(machine: Firmware, json: &Value) -> Option<Profile> {
    // Its size matters only to the errors, which are not wanted here.
    let (profile, _) = document::read(machine, json, 0);
    (1..=256).contains(&profile.phases.len()).then(|| typed::profile(&profile))
}
