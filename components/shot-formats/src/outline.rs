//! Tells the JSON formats apart.

use demitasse_sdk::contract::shots::Shot;
use demitasse_sdk::decent::without_raw_controls;
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::json::parse;
use crate::{Result, decent, gaggimate, gaggiuino, not_a_shot};

/// The keys that give a file away.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Outline<'a> {
    #[serde(borrow)]
    samples: Option<&'a RawValue>,
    shot: Option<&'a RawValue>,
    datapoints: Option<&'a RawValue>,
    elapsed: Option<&'a RawValue>,
    timeframe: Option<&'a RawValue>,
    entries: Option<&'a RawValue>,
    phases: Option<&'a RawValue>,
    #[serde(rename = "balanceTaste")]
    balance_taste: Option<&'a RawValue>,
}

pub fn decode(text: &str) -> Result<Shot> {
    if text.starts_with('[') {
        return Err(not_a_shot("a JSON list"));
    }
    let text = &*without_raw_controls(text);
    match parse(text)? {
        Outline { samples: Some(_), shot: Some(_), .. } => gaggimate::dump::decode(text),
        Outline { samples: Some(_), .. } => gaggimate::export::decode(text),
        Outline { datapoints: Some(datapoints), .. } => gaggiuino::decode(text, datapoints.get()),
        Outline { elapsed: Some(_), .. } => decent::json::decode(text),
        Outline { timeframe: Some(_), .. } => decent::visualizer::decode(text),
        Outline { entries: Some(_), .. } => Err(not_a_shot(gaggimate::index::DESCRIPTION)),
        Outline { phases: Some(_), .. } => Err(not_a_shot("a profile")),
        Outline { balance_taste: Some(_), .. } => Err(not_a_shot("a shot's tasting notes")),
        _ => Err(not_a_shot("JSON without samples")),
    }
}
