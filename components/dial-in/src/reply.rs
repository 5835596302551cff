//! Putting a piece of advice together.

use demitasse_sdk::contract::figures::{Figure, Value};

use crate::{Advice, Basis, Change, Confidence, Evidence, Recipe};

impl Advice {
    pub(crate) fn new(change: Change, confidence: Confidence, summary: impl Into<String>) -> Self {
        let (summary, recipe) = (summary.into(), Recipe::default());
        Self { change, summary, recipe, template: None, longer_s: None, figures: vec![], confidence, evidence: vec![] }
    }

    pub(crate) fn with(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.figures.push(Figure::new(name, value));
        self
    }

    pub(crate) fn because(mut self, evidence: Evidence) -> Self {
        self.evidence.push(evidence);
        self
    }

    pub(crate) fn inferring(self, text: impl Into<String>) -> Self {
        self.because(Evidence::new(Basis::Inferred, text))
    }
}

impl Evidence {
    pub(crate) fn new(basis: Basis, text: impl Into<String>) -> Self {
        Self { basis, text: text.into(), source: None }
    }
}

pub fn tenths(value: f64) -> f64 {
    (value * 10.0).round() / 10.0
}

/// `one step`, `two steps`, `14 steps`.
pub fn counted(count: usize, noun: &str) -> String {
    let words = ["no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"];
    let number = words.get(count).map_or_else(|| count.to_string(), |word| (*word).to_owned());
    format!("{number} {noun}{}", if count == 1 { "" } else { "s" })
}
