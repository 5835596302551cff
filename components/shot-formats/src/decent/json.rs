//! The app's JSON, version 2.

use demitasse_sdk::contract::shots::Shot;
use serde::Deserialize;

use super::{Curves, Profile, Recording, Settings};
use crate::Result;
use crate::json::{Number, Optional, Series, Text, parse};

#[derive(Default, Deserialize)]
#[serde(default)]
struct File {
    timestamp: Number,
    elapsed: Series,
    pressure: Quantity,
    flow: Quantity,
    temperature: Quantity,
    totals: Totals,
    state_change: Series,
    profile: Optional<Profile>,
    meta: Optional<Meta>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Quantity {
    #[serde(alias = "pressure", alias = "flow", alias = "basket")]
    actual: Series,
    goal: Series,
    by_weight: Series,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Totals {
    weight: Series,
    water_dispensed: Series,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Meta {
    bean: Bean,
    grinder: Grinder,
    r#in: Number,
    out: Number,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Bean {
    brand: Text,
    r#type: Text,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Grinder {
    setting: Text,
}

pub fn decode(text: &str) -> Result<Shot> {
    let file: File = parse(text)?;
    let meta = file.meta.0;
    let curves = Curves {
        espresso_pressure: file.pressure.actual,
        espresso_pressure_goal: file.pressure.goal,
        espresso_flow: file.flow.actual,
        espresso_flow_goal: file.flow.goal,
        espresso_flow_weight: file.flow.by_weight,
        espresso_weight: file.totals.weight,
        espresso_temperature_basket: file.temperature.actual,
        espresso_temperature_goal: file.temperature.goal,
        espresso_water_dispensed: file.totals.water_dispensed,
        espresso_state_change: file.state_change,
    };
    let settings = Settings {
        profile_title: Text::default(),
        dose: meta.r#in,
        drink_weight: meta.out,
        grinder_setting: meta.grinder.setting,
        bean_brand: meta.bean.brand,
        bean_type: meta.bean.r#type,
    };
    Recording { clock_s: file.timestamp.0, elapsed: file.elapsed, curves, profile: file.profile.0, settings }
        .into_shot()
}
