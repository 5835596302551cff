//! Builds a shot from any format's series, and keeps the contract's promises about it.

use demitasse_sdk::contract::figures::Channel;
use demitasse_sdk::contract::shots::{FormatError, Phase, Shot};

use crate::details::{Details, clipped};
use crate::{MAX_PHASES, MAX_SAMPLES, Result, damaged};

const LONGEST_S: f32 = 86_400.0;

pub struct Trace {
    time_s: Vec<f32>,
    channels: Vec<Channel>,
    phases: Vec<Phase>,
    warnings: Vec<String>,
    incomplete: bool,
    pub details: Details,
}

impl Trace {
    /// Keeps the samples up to the first whose time is missing or runs backwards.
    pub fn new(format: &str, mut time_s: Vec<f32>) -> Result<Self> {
        let count = time_s.len();
        if count == 0 {
            return Err(FormatError::NoSamples(
                "The file has a header and no samples, so there is nothing to analyze. Choose another shot.".into(),
            ));
        }
        if count > MAX_SAMPLES {
            return Err(damaged(format_args!("it has more than the limit of {MAX_SAMPLES} samples")));
        }
        let mut previous = 0.0;
        let in_order = |time: &&f32| (std::mem::replace(&mut previous, **time)..=LONGEST_S).contains(*time);
        let kept = time_s.iter().take_while(in_order).count();
        if kept == 0 {
            return Err(damaged("its first sample has no valid time"));
        }
        time_s.truncate(kept);
        let mut details = Details(Vec::with_capacity(16));
        details.text("format", format);
        let mut trace = Self {
            time_s,
            channels: Vec::with_capacity(11),
            phases: Vec::new(),
            warnings: Vec::new(),
            incomplete: false,
            details,
        };
        if kept < count {
            trace.cut_off(format!("The clock breaks after sample {kept} of {count}; the rest is left out."));
        }
        Ok(trace)
    }

    pub fn time_s(&self) -> &[f32] {
        &self.time_s
    }

    /// The time of a sample, to the millisecond, free of the noise that widening an `f32` adds.
    pub fn time_at(&self, sample: usize) -> f64 {
        (f64::from(self.time_s[sample]) * 1000.0).round() / 1000.0
    }

    /// Records the length that the file states, or else that of its samples.
    pub fn duration(&mut self, stated_s: f64) {
        let duration_s = if stated_s > 0.0 { stated_s } else { self.time_at(self.time_s.len() - 1) };
        self.details.number("duration_s", duration_s);
    }

    pub fn warn(&mut self, warning: String) {
        self.warnings.push(warning);
    }

    pub fn cut_off(&mut self, warning: String) {
        self.incomplete = true;
        self.warn(warning);
    }

    /// Adds a series in which NaN marks a missing value. A few gaps are bridged; many lose the series.
    pub fn channel(&mut self, name: &str, mut values: Vec<f32>) {
        let count = self.time_s.len();
        let Some(mut held) = values.iter().take(count).copied().find(|value| !value.is_nan()) else { return };
        values.resize(count, f32::NAN);
        let mut gaps = 0;
        for value in &mut values {
            if value.is_nan() {
                *value = held;
                gaps += 1;
            }
            held = *value;
        }
        if gaps * 10 > count {
            return self.warn(format!("{name} is missing from {gaps} of {count} samples and is left out."));
        }
        if gaps > 0 {
            self.warn(format!("{name} is missing from {gaps} of {count} samples, which repeat a neighbour."));
        }
        self.channels.push(Channel { name: name.to_owned(), values });
    }

    /// Adds a series unless it is all zeros, which is how machines log a sensor that they lack.
    pub fn sensed(&mut self, name: &str, values: Vec<f32>) {
        if has_signal(&values) {
            self.channel(name, values);
        }
    }

    /// Adds the next phase, unless it starts out of order or after the last sample.
    pub fn phase(&mut self, name: &str, number: u32, first_sample: usize, details: Details) {
        if first_sample >= self.time_s.len() {
            return;
        }
        let in_order = self.phases.last().is_none_or(|last| last.first_sample as usize <= first_sample);
        if !in_order || self.phases.len() == MAX_PHASES {
            const WARNING: &str = "Some phase marks are out of order or too many, and are left out.";
            if self.warnings.last().is_none_or(|last| last != WARNING) {
                self.warn(WARNING.into());
            }
            return;
        }
        self.phases.pop_if(|last| last.first_sample as usize == first_sample);
        let name = if name.is_empty() { format!("Phase {}", u64::from(number) + 1) } else { clipped(name).into() };
        self.phases.push(Phase { name, number, first_sample: first_sample as u32, details: details.0 });
    }

    pub fn finish(mut self) -> Result<Shot> {
        if self.channels.is_empty() {
            return Err(FormatError::NoSamples(
                "The samples hold times and no readings, so there is nothing to analyze. Choose another shot.".into(),
            ));
        }
        for Channel { name, values } in &self.channels {
            // Past these, the bytes were damaged or are laid out in a way that the header does not admit.
            let limit = match name.as_str() {
                "pressure_bar" => 30.0,
                "temperature_c" => 300.0,
                _ => 1e6,
            };
            if let Some(value) = values.iter().find(|value| value.abs() > limit) {
                return Err(damaged(format_args!("{name} reads {}, which no machine measures", value.round() as i64)));
            }
        }
        self.details.flag("incomplete", self.incomplete);
        let Self { time_s, channels, phases, warnings, details, .. } = self;
        Ok(Shot { time_s, channels, phases, details: details.0, warnings })
    }
}

pub fn has_signal(values: &[f32]) -> bool {
    values.iter().any(|value| value.abs() > 0.0)
}
