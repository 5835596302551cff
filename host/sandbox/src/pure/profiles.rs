//! `profile-validator`.

use serde_json::{Map, Value};

use super::figures::Checked;
use crate::run::{Export, Function};
use demitasse_contract::figures::Figure;
use demitasse_contract::profile_reports::{CheckedProfile, Conversion, Difference, ProfileError};
use demitasse_contract::profiles::{Firmware, Profile};

type Validator<Arguments, T> = Export<Arguments, Result<T, ProfileError>>;

pub static CHECK: Validator<(Vec<u8>, Vec<Figure>), Vec<CheckedProfile>> =
    Export::new("profile-validator", "check", |profiles, _| match profiles {
        Ok(profiles) if profiles.is_empty() => Err("it reported on no profile".into()),
        _ => profiles.iter().flatten().flat_map(|checked| &checked.profile).try_for_each(check_profile),
    });
pub static COMPARE: Validator<(String, String), Vec<Difference>> =
    Export::new("profile-validator", "compare", |_, _| Ok(()));
pub static CONVERT: Validator<(String, Firmware), Conversion> =
    Export::new("profile-validator", "convert", |conversion, _| conversion.iter().try_for_each(check_conversion));
pub static EMBEDDED: Export<(Vec<u8>,), Option<Profile>> =
    Export::new("profile-validator", "embedded", |profile, _| profile.iter().try_for_each(check_profile));

pub static FUNCTIONS: &[&dyn Function] = &[&CHECK, &COMPARE, &CONVERT, &EMBEDDED];

fn check_profile(profile: &Profile) -> Checked {
    match profile.phases.len() {
        1..=256 => Ok(()),
        count => Err(format!("a profile has {count} phases, where it needs 1 to 256")),
    }
}

fn check_conversion(conversion: &Conversion) -> Checked {
    serde_json::from_str::<Map<String, Value>>(&conversion.document)
        .map(drop)
        .map_err(|error| format!("the converted profile is not a JSON object: {error}"))
}
