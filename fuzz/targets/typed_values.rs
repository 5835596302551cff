//! What people type: `.env` lines, a machine's address, a grind setting, a date and a coffee's name.
#![no_main]

use demitasse_notebook::{dates, names};
use demitasse_settings::{address, dotenv};
use dial_in::setting::Setting;

libfuzzer_sys::fuzz_target!(|text: &str| {
    assert!(dotenv::pairs(text).all(|(_, value)| text.contains(&value) && !value.contains(['\n', '\r'])));

    if let Some(origin) = address::origin(text, false) {
        assert!(origin.has_host() && origin.path() == "/" && origin.username().is_empty(), "{origin}");
        assert!(origin.query().is_none() && origin.fragment().is_none(), "{origin}");
        assert_eq!(address::origin(origin.as_str(), false), Some(origin));
    }

    if let Some(setting) = Setting::parse(text).filter(|setting| text.len() < 100 && setting.position < 1e4) {
        let moved = setting.moved(1.0).expect("coarser is never past zero");
        let again = Setting::parse(&moved).expect("what was written can be read");
        assert!((again.position - setting.position - 1.0).abs() < 1e-3, "{moved}");
    }

    let today = jiff::civil::date(2027, 1, 5);
    if let Ok(date) = dates::parse(text, today) {
        assert_eq!(dates::parse(&date.to_string(), today), Ok(date));
    }

    let file = names::exact_slug(text);
    assert!((1..250).contains(&file.len()) && !file.contains(['/', '\\', '.', ':', '\0']), "{file}");
});
