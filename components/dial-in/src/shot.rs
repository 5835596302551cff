//! A past shot, as the adviser reads it.

use std::borrow::Cow;

use demitasse_sdk::Named;
use demitasse_sdk::contract::figures::{Channel, Figure, Value};

use crate::{Basis, Evidence, PastShot};

const MOST_SHOTS: usize = 500;

/// The latest runs that made coffee, oldest first.
pub fn coffees(history: &[PastShot]) -> Vec<Shot<'_>> {
    let is_coffee = |past: &&PastShot| !matches!(past.figures.text("kind"), Some("flush" | "backflush" | "water"));
    let mut shots: Vec<_> = history.iter().rev().filter(is_coffee).take(MOST_SHOTS).map(Shot::new).collect();
    shots.reverse();
    shots
}

/// Free text in the form in which it is compared. Empty if there is none.
pub fn key(figures: &[Figure], name: &str) -> String {
    figures.text(name).unwrap_or_default().trim().to_lowercase()
}

pub struct Shot<'a> {
    pub figures: &'a [Figure],
    pub channels: &'a [Channel],
    pub coffee: String,
    /// Without the mark on the assistant's copy, which brews as its original does.
    pub profile: String,
    pub grinder: String,
    pub grind: Option<Cow<'a, str>>,
    pub time_s: Option<f64>,
    pub dose_g: Option<f64>,
    pub yield_g: Option<f64>,
    pub rating: Option<f64>,
}

/// Why a shot's time says nothing about the grind.
#[derive(Clone, Copy, PartialEq)]
pub enum Doubt {
    Channeled,
    StoppedByHand,
    OutOfTime,
    EndedShort,
    Unmeasured,
}

impl<'a> Shot<'a> {
    fn new(past: &'a PastShot) -> Self {
        let figures = &past.figures[..];
        let within =
            |name, least: f64, most: f64| figures.number(name).filter(|number| (least..=most).contains(number));
        Self {
            figures,
            channels: &past.channels,
            coffee: key(figures, "coffee"),
            profile: key(figures, "profile_name").trim_end_matches("[ai]").trim_end().to_owned(),
            grinder: key(figures, "grinder"),
            grind: text_or_number(figures, "grind_setting"),
            time_s: within("time_s", 1.0, 3600.0),
            dose_g: within("dose_g", 1.0, 100.0),
            yield_g: within("yield_g", 1.0, 1000.0),
            rating: within("rating", 1.0, 5.0).or(within("overall", 1.0, 5.0)),
        }
    }

    pub fn is(&self, flag: &str) -> bool {
        self.figures.flag(flag) == Some(true)
    }

    pub fn positive(&self, name: &str) -> Option<f64> {
        self.figures.number(name).filter(|number| *number > 0.0)
    }

    pub fn liked(&self) -> bool {
        self.rating.is_some_and(|rating| rating >= 4.0)
    }

    pub fn same_recipe(&self, other: &Self) -> bool {
        self.coffee == other.coffee && self.profile == other.profile
    }

    pub fn ratio(&self) -> Option<f64> {
        Some(self.yield_g? / self.dose_g?)
    }

    /// The share of the dose that was dissolved, from a refractometer's reading.
    pub fn extraction_percent(&self) -> Option<f64> {
        Some(self.positive("tds_percent").filter(|tds| *tds < 30.0)? * self.ratio()?)
    }

    /// `wanted_g` stands in for a target weight that the log does not hold.
    pub fn doubt(&self, wanted_g: Option<f64>) -> Option<Doubt> {
        const REACHED_WITHIN_G: f64 = 0.5;
        let target = self.positive("target_weight_g").or(wanted_g);
        let short = self.yield_g.zip(target).is_some_and(|(got, wanted)| got < wanted - REACHED_WITHIN_G);
        match self.figures.text("ended_by") {
            _ if self.is("channeling") => Some(Doubt::Channeled),
            Some("manual" | "hold_released") => Some(Doubt::StoppedByHand),
            Some("duration" | "safety_timeout") => Some(Doubt::OutOfTime),
            _ if self.is("incomplete") || self.time_s.is_none() || self.yield_g.is_none() => Some(Doubt::Unmeasured),
            None | Some("unknown") if short => Some(Doubt::EndedShort),
            _ => None,
        }
    }

    pub fn evidence(&self, basis: Basis, text: impl Into<String>) -> Evidence {
        Evidence { basis, text: text.into(), source: text_or_number(self.figures, "id").map(|id| format!("shot {id}")) }
    }
}

fn text_or_number<'a>(figures: &'a [Figure], name: &str) -> Option<Cow<'a, str>> {
    match figures.value(name)? {
        Value::Text(text) if !text.trim().is_empty() => Some(text.trim().into()),
        Value::Number(number) => Some(number.to_string().into()),
        _ => None,
    }
}
