//! Looks for a channel: a sudden rise in the puck's conductance, its flow per bar.
//!
//! Every puck lets more through as it erodes, so only a step counts: a rise that is faster than the
//! trend both before and after it. Conductance serves under pressure control, where a channel raises
//! the flow, and under flow control, where it lowers the pressure.

use std::ops::Range;

use demitasse_sdk::contract::figures::Figure;

use crate::sheet::rounded;
use crate::signals::{Series, Signals};
use crate::stats::{Known, Totals};

/// Four windows are compared: two before the moment in question and, after a gap, two more.
const WINDOW_S: f64 = 1.5;
const GAP_S: f64 = 0.75;
/// Trapped air gives up this many ml, divided by the pressure, for each bar lost. Real groups hold
/// about twice as much, but a larger figure turns the pump's ripple into false steps.
const AIR_CUSHION_ML: f32 = 1.5;
/// Below these, the pump's ripple is as large as a channel.
const LEAST_PRESSURE_BAR: f32 = 2.5;
const LEAST_FLOW_ML_S: f32 = 0.2;
/// A pump whose flow jumps by more than this share from sample to sample is hunting.
const LARGEST_JITTER_SHARE: f32 = 0.15;
/// A step needs one of these behind it.
const LEAST_PRESSURE_DROP_BAR: f32 = 0.5;
const LEAST_FLOW_GAIN_ML_S: f32 = 0.3;
/// A target that moves by more than this across the gap leaves nothing to judge by.
const LARGEST_COMMANDED_RATIO: f32 = 1.25;
/// Pressure sags by about this ratio when the pump passes from its pressure target to its flow target.
const HANDOVER_RATIO: f32 = 1.08;
/// Steps, as ratios of conductance.
const MODERATE_STEP: f32 = 1.22;
const INDICATING_STEP: f32 = 1.3;
const LARGE_STEP: f32 = 1.8;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Risk {
    InsufficientData,
    Low,
    Moderate,
    High,
    VeryHigh,
}

impl Risk {
    pub fn is_indicated(self) -> bool {
        self >= Self::High
    }

    pub fn name(self) -> &'static str {
        ["INSUFFICIENT_DATA", "LOW", "MODERATE", "HIGH", "VERY_HIGH"][self as usize]
    }

    pub fn guidance(self) -> &'static str {
        match self {
            Self::InsufficientData => "No steady stretch under pressure to judge.",
            Self::Low => "No sudden change in the puck.",
            Self::Moderate => "A small step, common in good shots too.",
            Self::High | Self::VeryHigh => "Check puck preparation before changing the grind.",
        }
    }
}

#[derive(Clone, Copy)]
pub struct Rise {
    pub sample: usize,
    /// Conductance after over conductance before, less what the trend and the profile explain.
    step: f32,
    pressure_drop_bar: f32,
    flow_gain_ml_s: f32,
}

impl Rise {
    pub fn risk(&self) -> Risk {
        match self.step {
            LARGE_STEP.. => Risk::VeryHigh,
            INDICATING_STEP.. => Risk::High,
            MODERATE_STEP.. => Risk::Moderate,
            _ => Risk::Low,
        }
    }

    pub fn evidence(&self) -> [Figure; 3] {
        [
            Figure::new("pressure_drop_bar", rounded(self.pressure_drop_bar.into(), 1)),
            Figure::new("flow_gain_ml_s", rounded(self.flow_gain_ml_s.into(), 1)),
            Figure::new("conductance_gain_pct", rounded(f64::from(self.step - 1.0) * 100.0, 0)),
        ]
    }
}

/// The rise at each sample that could be judged, in order.
pub struct Channeling(Known<Vec<Rise>>);

impl Channeling {
    pub fn search(signals: &Signals, has_puck: bool) -> Self {
        Self(Search::new(signals).map(|search| {
            let samples = if has_puck { 2 * search.window..signals.pumping.end } else { 0..0 };
            samples.filter_map(|at| search.rise_at(at)).collect()
        }))
    }

    fn rises(&self) -> &[Rise] {
        self.0.as_deref().unwrap_or_default()
    }

    pub fn judged_samples(&self) -> usize {
        self.rises().len()
    }

    /// The largest step, if it is worth a mention.
    pub fn strongest(&self) -> Option<&Rise> {
        self.rises().iter().filter(|rise| rise.risk() > Risk::Low).max_by(|a, b| a.step.total_cmp(&b.step))
    }

    pub fn risk(&self, samples: &Range<usize>) -> Known<Risk> {
        let rises = self.0.as_deref().map_err(|&reason| reason)?;
        let [start, end] = [samples.start, samples.end].map(|at| rises.partition_point(|rise| rise.sample < at));
        Ok(rises[start..end].iter().max_by(|a, b| a.step.total_cmp(&b.step)).map_or(Risk::InsufficientData, Rise::risk))
    }
}

struct Search<'a> {
    signals: &'a Signals<'a>,
    window: usize,
    gap: usize,
    pressure: Totals,
    pump_flow: Totals,
    pump_jitter: Totals,
    /// The pump's flow less what goes into the air cushion.
    flow: Totals,
    /// The machine's own figure for the same. It lags by seconds, so it only confirms.
    modelled_flow: Totals,
}

impl<'a> Search<'a> {
    fn new(signals: &'a Signals<'a>) -> Known<Self> {
        let (time, pressure, pump_flow) = (signals.time, signals.pressure?, signals.pump_flow?);
        let reach = signals.samples_in(0.5);
        let through_puck = |at: usize| {
            let (before, after) = (at.saturating_sub(reach), (at + reach).min(signals.pumping.end - 1));
            let bar_per_s = (pressure[after] - pressure[before]) / (time[after] - time[before]).max(0.05);
            pump_flow[at] - bar_per_s * AIR_CUSHION_ML / pressure[at].max(LEAST_PRESSURE_BAR)
        };
        Ok(Self {
            signals,
            window: signals.samples_in(WINDOW_S).max(2),
            gap: signals.samples_in(GAP_S),
            pressure: Totals::new(pressure.iter().copied()),
            pump_flow: Totals::new(pump_flow.iter().copied()),
            pump_jitter: Totals::new((0..time.len()).map(|at| (pump_flow[at] - pump_flow[at.saturating_sub(1)]).abs())),
            flow: Totals::new(signals.pumping.clone().map(through_puck)),
            modelled_flow: Totals::new(signals.flow?.iter().copied()),
        })
    }

    fn rise_at(&self, at: usize) -> Option<Rise> {
        let (window, end) = (self.window, self.signals.pumping.end);
        let resumed = at + self.gap;
        if resumed + window > end {
            return None;
        }
        // At the very end of a shot the last window overlaps the one before it.
        let starts = [at - 2 * window, at - window, resumed, (resumed + window).min(end - window)];
        let means = |totals: &Totals| starts.map(|start| totals.mean(&(start..start + window)));
        let pressure = means(&self.pressure);
        if pressure[0].min(pressure[1]) < LEAST_PRESSURE_BAR || pressure[2] > 1.1 * pressure[1] {
            return None;
        }
        let (flow, pumped) = (means(&self.flow), means(&self.pump_flow));
        if [flow[0], flow[1], pumped[0], pumped[1]].iter().any(|&ml_s| ml_s < LEAST_FLOW_ML_S) {
            return None;
        }
        if self.pump_jitter.mean(&(starts[0]..at)) > LARGEST_JITTER_SHARE * pumped[0].max(pumped[1]) {
            return None;
        }
        let commanded = self.commanded_ratio(starts[1], resumed + window - 1)?;

        let [early, before, after, late] = [0, 1, 2, 3].map(|place| flow[place] / pressure[place].max(0.5));
        // Coming back from a dip is no rise, so it starts from the higher of the two windows before.
        let base = early.max(before);
        // Erosion shows as growth by a steady share, or under pressure control as a steady climb in flow.
        let by_share = base * (before / early).max(late / after).max(1.0);
        let by_climb = base + (flow[3] - flow[2]) / pressure[1] * (window + self.gap) as f32 / window as f32;
        let step = after / (by_share.max(by_climb) * commanded);
        let (pressure_drop_bar, flow_gain_ml_s) = (pressure[1] - pressure[2], flow[2] - flow[1]);
        let modelled = means(&self.modelled_flow);
        let confirmed_gain_ml_s = flow_gain_ml_s.min(modelled[2].max(modelled[3]) - modelled[1]);
        let is_material = pressure_drop_bar >= LEAST_PRESSURE_DROP_BAR || confirmed_gain_ml_s >= LEAST_FLOW_GAIN_ML_S;
        let step = if is_material && flow_gain_ml_s > 0.0 { step } else { 1.0 };
        Some(Rise { sample: at, step, pressure_drop_bar, flow_gain_ml_s })
    }

    /// The rise that the profile could account for between two samples. None if it changed too much to tell.
    fn commanded_ratio(&self, from: usize, to: usize) -> Option<f32> {
        let signals = self.signals;
        let pressure_bound = [from, to].map(|at| signals.is_pressure_bound(at));
        let flow_bound = [from, to].map(|at| signals.is_flow_bound(at));
        // With no target in force the pump runs at a set power, which a new phase may change unseen.
        let stage = |at| signals.stages.partition_point(|stage| stage.samples.start <= at);
        if pressure_bound == [false; 2] && flow_bound == [false; 2] && stage(from) != stage(to) {
            return None;
        }
        let change = |target: Series, is_bound: [bool; 2]| match target {
            Ok(target) if is_bound.contains(&true) => {
                let ratio = target[from].max(target[to]) / target[from].min(target[to]);
                (ratio <= LARGEST_COMMANDED_RATIO).then_some(ratio)
            }
            _ => Some(1.0),
        };
        let handover = if pressure_bound[0] && flow_bound[1] { HANDOVER_RATIO } else { 1.0 };
        Some(change(signals.target_pressure, pressure_bound)? * change(signals.target_flow, flow_bound)? * handover)
    }
}
