//! Putting a piece of advice together.

use demitasse_sdk::contract::figures::{Figure, Value};

use crate::{Advice, Basis, Change, Confidence, Evidence, ExpectedTime, Recipe};

impl Advice {
    pub(crate) fn new(change: Change, confidence: Confidence, summary: impl Into<String>) -> Self {
        Self {
            change,
            summary: summary.into(),
            recipe: Recipe::default(),
            template: None,
            longer_s: None,
            finer_steps: None,
            expected: None,
            figures: Vec::new(),
            confidence,
            evidence: Vec::new(),
        }
    }

    pub(crate) fn with(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.figures.push(Figure::new(name, value));
        self
    }

    pub(crate) fn expecting(self, time: ExpectedTime) -> Self {
        let shown = self.with("expected_time_s", tenths(time.time_s)).with("expected_spread_s", tenths(time.spread_s));
        Self { expected: Some(time), ..shown }
    }

    pub(crate) fn because(mut self, evidence: Evidence) -> Self {
        self.evidence.push(evidence);
        self
    }

    pub(crate) fn inferring(self, text: impl Into<String>) -> Self {
        self.because(Evidence::new(Basis::Inferred, text))
    }
}

impl ExpectedTime {
    pub(crate) fn words(self) -> String {
        format!("expect {:.0} ± {:.0} s", self.time_s, self.spread_s.max(1.0))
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
