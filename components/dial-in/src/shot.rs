//! A past shot, as the adviser reads it.

use crate::{Basis, Ending, Evidence, PastShot, Run};

const MOST_SHOTS: usize = 500;

/// Oldest first.
pub fn latest(history: &[PastShot]) -> Vec<Shot<'_>> {
    history[history.len().saturating_sub(MOST_SHOTS)..].iter().map(Shot::new).collect()
}

/// Free text in the form in which it is compared. Empty if there is none.
pub fn key(text: Option<&str>) -> String {
    text.unwrap_or_default().trim().to_lowercase()
}

/// Its names can be compared, and a number that makes no sense is left out.
pub struct Shot<'a> {
    pub past: &'a PastShot,
    pub run: &'a Run,
    pub coffee: String,
    pub profile: String,
    pub grind: Option<&'a str>,
    pub time_s: Option<f64>,
    pub dose_g: Option<f64>,
    pub yield_g: Option<f64>,
    pub target_g: Option<f64>,
    pub temperature_c: Option<f64>,
    pub peak_bar: Option<f64>,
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
        let PastShot { recipe, run, verdict, .. } = past;
        let within = |number: Option<f64>, least, most| number.filter(|number| (least..=most).contains(number));
        let positive = |number: Option<f64>| number.filter(|number| *number > 0.0);
        Self {
            past,
            run,
            coffee: key(past.beans.name.as_deref()),
            profile: key(Some(&past.brews_as)),
            grind: recipe.grind_setting.as_deref().map(str::trim).filter(|grind| !grind.is_empty()),
            time_s: within(run.time_s, 1.0, 3600.0),
            dose_g: within(recipe.dose_g, 1.0, 100.0),
            yield_g: within(run.yield_g, 1.0, 1000.0),
            target_g: positive(recipe.yield_g),
            temperature_c: positive(recipe.temperature_c),
            peak_bar: positive(run.peak_pressure_bar),
            rating: within(verdict.rating, 1.0, 5.0).or(within(verdict.overall, 1.0, 5.0)),
        }
    }

    pub fn has_finding(&self, name: &str) -> bool {
        self.run.findings.iter().any(|finding| finding == name)
    }

    pub fn channeled(&self) -> bool {
        self.has_finding("channeling")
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
        Some(self.past.verdict.tds_percent.filter(|tds| *tds > 0.0 && *tds < 30.0)? * self.ratio()?)
    }

    /// `wanted_g` stands in for a target weight that the log does not hold.
    pub fn doubt(&self, wanted_g: Option<f64>) -> Option<Doubt> {
        const REACHED_WITHIN_G: f64 = 0.5;
        let target = self.target_g.or(wanted_g);
        let short = self.yield_g.zip(target).is_some_and(|(got, wanted)| got < wanted - REACHED_WITHIN_G);
        match self.run.ending {
            _ if self.channeled() => Some(Doubt::Channeled),
            Some(Ending::ByHand) => Some(Doubt::StoppedByHand),
            Some(Ending::OutOfTime) => Some(Doubt::OutOfTime),
            _ if self.run.incomplete || self.time_s.is_none() || self.yield_g.is_none() => Some(Doubt::Unmeasured),
            None if short => Some(Doubt::EndedShort),
            _ => None,
        }
    }

    pub fn evidence(&self, basis: Basis, text: impl Into<String>) -> Evidence {
        Evidence { basis, text: text.into(), source: Some(format!("shot {}", self.past.id)) }
    }
}
