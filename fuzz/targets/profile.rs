//! GaggiMate, Gaggiuino and Decent profiles: a valid one equals itself, and converts to a valid one or is refused.
#![no_main]

use profile_validator::Firmware::{Gaggimate, Gaggiuino};
use profile_validator::{Guest, ProfileValidator};

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    ProfileValidator::embedded(file.to_vec());
    let profiles = ProfileValidator::check(file.to_vec(), Vec::new()).unwrap_or_default();
    if let [first, .., last] = &profiles[..] {
        ProfileValidator::compare(first.document.clone(), last.document.clone()).ok();
    }
    for profile in profiles.into_iter().filter(|profile| profile.errors.is_empty()) {
        assert!(!profile.explanation.is_empty() && profile.profile.is_some());
        assert!(ProfileValidator::compare(profile.document.clone(), profile.document.clone()).unwrap().is_empty());
        for other in [Gaggimate, Gaggiuino].into_iter().filter(|&other| other != profile.format) {
            let Ok(converted) = ProfileValidator::convert(profile.document.clone(), other) else { continue };
            let checked = &ProfileValidator::check(converted.document.into(), Vec::new()).unwrap()[0];
            assert!(checked.format == other && checked.errors.is_empty(), "{checked:?}");
        }
    }
});
