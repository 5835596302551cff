//! Round tick marks, and values to pixels.

use crate::chart::Scale;

/// Values this large are damage, and would overflow the arithmetic.
const LARGEST: f32 = 1e6;
/// A fitted axis spans at least this, so that a steady temperature looks steady.
const LEAST_SPAN: f32 = 4.0;

pub struct Axis {
    low: f32,
    step: f32,
    pub divisions: usize,
}

impl Axis {
    /// The finest round ticks that cover the scale's lines in at most so many divisions.
    pub fn covering(scale: &Scale, most_divisions: usize) -> Self {
        let values = scale.lines.iter().flat_map(|line| line.points.iter().chain(&line.spread)).map(|point| point.1);
        let values = values.filter(|value| value.abs() < LARGEST);
        let (low, high) = values.fold((LARGEST, -LARGEST), |(low, high), value| (low.min(value), high.max(value)));
        let (low, high) = match &scale.at_least {
            Some(range) => (*range.start(), high.max(*range.end())),
            None => {
                let half = (high - low).max(LEAST_SPAN) / 2.0;
                (low.midpoint(high) - half, low.midpoint(high) + half)
            }
        };
        let steps = (0..7).flat_map(|power| [1.0, 2.0, 2.5, 4.0, 5.0].map(|digit| digit * 10f32.powi(power)));
        let mut axes = steps.filter(|step| step.fract() == 0.0).map(|step| {
            let first = (low / step).floor() * step;
            Self { low: first, step, divisions: (((high - first) / step).ceil() as usize).max(1) }
        });
        axes.find(|axis| axis.divisions <= most_divisions.max(2)).expect("two of the largest step cover every value")
    }

    pub fn tick(&self, index: usize) -> f32 {
        self.low + self.step * index as f32
    }

    /// From 0 at the bottom to 1 at the top.
    pub fn share(&self, value: f32) -> f32 {
        ((value - self.low) / (self.step * self.divisions as f32)).clamp(0.0, 1.0)
    }
}

/// The time between ticks that gives about a dozen of them.
pub fn time_step(span_s: f32) -> f32 {
    let steps = [1.0, 2.0, 5.0, 10.0, 15.0, 30.0, 60.0, 120.0, 300.0, 600.0, 1800.0];
    steps.into_iter().find(|step| span_s / step <= 15.0).unwrap_or((span_s / 36_000.0).ceil() * 3600.0)
}
