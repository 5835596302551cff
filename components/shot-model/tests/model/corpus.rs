//! The real shots beside the repository: whose they are, what they ran, and which were tuned on.

use std::fs;
use std::path::{Path, PathBuf};

use demitasse_sdk::Named;
use demitasse_sdk::contract::profiles::{Firmware, Profile, Quantity};
use demitasse_sdk::contract::shots::Shot;
use profile_validator::{Guest, ProfileValidator};

use crate::support::checked;

/// With the first owner's shots whose number divides by 3, these are all that any constant was tuned on.
const TUNED_ON: [&str; 9] = [
    "b-000196",
    "c-000004",
    "c-000028",
    "c-000052",
    "c-000076",
    "c-000100",
    "c-000124",
    "columns-33",
    "20211019T100744",
];
/// Water, tea and descaling runs, and a log cut down to three seconds: by profile, or by file.
const NOT_COFFEE: [&str; 7] =
    ["Descale", "Soup", "Dreamstate", "a-000006", "a-000060", "gaggimate-v0", "gaggimate-vf-under-one"];
/// The start of a shot's profile name, and the file with that profile.
const PROFILES: [(&str, &str); 5] = [
    ("Adaptive v2", "firmware-adapt"),
    ("9 Bar Espresso", "firmware-9bar"),
    ("Damian's LM Leva", "firmware-lmleva"),
    ("Direct Lever", "a-direct-lever-automatic-pro-v3"),
    ("Imp Manos Juntas", "c-colombia-manos-juntas-scale"),
];

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Part {
    Tuned,
    HeldOutFirstOwner,
    HeldOutOthers,
}

pub struct Coffee {
    pub name: String,
    pub owner: String,
    pub part: Part,
    pub firmware: Firmware,
    pub shot: Shot,
    pub profile: Option<Profile>,
}

/// None, with a notice, where the folder is absent.
pub fn shared(path: &str) -> Option<PathBuf> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared").join(path);
    if !path.exists() {
        eprintln!("skipped: {} is absent", path.display());
    }
    path.exists().then_some(path)
}

pub fn files(folder: &Path) -> Vec<PathBuf> {
    let mut files: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    files.sort();
    files
}

/// Each owner's coffees, oldest first.
pub fn coffees(corpus: &Path) -> Vec<Coffee> {
    let folders = ["slog", "gaggimate-json/decoded", "gaggimate-json/export", "gaggiuino/shots", "decent"];
    let mut coffees: Vec<_> = folders
        .iter()
        .flat_map(|folder| files(&corpus.join(folder)))
        .filter_map(|file| coffee(corpus, &file))
        .collect();
    // One Decent shot is there in two formats.
    coffees.dedup_by(|a, b| a.name == b.name);
    coffees
}

fn coffee(corpus: &Path, file: &Path) -> Option<Coffee> {
    let bytes = fs::read(file).unwrap();
    let (shot, name) = (shot_formats::decode(&bytes).ok()?, file.file_stem()?.to_str()?.to_owned());
    let profile_name = shot.details.text("profile_name").unwrap_or_default();
    if NOT_COFFEE.iter().any(|start| name == *start || profile_name.starts_with(start)) {
        return None;
    }
    let (owner, number) = name.split_once("-0").unwrap_or((&name, ""));
    let part = match owner {
        "a" if number.parse::<u32>().unwrap() % 3 == 0 => Part::Tuned,
        "a" => Part::HeldOutFirstOwner,
        _ if TUNED_ON.contains(&&*name) => Part::Tuned,
        _ => Part::HeldOutOthers,
    };
    let firmware = match shot.details.text("format") {
        Some("gaggiuino") => Firmware::Gaggiuino,
        Some("decent") => Firmware::Decent,
        _ => Firmware::Gaggimate,
    };
    let profile = ProfileValidator::embedded(bytes).or_else(|| {
        let (_, file) = PROFILES.iter().find(|(start, _)| profile_name.starts_with(start))?;
        Some(as_dialled(checked(fs::read(corpus.join(format!("gaggimate-profiles/{file}.json"))).unwrap()), &shot))
    });
    Some(Coffee { owner: owner.into(), name, part, firmware, shot, profile })
}

/// A log does not hold the weight that was dialled in. A cup well over the file's shows that it was raised.
fn as_dialled(mut profile: Profile, shot: &Shot) -> Profile {
    let final_g = shot.details.number("final_weight_g").unwrap_or(0.0) as f32;
    for stop in &mut profile.phases.last_mut().unwrap().stops {
        if stop.quantity == Quantity::Weight && final_g > stop.value + 3.0 {
            stop.value = final_g.round();
        }
    }
    profile
}
