//! What a chart shows, in the data's own units.

use std::ops::RangeInclusive;

use demitasse_sdk::contract::figures::Finding;

use crate::canvas::{Colour, Pen, Point};

// The Okabe-Ito colours, darkened for a white page, which colour-blind readers can tell apart.
pub const BLUE: Colour = 0x0072b2;
pub const RED: Colour = 0xd55e00;
pub const GREEN: Colour = 0x009e73;
pub const PURPLE: Colour = 0xb5569a;
pub const AMBER: Colour = 0xcf8d00;
pub const BROWN: Colour = 0x6b4f3a;

/// Each has a dash of its own, so colour is not the only cue.
pub const OVERLAY_PENS: [Pen; 6] = [
    Pen::solid(BLUE),
    Pen::solid(RED).dashed(&[12.0, 5.0]),
    Pen::solid(GREEN).dashed(&[5.0, 5.0]),
    Pen::solid(PURPLE).dashed(&[12.0, 5.0, 1.0, 5.0]),
    Pen::solid(AMBER).dashed(&[1.0, 5.0]),
    Pen::solid(BROWN).dashed(&[24.0, 5.0]),
];

pub const MOST_NOTES: usize = 4;

/// Panels stacked over one time axis.
pub struct Chart {
    pub title: String,
    pub subtitle: String,
    pub simulated: bool,
    pub seconds: RangeInclusive<f32>,
    pub in_minutes: bool,
    pub bands: Vec<Band>,
    pub panels: Vec<Panel>,
    pub legend: Vec<(String, Pen)>,
    pub notes: Vec<Note>,
}

/// A shaded stretch of time.
pub struct Band {
    pub seconds: RangeInclusive<f32>,
    pub label: String,
    pub tint: Colour,
}

pub struct Panel {
    /// Its height, relative to the other panels'.
    pub share: f32,
    pub left: Scale,
    pub right: Option<Scale>,
    /// On the left scale.
    pub dots: Vec<Dot>,
}

/// A vertical axis and the lines drawn against it.
pub struct Scale {
    pub unit: &'static str,
    /// The values that it covers even if the lines do not reach them.
    pub at_least: Option<RangeInclusive<f32>>,
    pub lines: Vec<Line>,
}

/// A point whose value is NaN breaks the line.
pub struct Line {
    pub points: Vec<Point>,
    pub pen: Pen,
    /// The outline of an area that is shaded around the line. Usually empty.
    pub spread: Vec<Point>,
}

pub struct Dot {
    pub at: Point,
    pub colour: Colour,
    pub caption: Vec<String>,
    pub caption_below: bool,
}

/// A finding: a numbered flag at its time, and its sentence under the chart.
pub struct Note {
    pub at_s: Option<f32>,
    pub text: String,
}

impl Panel {
    pub fn new(share: f32, left: Scale) -> Self {
        Self { share, left, right: None, dots: Vec::new() }
    }

    pub fn has_lines(&self) -> bool {
        !self.left.lines.is_empty() || self.right.as_ref().is_some_and(|right| !right.lines.is_empty())
    }
}

impl Scale {
    pub fn fitted(unit: &'static str, lines: impl IntoIterator<Item = Option<Line>>) -> Self {
        Self { unit, at_least: None, lines: lines.into_iter().flatten().collect() }
    }

    pub fn from_zero(unit: &'static str, top: f32, lines: impl IntoIterator<Item = Option<Line>>) -> Self {
        Self { at_least: Some(0.0..=top), ..Self::fitted(unit, lines) }
    }
}

impl Line {
    /// `None` if there is nothing to see.
    pub fn new(points: impl Iterator<Item = Point>, pen: Pen) -> Option<Self> {
        let points: Vec<_> = points.collect();
        points.iter().any(|point| point.1.is_finite()).then_some(Self { points, pen, spread: Vec::new() })
    }
}

/// Collects the legend as lines are made, so that it lists only what is drawn.
#[derive(Default)]
pub struct Legend(pub Vec<(String, Pen)>);

impl Legend {
    pub fn add(&mut self, label: &str, line: Option<Line>) -> Option<Line> {
        line.inspect(|line| self.0.push((label.to_owned(), line.pen)))
    }
}

/// The legend of an overlay, from each plot's label, its figures and whether it is simulated.
pub fn overlay_legend(entries: impl Iterator<Item = (String, String, bool)>) -> Vec<(String, Pen)> {
    let label = |(name, figures, simulated): (String, String, bool)| {
        let name = if name.chars().count() > 36 { format!("{name:.35}…") } else { name };
        joined([Some(name), Some(figures), simulated.then(|| "simulated".into())])
    };
    entries.map(label).zip(OVERLAY_PENS).collect()
}

/// The first few findings, with their times counted from `origin_s`.
pub fn notes(findings: &[Finding], origin_s: f32) -> Vec<Note> {
    let note =
        |finding: &Finding| Note { at_s: finding.at_s.map(|at_s| at_s - origin_s), text: finding.message.clone() };
    findings.iter().take(MOST_NOTES).map(note).collect()
}

pub fn joined(parts: impl IntoIterator<Item = Option<String>>) -> String {
    parts.into_iter().flatten().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" · ")
}
