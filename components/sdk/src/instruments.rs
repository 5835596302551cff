//! A shot's readings without their instruments' faults. Any sensor can drop out, freeze, spike or be
//! disturbed, and none of that is evidence about the puck.

use std::ops::Range;

use crate::Named;
use crate::contract::shots::Shot;

/// A scale may show its old weight for this long, until the tare takes effect.
const TARING_S: f32 = 2.5;
/// A weight is disturbed when it is out by more than this, which the pump's shaking does not reach.
const DISTURBED_G: f32 = 4.0;
/// No pump pours faster.
const FASTEST_G_S: f32 = 15.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FaultKind {
    /// It read zero or stood still for a while, and the gap is bridged.
    Dropout,
    /// It leapt for a sample or two.
    Spike,
    /// It gave nothing true from here on: the link broke, it froze, or the cup was lifted.
    Lost,
    /// The scale began with this weight, which is taken off.
    Untared,
    /// Something other than coffee weighed on the scale.
    Pressed,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fault {
    pub kind: FaultKind,
    /// Where it was worst, or where the gap began.
    pub sample: usize,
    /// What was recorded there.
    pub reading: f32,
}

/// One series, as long as the shot's `time_s`.
#[derive(Clone, Debug)]
pub struct Cleaned {
    pub values: Vec<f32>,
    /// How many samples were measured. The rest repeat the last of those.
    pub measured: usize,
    pub faults: Vec<Fault>,
}

/// Real seconds for each second of the log. A clock that counts samples runs slow, and the shot's
/// duration shows by how much.
pub fn clock_stretch(shot: &Shot) -> f32 {
    const UNLOGGED_S: f32 = 0.4;
    let logged_s = shot.time_s.last().map_or(0.0, |last| last + UNLOGGED_S);
    let stretch = shot.details.number("duration_s").map_or(1.0, |seconds| seconds as f32 / logged_s);
    // A log that is cut off is shorter than its duration by any amount.
    if (1.0..1.25).contains(&stretch) { stretch } else { 1.0 }
}

/// Readings that are not at fault keep their recorded values.
pub fn pressure(shot: &Shot) -> Option<Cleaned> {
    let mut series = Cleaned::new(shot, "pressure_bar")?;
    // An open valve also drops the pressure to zero, but from there it climbs back gradually.
    series.bridge_zeros(|gap, values| values[gap.start - 1] > 3.0 && values.get(gap.end).is_some_and(|&bar| bar > 3.0));
    series.remove_spikes(3.0);
    Some(series)
}

/// Readings that are not at fault keep their recorded values.
pub fn temperature(shot: &Shot) -> Option<Cleaned> {
    let mut series = Cleaned::new(shot, "temperature_c")?;
    let first = series.values.iter().position(|&degrees| degrees > 0.0)?;
    if first > 0 {
        series.note(FaultKind::Dropout, 0);
        let degrees = series.values[first];
        series.values[..first].fill(degrees);
    }
    series.bridge_zeros(|_, _| true);
    series.remove_spikes(10.0);
    Some(series)
}

/// The coffee in the cup: it starts at zero and never falls.
pub fn weight(shot: &Shot) -> Option<Cleaned> {
    let (mut series, time) = (Cleaned::new(shot, "weight_g")?, &shot.time_s);
    let tared = time.partition_point(|&seconds| seconds < TARING_S);
    if let Some(lost_s) = shot.details.number("scale_lost_s") {
        series.lose_from(time.partition_point(|&seconds| seconds < lost_s as f32));
    }
    series.remove_spikes(2.0 * DISTURBED_G);
    series.bridge_zeros(|gap, values| {
        gap.start > tared && values[gap.start.saturating_sub(4)..gap.start].iter().all(|&grams| grams > DISTURBED_G)
    });
    series.faults.retain(|fault| fault.sample >= tared || fault.kind == FaultKind::Lost);
    series.bridge_freezes(time, shot.channel("pump_flow_ml_s").filter(|flow| flow.len() == time.len()));
    series.keep_rising(tared);
    if let Some(pump_off_s) = shot.details.number("pump_off_s") {
        series.end_with_the_drips(time, pump_off_s as f32);
    }
    series.remove_leaps(time);
    let untared_g = series.values[0];
    if untared_g > 1.0 {
        series.note(FaultKind::Untared, 0);
        series.values.iter_mut().for_each(|grams| *grams -= untared_g);
    }
    series.faults.sort_by_key(|fault| fault.sample);
    Some(series)
}

impl Cleaned {
    fn new(shot: &Shot, name: &str) -> Option<Self> {
        let values = shot.channel(name).filter(|values| !values.is_empty() && values.len() == shot.time_s.len())?;
        Some(Self { values: values.to_vec(), measured: values.len(), faults: Vec::new() })
    }

    fn note(&mut self, kind: FaultKind, sample: usize) {
        self.faults.push(Fault { kind, sample, reading: self.values[sample] });
    }

    fn lose_from(&mut self, sample: usize) {
        if sample < self.measured {
            self.note(FaultKind::Lost, sample);
            let last = self.values[sample.saturating_sub(1)];
            self.values[sample..].fill(last);
            self.measured = sample;
        }
    }

    /// Draws a straight line across a gap that has a reading before it.
    fn bridge(&mut self, gap: Range<usize>) {
        if gap.end >= self.measured {
            return self.lose_from(gap.start);
        }
        self.note(FaultKind::Dropout, gap.start);
        let from = self.values[gap.start - 1];
        let step = (self.values[gap.end] - from) / (gap.len() + 1) as f32;
        self.values[gap].iter_mut().zip(1..).for_each(|(value, count)| *value = from + step * count as f32);
    }

    fn bridge_zeros(&mut self, is_fault: impl Fn(&Range<usize>, &[f32]) -> bool) {
        for gap in runs(&self.values[..self.measured], |&value| value <= 0.0) {
            if gap.start > 0 && is_fault(&gap, &self.values) {
                self.bridge(gap);
            }
        }
    }

    fn remove_spikes(&mut self, larger_than: f32) {
        for at in 1..self.measured.saturating_sub(1) {
            let (before, value) = (self.values[at - 1], self.values[at]);
            let returns = |&after: &f32| {
                (value - after) * (value - before).signum() > larger_than && (after - before).abs() < larger_than
            };
            if (value - before).abs() > larger_than && self.values[at + 1..].iter().take(2).any(returns) {
                if self.faults.last().is_none_or(|last| last.sample + 1 != at) {
                    self.note(FaultKind::Spike, at);
                }
                self.values[at] = before;
            }
        }
    }

    /// A weight that stands still while the pump pours into a running puck is no longer being read.
    fn bridge_freezes(&mut self, time: &[f32], pump_flow: Option<&[f32]>) {
        let Some(pump_flow) = pump_flow else { return };
        let is_still = |at: usize| self.values[at] > DISTURBED_G && self.values[at] == self.values[at - 1];
        let still: Vec<_> = (0..self.measured).map(|at| at > 0 && is_still(at)).collect();
        for gap in runs(&still, |&is_still| is_still) {
            let poured_ml: f32 = gap.clone().map(|at| pump_flow[at] * (time[at] - time[at - 1])).sum();
            let was_rising = self.values[gap.start] - self.values[gap.start.saturating_sub(8)] > 1.0;
            if was_rising && poured_ml > 6.0 {
                self.bridge(gap);
            }
        }
    }

    /// Caps each reading by all later ones. A median of five first takes out the shaking, whose low
    /// points would otherwise set the cap.
    fn keep_rising(&mut self, tared: usize) {
        let recorded = self.values.clone();
        let (mut cap, mut worst) = (f32::INFINITY, None);
        for at in (0..recorded.len()).rev() {
            let last = recorded.len() - 1;
            let five = [at.saturating_sub(2), at.saturating_sub(1), at, (at + 1).min(last), (at + 2).min(last)];
            let mut five = five.map(|near| recorded[near]);
            five.sort_unstable_by(f32::total_cmp);
            cap = cap.min(five[2].max(0.0));
            self.values[at] = cap;
            let excess = five[2] - cap;
            if at >= tared && excess > worst.map_or(DISTURBED_G, |(_, worst)| worst) {
                worst = Some((at, excess));
            }
        }
        self.faults.extend(worst.map(|(sample, _)| Fault {
            kind: FaultKind::Pressed,
            sample,
            reading: recorded[sample],
        }));
    }

    /// What arrives after the last drips is not coffee.
    fn end_with_the_drips(&mut self, time: &[f32], pump_off_s: f32) {
        const DRIPPING_S: f32 = 1.5;
        let settled = time.partition_point(|&seconds| seconds < pump_off_s + DRIPPING_S);
        if let [grams, .., last] = self.values[settled..]
            && last - grams > DISTURBED_G
        {
            self.note(FaultKind::Pressed, time.len() - 1);
            self.values[settled..].fill(grams);
        }
    }

    /// Takes off weight that came too quickly to be coffee, and stayed.
    fn remove_leaps(&mut self, time: &[f32]) {
        let (mut taken_off, mut previous, mut changed_s) = (0.0, self.values[0], time[0]);
        for (at, &now_s) in time.iter().enumerate() {
            let rise = self.values[at] - previous;
            previous = self.values[at];
            // A slow scale reports up to a second's coffee at once.
            if rise > DISTURBED_G + FASTEST_G_S * (now_s - changed_s).min(1.0) {
                self.note(FaultKind::Pressed, at);
                taken_off += rise;
            }
            changed_s = if rise > 0.0 { now_s } else { changed_s };
            self.values[at] -= taken_off;
        }
    }
}

/// Each longest stretch of items that pass a test.
fn runs<T>(items: &[T], passes: impl Fn(&T) -> bool) -> Vec<Range<usize>> {
    let mut end = 0;
    let stretches = items.chunk_by(|a, b| passes(a) == passes(b)).filter_map(|chunk| {
        end += chunk.len();
        passes(&chunk[0]).then(|| end - chunk.len()..end)
    });
    stretches.collect()
}
