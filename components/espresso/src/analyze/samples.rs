//! The samples that a reply shows of a phase.

use std::ops::Range;

use demitasse_sdk::contract::shots::Shot;
use serde::Serialize;

#[derive(Clone, Copy, PartialEq)]
pub enum Sampling {
    FirstMiddleLast,
    /// Five evenly spaced, each averaged with its neighbours.
    Five,
    All,
}

#[derive(Serialize)]
pub struct Sample {
    time_seconds: f64,
    temperature_c: Option<f64>,
    pressure_bar: Option<f64>,
    flow_ml_s: Option<f64>,
    weight_g: Option<f64>,
}

pub fn of_phase(shot: &Shot, phase: usize, sampling: Sampling) -> Vec<Sample> {
    let first_of = |phase: usize| shot.phases.get(phase).map(|phase| phase.first_sample as usize);
    let end = shot.time_s.len();
    let span = first_of(phase).unwrap_or(if phase == 0 { 0 } else { end })..first_of(phase + 1).unwrap_or(end);
    let flow = shot.channel("puck_flow_ml_s").or(shot.channel("pump_flow_ml_s"));
    let [temperature, pressure, weight] = ["temperature_c", "pressure_bar", "weight_g"].map(|name| shot.channel(name));
    let reach = usize::from(sampling == Sampling::Five);
    let sample = |at: usize| {
        let around = at.saturating_sub(reach).max(span.start)..(at + reach + 1).min(span.end);
        let mean = |values: &[f32]| {
            f64::from((values[around.clone()].iter().sum::<f32>() / around.len() as f32 * 10.0).round()) / 10.0
        };
        Sample {
            time_seconds: f64::from((shot.time_s[at] * 100.0).round()) / 100.0,
            temperature_c: temperature.map(mean),
            pressure_bar: pressure.map(mean),
            flow_ml_s: flow.map(mean),
            weight_g: weight.map(mean),
        }
    };
    let count = match sampling {
        Sampling::FirstMiddleLast => 3,
        Sampling::Five => 5,
        Sampling::All => span.len(),
    };
    evenly(span.clone(), count).map(sample).collect()
}

fn evenly(span: Range<usize>, count: usize) -> impl Iterator<Item = usize> {
    let count = count.min(span.len());
    let (last, gaps) = (span.len().saturating_sub(1) as u64, count.max(2) as u64 - 1);
    (0..count as u64).map(move |step| span.start + (step * last / gaps) as usize)
}

#[cfg(test)]
mod tests {
    use super::evenly;

    #[test]
    fn picks_include_both_ends_and_never_repeat() {
        let picks = |span, count| evenly(span, count).collect::<Vec<_>>();
        assert_eq!(picks(10..19, 5), [10, 12, 14, 16, 18]);
        assert_eq!(picks(4..6, 3), [4, 5]);
        assert_eq!(picks(4..5, 3), [4]);
        assert!(picks(4..4, 3).is_empty());
    }
}
