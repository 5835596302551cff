//! The poroelastic flow model of Waszkiewicz and others (arXiv:2512.21528).
//!
//! Pressure squeezes the puck's pores shut, and dissolving coffee opens them. The constants describe
//! one laboratory rig at a steady 8 to 11 bar, so for a home shot only the curve's shape is used:
//! its size, pace and start are fitted to the coffee's own shots.

use std::ops::RangeInclusive;

use demitasse_sdk::contract::figures::Channel;

const REFERENCE_PRESSURE_BAR: f64 = 12.39155;
const REFERENCE_FLOW_G_S: f64 = 1.89699;
const FINAL_POROSITY: f64 = 2.25739 / 18.5;
const HALF_DISSOLVED_S: f64 = 19.83327;
const DISSOLVING_WIDTH_S: f64 = 9.34126;

const VALID_PRESSURE_BAR: RangeInclusive<f64> = 8.0..=11.0;
const LARGEST_ERROR_G: f64 = 1.0;
const TICK_S: f64 = 0.25;

/// The flow once everything soluble has gone, at this pressure on the puck.
pub fn settled_flow_g_s(pressure_bar: f64) -> f64 {
    REFERENCE_FLOW_G_S * opening(pressure_bar / REFERENCE_PRESSURE_BAR)
}

/// The rig's flow this long after the pressure settled.
pub fn flow_g_s(pressure_bar: f64, time_s: f64) -> f64 {
    let dissolved = (1.0 + ((time_s - HALF_DISSOLVED_S) / DISSOLVING_WIDTH_S).tanh()) / 2.0;
    let widening = permeability(FINAL_POROSITY * dissolved) / permeability(FINAL_POROSITY);
    (widening * settled_flow_g_s(pressure_bar / dissolved)).max(0.0)
}

fn opening(relative_pressure: f64) -> f64 {
    1.0 - (1.0 - relative_pressure).powi(4)
}

fn permeability(porosity: f64) -> f64 {
    let solid = 1.0 - porosity;
    // The closed form cancels badly near zero.
    if porosity < 0.005 {
        return porosity.powi(4) / 4.0;
    }
    (porosity * (11.0 * porosity.powi(2) - 15.0 * porosity + 6.0) + 6.0 * solid.powi(3) * solid.ln())
        / (6.0 * solid.powi(2))
}

/// The part of a shot that the model can speak for: from where the pressure settled, to pump-off.
pub struct Cup {
    pressure_bar: f64,
    /// Seconds and grams, both from the start of that part.
    points: Vec<(f64, f64)>,
}

impl Cup {
    pub fn under_steady_pressure(channels: &[Channel], pump_off_s: f64) -> Option<Self> {
        const SHORTEST_S: f64 = 8.0;
        const MOST_POINTS: usize = 40;
        let [time, pressure, weight] = ["time_s", "pressure_bar", "weight_g"].map(|name| Channel::find(channels, name));
        let samples = time?.iter().zip(pressure?).zip(weight?).map(|((t, p), w)| [*t, *p, *w].map(f64::from));
        let brewing: Vec<_> = samples.take_while(|[seconds, ..]| *seconds < pump_off_s).collect();
        let start =
            brewing.iter().rposition(|[_, bar, _]| !VALID_PRESSURE_BAR.contains(bar)).map_or(0, |before| before + 1);
        let steady = &brewing[start..];
        let ([start_s, _, start_g], [end_s, ..]) = (*steady.first()?, *steady.last()?);
        let thinned = steady.iter().rev().step_by(steady.len().div_ceil(MOST_POINTS)).rev();
        (end_s - start_s >= SHORTEST_S).then(|| Self {
            pressure_bar: steady.iter().map(|[_, bar, _]| bar).sum::<f64>() / steady.len() as f64,
            points: thinned.map(|[seconds, _, grams]| (seconds - start_s, grams - start_g)).collect(),
        })
    }
}

/// The model fitted to one coffee.
#[derive(Clone, Copy)]
pub struct Fit {
    /// Root mean square, over all the shots.
    pub error_g: f64,
    pub shots: usize,
    pace: f64,
    head_start_s: f64,
    /// Of the first cup: its flow against the rig's, its pressure and its end.
    size: f64,
    pressure_bar: f64,
    end_s: f64,
}

impl Fit {
    /// The cups share a pace and a head start, and each has a size of its own, as grinds differ.
    /// `None` if the model does not describe them.
    pub fn to(cups: &[Cup]) -> Option<Self> {
        let first = cups.first()?;
        let end_s = first.points.last()?.0;
        let curves: Vec<_> = cups.iter().map(|cup| rig_weights_g(cup.pressure_bar)).collect();
        let count: usize = cups.iter().map(|cup| cup.points.len()).sum();
        let grid = (-6..=8).flat_map(|rung| (0..=20).map(move |start| (1.2_f64.powi(rung), f64::from(start) * 2.0)));
        let fits = grid.map(|(pace, head_start_s)| {
            let each: Vec<_> =
                cups.iter().zip(&curves).map(|(cup, curve)| scale(cup, curve, pace, head_start_s)).collect();
            let error_g = (each.iter().map(|(_, squares)| squares).sum::<f64>() / count as f64).sqrt();
            Self {
                error_g,
                shots: cups.len(),
                pace,
                head_start_s,
                size: each[0].0,
                pressure_bar: first.pressure_bar,
                end_s,
            }
        });
        fits.filter(|fit| fit.error_g <= LARGEST_ERROR_G && fit.size > 0.0)
            .min_by(|a, b| a.error_g.total_cmp(&b.error_g))
    }

    /// How much longer the first cup would take for this many grams more, or less if negative.
    pub fn seconds_for(&self, grams: f64) -> Option<f64> {
        const FURTHEST_TICKS: u32 = 240;
        let mut left = grams.abs();
        (0..FURTHEST_TICKS).find_map(|tick| {
            let offset_s = ((f64::from(tick) + 0.5) * TICK_S).copysign(grams);
            let at_s = Some(self.end_s + offset_s).filter(|at_s| *at_s >= 0.0)?;
            left -= self.size * flow_g_s(self.pressure_bar, self.head_start_s + self.pace * at_s) * TICK_S;
            (left <= 0.0).then_some(offset_s)
        })
    }
}

/// The rig's cup at each tick, until its flow has long settled.
fn rig_weights_g(pressure_bar: f64) -> Vec<f64> {
    let pour = |grams: &mut f64, tick: u32| {
        let before = *grams;
        *grams += flow_g_s(pressure_bar, (f64::from(tick) + 0.5) * TICK_S) * TICK_S;
        Some(before)
    };
    (0..400).scan(0.0, pour).collect()
}

/// The least-squares size of the curve for one cup, and the squared error left.
fn scale(cup: &Cup, curve: &[f64], pace: f64, head_start_s: f64) -> (f64, f64) {
    let at = |seconds: f64| {
        let index = ((seconds / TICK_S) as usize).min(curve.len() - 2);
        curve[index] + (curve[index + 1] - curve[index]) * (seconds / TICK_S - index as f64)
    };
    let pairs = cup
        .points
        .iter()
        .map(|(seconds, grams)| ((at(head_start_s + pace * seconds) - at(head_start_s)) / pace, grams));
    let (model, cross, real) = pairs.fold((0.0, 0.0, 0.0), |sum, (m, g)| (sum.0 + m * m, sum.1 + m * g, sum.2 + g * g));
    if model > 0.0 { (cross / model, f64::max(real - cross * cross / model, 0.0)) } else { (0.0, real) }
}
