//! The app's `.shot` file, which is Tcl text.

use demitasse_sdk::contract::shots::Shot;
use demitasse_sdk::decent::{entries, without_raw_controls};

use super::{Curves, Profile, Recording, Settings};
use crate::json::{List, Number, Series, Text};
use crate::{MAX_SAMPLES, Result, damaged};

fn series(value: &str) -> Series {
    List(value.split_ascii_whitespace().take(MAX_SAMPLES + 1).map(Number::parse).collect())
}

fn settings(block: &str) -> Settings {
    let mut settings = Settings::default();
    for (key, value) in entries(block) {
        match key {
            "profile_title" => settings.profile_title = Text(value.into()),
            "grinder_dose_weight" => settings.dose = Number::parse(value),
            "drink_weight" => settings.drink_weight = Number::parse(value),
            "grinder_setting" => settings.grinder_setting = Text(value.into()),
            "bean_brand" => settings.bean_brand = Text(value.into()),
            "bean_type" => settings.bean_type = Text(value.into()),
            _ => {}
        }
    }
    settings
}

pub fn decode(text: &str) -> Result<Shot> {
    let (mut clock_s, mut elapsed, mut curves) = (f64::NAN, None, Curves::default());
    let (mut profile_json, mut settings_block) = ("", None);
    for (key, value) in entries(text) {
        match key {
            "clock" => clock_s = Number::parse(value).0,
            "profile" => profile_json = value,
            "settings" => settings_block = Some(value),
            "espresso_elapsed" => elapsed = Some(series(value)),
            "espresso_pressure" => curves.espresso_pressure = series(value),
            "espresso_pressure_goal" => curves.espresso_pressure_goal = series(value),
            "espresso_flow" => curves.espresso_flow = series(value),
            "espresso_flow_goal" => curves.espresso_flow_goal = series(value),
            "espresso_flow_weight" => curves.espresso_flow_weight = series(value),
            "espresso_weight" => curves.espresso_weight = series(value),
            "espresso_temperature_basket" => curves.espresso_temperature_basket = series(value),
            "espresso_temperature_goal" => curves.espresso_temperature_goal = series(value),
            "espresso_water_dispensed" => curves.espresso_water_dispensed = series(value),
            "espresso_state_change" => curves.espresso_state_change = series(value),
            _ => {}
        }
    }
    let elapsed = elapsed.ok_or_else(|| damaged("it is cut off before the end of its times"))?;
    let profile_json = format!("{{{}}}", without_raw_controls(profile_json));
    let profile: Profile = serde_json::from_str(&profile_json).unwrap_or_default();
    let settings = settings_block.map(settings).unwrap_or_default();
    let mut shot = Recording { clock_s, elapsed, curves, profile, settings }.into_shot()?;
    if settings_block.is_none() {
        shot.warnings.push("The file is cut off before its settings, so some series may be missing.".into());
    }
    Ok(shot)
}
