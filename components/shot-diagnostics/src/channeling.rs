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
const WINDOW_S: f64 = 1.25;
const GAP_S: f64 = 1.0;
/// Trapped air takes up this many ml, divided by the pressure, for each bar gained.
const AIR_CUSHION_ML: f32 = 3.0;
/// Below these, the pump's ripple is as large as a channel.
const LEAST_PRESSURE_BAR: f32 = 2.5;
const LEAST_FLOW_ML_S: f32 = 0.2;
/// A step needs one of these behind it.
const LEAST_PRESSURE_DROP_BAR: f32 = 0.5;
const LEAST_FLOW_GAIN_ML_S: f32 = 0.3;
/// A target that moves by more than this across the windows leaves nothing to judge by.
const LARGEST_COMMANDED_RATIO: f32 = 1.25;
/// Steps, as ratios of conductance.
const MODERATE_STEP: f32 = 1.2;
const INDICATING_STEP: f32 = 1.28;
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
    /// The pump's flow less what goes into the air cushion. The machine's own puck flow lags by seconds.
    flow: Totals,
}

impl<'a> Search<'a> {
    fn new(signals: &'a Signals<'a>) -> Known<Self> {
        let (time, pressure, pump_flow) = (signals.time, signals.pressure?, signals.pump_flow?);
        let through_puck = |at: usize| {
            let (before, after) = (at.saturating_sub(1), (at + 1).min(signals.pumping.end - 1));
            let bar_per_s = (pressure[after] - pressure[before]) / (time[after] - time[before]).max(0.05);
            pump_flow[at] - bar_per_s * AIR_CUSHION_ML / pressure[at].max(LEAST_PRESSURE_BAR)
        };
        let flow: Vec<f32> = signals.pumping.clone().map(through_puck).collect();
        Ok(Self {
            signals,
            window: signals.samples_in(WINDOW_S).max(2),
            gap: signals.samples_in(GAP_S),
            pressure: Totals::new(pressure),
            flow: Totals::new(&flow),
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
        let windows = starts.map(|start| start..start + window);
        let pressure = windows.each_ref().map(|samples| self.pressure.mean(samples));
        let is_settled = pressure[0].min(pressure[1]) >= LEAST_PRESSURE_BAR && pressure[2] < 1.1 * pressure[1];
        if !is_settled {
            return None;
        }
        let flow = windows.each_ref().map(|samples| self.flow.mean(samples));
        if flow[0].min(flow[1]) < LEAST_FLOW_ML_S {
            return None;
        }
        let commanded = self.commanded_ratio([starts[0], at - 1, resumed + window - 1])?;

        let [early, before, after, late] = [0, 1, 2, 3].map(|place| flow[place] / pressure[place].max(0.5));
        let trend_per_window = (before / early).max(late / after).max(1.0) - 1.0;
        let expected = 1.0 + trend_per_window * (window + self.gap) as f32 / window as f32;
        let (pressure_drop_bar, flow_gain_ml_s) = (pressure[1] - pressure[2], flow[2] - flow[1]);
        let is_material = pressure_drop_bar >= LEAST_PRESSURE_DROP_BAR || flow_gain_ml_s >= LEAST_FLOW_GAIN_ML_S;
        let step = if is_material { after / before / expected / commanded } else { 1.0 };
        Some(Rise { sample: at, step, pressure_drop_bar, flow_gain_ml_s })
    }

    /// The rise that the profile could account for between the last two moments. None if it changed
    /// too much across all three to tell.
    fn commanded_ratio(&self, moments: [usize; 3]) -> Option<f32> {
        let signals = self.signals;
        let ratio = |target: Series, is_bound: bool| {
            let Some(target) = target.ok().filter(|_| is_bound) else { return Some(1.0) };
            let [early, before, after] = moments.map(|at| target[at]);
            let is_gentle = early.max(before).max(after) <= LARGEST_COMMANDED_RATIO * early.min(before).min(after);
            is_gentle.then(|| before.max(after) / before.min(after))
        };
        let pressure_bound = moments.iter().any(|&at| signals.is_pressure_bound(at));
        let flow_bound = moments.iter().any(|&at| signals.is_flow_bound(at));
        // With no target in force the pump runs at a set power, which a new phase may change unseen.
        let stage = |at| signals.stages.partition_point(|stage| stage.samples.start <= at);
        if !pressure_bound && !flow_bound && stage(moments[0]) != stage(moments[2]) {
            return None;
        }
        Some(ratio(signals.target_pressure, pressure_bound)? * ratio(signals.target_flow, flow_bound)?)
    }
}
