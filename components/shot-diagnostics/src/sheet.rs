//! Fills a group with rounded figures. One that is unknown gets its reason, and never a band.

use demitasse_sdk::contract::figures::{Figure, Group, Value};

use crate::bands::Bands;
use crate::stats::Known;

pub struct Sheet(pub Group);

pub fn rounded(number: f64, decimals: usize) -> f64 {
    let scale = [1.0, 10.0, 100.0, 1000.0][decimals];
    // Adding zero turns -0 into 0.
    (number * scale).round() / scale + 0.0
}

impl Sheet {
    pub fn new(name: &str) -> Self {
        Self(Group { name: name.into(), figures: Vec::with_capacity(12), annotations: Vec::new() })
    }

    pub fn figure(&mut self, name: &str, value: impl Into<Value>) -> &mut Self {
        self.0.figures.push(Figure::new(name, value));
        self
    }

    pub fn known(&mut self, name: &str, value: Known<impl Into<Value>>) -> &mut Self {
        self.figure(name, value.map_or_else(|reason| Value::Absent(reason.into()), Into::into))
    }

    pub fn number(&mut self, name: &str, number: Known, decimals: usize) -> &mut Self {
        self.known(name, number.map(|number| rounded(number, decimals)))
    }

    pub fn note(&mut self, name: &str, text: Known<&str>) -> &mut Self {
        self.0.annotations.extend(text.map(|text| Figure::new(name, text)));
        self
    }

    /// The band of a number as it is shown, so that the two never disagree.
    pub fn band(&mut self, name: &str, number: Known, bands: &Bands) -> &mut Self {
        self.note(name, number.map(|number| bands.word(rounded(number, 2))))
    }

    pub fn banded(&mut self, name: &str, number: Known, annotation: &str, bands: &Bands) -> &mut Self {
        self.number(name, number, 2).band(annotation, number, bands)
    }
}
