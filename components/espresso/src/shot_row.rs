//! A stored shot as replies show it. [`crate::reply::known`] leaves out what is `None`.

use std::collections::BTreeMap;

use demitasse_sdk::Named;
use schemars::JsonSchema;
use serde::Serialize;

use crate::beans::{self, Beans};
use crate::bindings::library::{Analysis, StoredShot};
use crate::reply::{Object, object, rounded, unless_empty};
use crate::stored::{BAG, TASTE_AXES, TDS};

#[derive(Serialize, JsonSchema)]
pub struct ShotRow {
    pub id: String,
    #[schemars(with = "String")]
    library_id: Option<String>,
    timestamp: Option<i64>,
    date: Option<String>,
    pub profile: Option<String>,
    kind: Option<String>,
    ended_by: Option<String>,
    pub time_s: Option<f64>,
    pub puck_s: Option<f64>,
    pub first_drip_s: Option<f64>,
    peak_pressure_bar: Option<f64>,
    temperature_c: Option<f64>,
    #[serde(flatten)]
    pub brew: Brew,
    pub findings: Option<Vec<String>>,
    pub no_trace: Option<String>,
    simulated: Option<bool>,
}

/// What went into the cup, and how it tasted.
#[derive(Serialize, JsonSchema)]
pub struct Brew {
    coffee: Option<String>,
    bag: Option<u32>,
    pub days_off_roast: Option<i32>,
    dose_g: Option<f64>,
    pub grind: Option<String>,
    pub yield_g: Option<f64>,
    pub ratio: Option<f64>,
    tds_percent: Option<f64>,
    pub extraction_yield_percent: Option<f64>,
    pub rating: Option<f64>,
    balance: Option<String>,
    #[schemars(with = "Option<BTreeMap<String, f64>>")]
    taste: Option<Object>,
    pub notes: Option<String>,
    #[schemars(with = "Option<BTreeMap<String, String>>")]
    not_read: Option<Object>,
}

impl ShotRow {
    pub fn new(shot: &StoredShot, beans: &Beans) -> Self {
        const NO_FILE: &str = "Its file is empty or has not been fetched; `demitasse sync` fetches all.";
        let facts = shot.group("facts");
        Self {
            id: shot.id(),
            library_id: shot.library_id(),
            timestamp: shot.started,
            date: shot.day.clone(),
            profile: shot.profile_name().map(Into::into),
            kind: shot.kind().map(Into::into),
            ended_by: shot.group("run").text("ended_by").map(Into::into),
            time_s: shot.time_s(),
            puck_s: shot.puck_s(),
            first_drip_s: facts.number("first_drip_s"),
            peak_pressure_bar: facts.number("peak_pressure_bar"),
            temperature_c: shot.temperature_c(),
            brew: Brew::new(shot, beans),
            findings: shot.summary().map(|summary| summary.findings.clone()),
            no_trace: match &shot.analysis {
                Analysis::Pending if !shot.has_file => Some(NO_FILE.into()),
                Analysis::Failed(why) => Some(why.clone()),
                _ => None,
            },
            simulated: shot.is("simulated").then_some(true),
        }
    }
}

impl Brew {
    pub fn new(shot: &StoredShot, beans: &Beans) -> Self {
        let coffee = shot.coffee.as_ref().and_then(|name| beans.get(name));
        let day = shot.day.as_ref().and_then(|day| day.parse().ok());
        let bag = coffee.as_ref().and_then(|coffee| {
            let joined = shot.joined.as_ref().filter(|bag| bag.coffee == coffee.id()).map(|bag| bag.number);
            let chosen = shot.extras.number(BAG).map(|bag| bag as u32).or(joined).filter(|bag| *bag > 0);
            chosen.or_else(|| Some(beans::bag_on(coffee, day?)))
        });
        let (ratio, tds) = (shot.yield_g().zip(shot.dose_g()).map(|(cup, dose)| cup / dose), shot.extras.number(TDS));
        let taste = TASTE_AXES.iter().filter_map(|axis| shot.extras.iter().find(|extra| extra.name == *axis));
        Self {
            coffee: shot.coffee.as_ref().map(|name| beans.id(name)),
            bag,
            days_off_roast: coffee.and_then(|coffee| beans::days_off_roast(&coffee, bag?, day?)),
            dose_g: shot.dose_g().map(|grams| rounded(grams, 2)),
            grind: shot.grind(),
            yield_g: shot.yield_g().map(|grams| rounded(grams, 2)),
            ratio: ratio.map(|ratio| rounded(ratio, 2)),
            tds_percent: tds,
            extraction_yield_percent: ratio.zip(tds).map(|(ratio, tds)| rounded(ratio * tds, 1)),
            rating: shot.rating(),
            balance: shot.balance().map(Into::into),
            taste: unless_empty(object(taste)),
            notes: shot.text(),
            not_read: unless_empty(object(&shot.notes.not_read)),
        }
    }
}
