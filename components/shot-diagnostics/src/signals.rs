//! A shot's series by name, and the stretches of it that the figures cover.

use std::ops::Range;

use demitasse_sdk::Named;
use demitasse_sdk::contract::figures::Figure;
use demitasse_sdk::contract::shots::Shot;

use crate::stats::{Known, Measured, TOO_FEW};

pub type Series<'a> = Known<&'a [f32]>;

pub const NO_SCALE: &str = "no scale";
pub const NO_TARGET: &str = "no live target";

/// One phase's samples. Those after the pump stopped are not among them.
pub struct Stage<'a> {
    pub name: &'a str,
    pub number: u32,
    pub details: &'a [Figure],
    pub samples: Range<usize>,
    pub named_preinfusion: bool,
}

pub struct Signals<'a> {
    pub details: &'a [Figure],
    pub time: &'a [f32],
    pub pressure: Series<'a>,
    pub temperature: Series<'a>,
    pub weight: Series<'a>,
    pub pump_flow: Series<'a>,
    /// Through the puck where the machine models that, else the pump's.
    pub flow: Series<'a>,
    pub water_pumped: Series<'a>,
    pub target_pressure: Series<'a>,
    pub target_flow: Series<'a>,
    pub target_temperature: Series<'a>,
    pub stages: Vec<Stage<'a>>,
    /// Every sample before the pump stopped.
    pub pumping: Range<usize>,
    /// After pre-infusion and any rest, from half of the peak pressure on.
    pub brew: Range<usize>,
    /// The part of `brew` from nine tenths of its peak pressure on.
    pub steady: Range<usize>,
}

impl<'a> Signals<'a> {
    pub fn new(shot: &'a Shot) -> Self {
        let time = &shot.time_s[..];
        let series = |name, reason| shot.channel(name).filter(|values| values.len() == time.len()).ok_or(reason);
        let pressure = series("pressure_bar", "no pressure sensor");
        let pump_flow = series("pump_flow_ml_s", pressure.err().unwrap_or("no flow was logged"));
        let pump_off_s = shot.details.number("pump_off_s").map_or(f32::INFINITY, |seconds| seconds as f32);
        let end = time.partition_point(|&seconds| seconds < pump_off_s);
        let mut signals = Self {
            details: &shot.details,
            time,
            pressure,
            temperature: series("temperature_c", "no temperature was logged"),
            weight: series("weight_g", NO_SCALE),
            pump_flow,
            flow: series("puck_flow_ml_s", "").or(pump_flow),
            water_pumped: series("water_pumped_ml", "no volume was logged"),
            target_pressure: series("target_pressure_bar", NO_TARGET),
            target_flow: series("target_flow_ml_s", NO_TARGET),
            target_temperature: series("target_temperature_c", NO_TARGET),
            stages: stages(shot, end),
            pumping: 0..end,
            brew: 0..end,
            steady: 0..end,
        };
        signals.find_brew();
        signals
    }

    fn find_brew(&mut self) {
        let end = self.pumping.end;
        let first_brewing =
            self.stages.windows(2).rfind(|pair| pair[0].named_preinfusion && !pair[1].named_preinfusion);
        let mut start = first_brewing.map_or(0, |pair| pair[1].samples.start);
        let Ok(pressure) = self.pressure else {
            (self.brew.start, self.steady.start) = (start, start);
            return;
        };
        start = start.max(self.leftover_pressure_end()).min(end);
        let peak_from =
            |start: usize| pressure[start..end].iter().fold(0.0, |peak, &bar| if bar > peak { bar } else { peak });
        if let Ok(pump_flow) = self.pump_flow {
            const RESTING_ML_S: f32 = 0.2;
            let (half_peak, mut earlier) = (peak_from(start) / 2.0, (start..end).rev());
            earlier.find(|&at| pump_flow[at] >= RESTING_ML_S);
            start = earlier.find(|&at| pump_flow[at] < RESTING_ML_S && pressure[at] < half_peak).unwrap_or(start);
        }
        let peak = peak_from(start);
        let reaches = |share: f32| (start..end).find(|&at| pressure[at] >= share * peak).unwrap_or(start);
        (self.brew.start, self.steady.start) = (reaches(0.5), reaches(0.9));
    }

    /// A shot can begin with the pressure that the last one left behind. This is where that has drained.
    pub fn leftover_pressure_end(&self) -> usize {
        const LONGEST_S: f32 = 2.5;
        let early = self.time.partition_point(|&seconds| seconds <= LONGEST_S).min(self.pumping.end);
        let lowest = |pressure: &[f32]| (0..early).min_by(|&a, &b| pressure[a].total_cmp(&pressure[b]));
        self.pressure.ok().and_then(lowest).unwrap_or(0)
    }

    pub fn measure(&self, series: Series, samples: &Range<usize>) -> Measured {
        let time = self.time[samples.clone()].iter().copied();
        Measured::of(series.map(|values| time.zip(values[samples.clone()].iter().copied())), TOO_FEW)
    }

    /// The statistics of a value that only some samples have.
    pub fn measure_where(
        &self,
        samples: &Range<usize>,
        value: Known<impl Fn(usize) -> Option<f32>>,
        if_none: &'static str,
    ) -> Measured {
        let points = value.map(|value| samples.clone().filter_map(move |at| Some((self.time[at], value(at)?))));
        Measured::of(points, if_none)
    }

    /// The area under a series, each sample standing until the next.
    pub fn integral(&self, series: Series, samples: &Range<usize>) -> Known {
        let values = series?;
        Ok(samples.clone().map(|at| f64::from(values[at]) * (self.time_at(at + 1) - self.time_at(at))).sum())
    }

    /// The time of a sample. One past the end is the last one's.
    pub fn time_at(&self, sample: usize) -> f64 {
        self.time.get(sample).or(self.time.last()).map_or(0.0, |&seconds| seconds.into())
    }

    pub fn length_s(&self, samples: &Range<usize>) -> f64 {
        self.time_at(samples.end) - self.time_at(samples.start)
    }

    /// How many samples span about this long, at least one.
    pub fn samples_in(&self, seconds: f64) -> usize {
        let count = self.time.len();
        let rate = count.saturating_sub(1) as f64 / self.length_s(&(0..count)).max(0.001);
        ((seconds * rate).round() as usize).min(count).max(1)
    }

    /// A series' change per second, over the second before a sample. From one sample to the next it
    /// would be mostly noise.
    pub fn rate_per_second(&self, values: &'a [f32]) -> impl Fn(usize) -> Option<f32> {
        let (time, lag) = (self.time, self.samples_in(1.0));
        move |at| Some((values[at] - values[at - lag]) / (time[at] - time[at - lag])).filter(|rate| rate.is_finite())
    }

    /// The samples of a stretch that have a whole second of it behind them.
    pub fn after_a_second(&self, samples: &Range<usize>) -> Range<usize> {
        samples.start + self.samples_in(1.0)..samples.end
    }

    /// Whether the pump is held back by the pressure target, be that a setpoint or a limit.
    pub fn is_pressure_bound(&self, at: usize) -> bool {
        const NEAR_BAR: f32 = 0.7;
        matches!((self.pressure, self.target_pressure),
            (Ok(actual), Ok(target)) if target[at] > 0.0 && actual[at] > target[at] - NEAR_BAR)
    }

    /// Whether the pump, and not the puck, set the flow for most of the brew.
    pub fn is_flow_controlled(&self) -> bool {
        let is_held = |&at: &usize| self.is_flow_bound(at) && !self.is_pressure_bound(at);
        2 * self.brew.clone().filter(is_held).count() > self.brew.len()
    }

    pub fn is_flow_bound(&self, at: usize) -> bool {
        const NEAR_SHARE: f32 = 0.85;
        matches!((self.pump_flow, self.target_flow),
            (Ok(actual), Ok(target)) if target[at] > 0.0 && actual[at] > target[at] * NEAR_SHARE)
    }
}

fn stages(shot: &Shot, end: usize) -> Vec<Stage<'_>> {
    if shot.phases.is_empty() {
        return vec![Stage { name: "extraction", number: 0, details: &[], samples: 0..end, named_preinfusion: false }];
    }
    let start = |place: usize| shot.phases.get(place).map_or(end, |phase| (phase.first_sample as usize).min(end));
    let stages = shot.phases.iter().enumerate().map(|(place, phase)| Stage {
        name: &phase.name,
        number: phase.number,
        details: &phase.details,
        samples: start(place)..start(place + 1).max(start(place)),
        named_preinfusion: has_word(&phase.name, &["pi"])
            || mentions(&phase.name, &["preinfus", "pre-infus", "pre infus", "soak", "bloom", "fill", "saturat"]),
    });
    stages.collect()
}

pub fn mentions(name: &str, parts: &[&str]) -> bool {
    let holds =
        |part: &&str| name.as_bytes().windows(part.len()).any(|text| text.eq_ignore_ascii_case(part.as_bytes()));
    parts.iter().any(holds)
}

pub fn has_word(name: &str, words: &[&str]) -> bool {
    let mut found = name.split(|letter: char| letter.is_ascii() && !letter.is_ascii_alphabetic());
    found.any(|found| words.iter().any(|word| found.eq_ignore_ascii_case(word)))
}
