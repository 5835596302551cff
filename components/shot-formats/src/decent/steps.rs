//! Which step of the profile each stretch of a shot ran.
//!
//! The log marks each change of step, but not which step began. One whose exit is already met ends
//! between two samples and leaves no stretch, so the logged goals decide.

use std::ops::Range;

use serde::Deserialize;

use crate::MAX_PHASES;
use crate::details::Details;
use crate::json::{Number, Optional, Text};
use crate::trace::Trace;

const SAMPLE_S: f64 = 0.25;
/// The logged goal is smoothed, and takes this long to reach a step's.
const SETTLING_SAMPLES: usize = 10;
/// In bar, ml/s or °C.
const GOAL_TOLERANCE: f64 = 0.5;

/// What the machine aimed at, sample by sample. The quantity that the pump does not follow is -1.
pub struct Goals {
    pub pressure_bar: Vec<f32>,
    pub flow_ml_s: Vec<f32>,
    pub temperature_c: Vec<f32>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Step {
    name: Text,
    pump: Text,
    transition: Text,
    pressure: Number,
    flow: Number,
    temperature: Number,
    seconds: Number,
    volume: Number,
    weight: Number,
    exit: Optional<Exit>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Exit {
    r#type: Text,
    condition: Text,
    value: Number,
}

impl Step {
    fn stops(&self) -> Details {
        let (mut stops, exit) = (Details::default(), &self.exit.0);
        stops.positive("stop_duration_s", self.seconds.0);
        stops.positive("stop_water_ml", self.volume.0).positive("stop_weight_g", self.weight.0);
        let name = match (exit.r#type.0.as_str(), exit.condition.0.as_str()) {
            ("pressure", "over") => "stop_pressure_above_bar",
            ("pressure", "under") => "stop_pressure_below_bar",
            ("flow", "over") => "stop_flow_above_ml_s",
            ("flow", "under") => "stop_flow_below_ml_s",
            _ => return stops,
        };
        stops.positive(name, exit.value.0);
        stops
    }

    fn can_end_at_once(&self) -> bool {
        self.seconds.0 < SAMPLE_S || !self.exit.0.r#type.0.is_empty() || self.weight.0 > 0.0
    }

    /// Whether the machine aimed at something else at the end of these samples. What is unknown contradicts nothing.
    fn is_contradicted(&self, goals: &Goals, samples: &Range<usize>) -> bool {
        let last = |series: &[f32]| series.get(samples.end - 1).map_or(f64::NAN, |&goal| goal.into());
        let (asked, goal) = match self.pump.0.as_str() {
            "pressure" => (self.pressure.0, last(&goals.pressure_bar)),
            "flow" => (self.flow.0, last(&goals.flow_ml_s)),
            _ => (f64::NAN, f64::NAN),
        };
        let has_settled = self.transition.0 == "fast" && samples.len() >= SETTLING_SAMPLES;
        goal < 0.0
            || (has_settled && (goal - asked).abs() > GOAL_TOLERANCE)
            || (last(&goals.temperature_c) - self.temperature.0).abs() > GOAL_TOLERANCE
    }
}

pub fn add_phases(trace: &mut Trace, state_change: &[f32], steps: &[Step], goals: &Goals) {
    let mut sign = None;
    let marked = state_change.iter().enumerate().filter(|(_, state)| state.abs() > 0.0);
    let flips = marked.filter(|(_, state)| sign.replace(**state > 0.0) != Some(**state > 0.0));
    let edges: Vec<_> = flips.map(|(sample, _)| sample).chain([state_change.len()]).collect();
    let mut next = 0;
    for samples in edges.windows(2).take(MAX_PHASES + 1).map(|pair| pair[0]..pair[1]) {
        let number = step_that_ran(steps, next, goals, &samples).unwrap_or(next);
        let (name, stops) = steps.get(number).map(|step| (&*step.name.0, step.stops())).unwrap_or_default();
        trace.phase(name, number as u32, if next == 0 { 0 } else { samples.start }, stops);
        next = number + 1;
    }
}

/// The first step from `next` that the goals allow, if every step before it can have ended at once.
fn step_that_ran(steps: &[Step], next: usize, goals: &Goals, samples: &Range<usize>) -> Option<usize> {
    let was_skipped = |step: &Step| step.can_end_at_once() && step.is_contradicted(goals, samples);
    let (number, step) = steps.iter().enumerate().skip(next).find(|(_, step)| !was_skipped(step))?;
    (!step.is_contradicted(goals, samples)).then_some(number)
}
