//! A logged shot as the model reads it: cleaned, and on a true clock.

use demitasse_sdk::Named;
use demitasse_sdk::contract::shots::Shot;
use demitasse_sdk::instruments::{self, Cleaned};

use crate::Calibration;
use crate::brew::UNSENSED_BAR;
use crate::pump::Command;

pub struct Log<'a> {
    pub shot: &'a Shot,
    /// Real seconds for each second on the log's own clock.
    pub stretch: f32,
    pub time_s: Vec<f32>,
    /// The last sample of the brew. Those after it only wait for the drips.
    pub pump_off: usize,
    pub pressure_bar: Option<Vec<f32>>,
    pub flow_ml_s: Option<&'a [f32]>,
    pub weight: Option<Cleaned>,
    target_bar: Option<&'a [f32]>,
    target_ml_s: Option<&'a [f32]>,
}

impl<'a> Log<'a> {
    pub fn new(shot: &'a Shot) -> Self {
        let stretch = instruments::clock_stretch(shot);
        let pump_off_s = shot.details.number("pump_off_s").map_or(f32::INFINITY, |seconds| seconds as f32);
        Self {
            shot,
            stretch,
            time_s: shot.time_s.iter().map(|seconds| seconds * stretch).collect(),
            pump_off: shot.time_s.partition_point(|&seconds| seconds < pump_off_s).min(shot.time_s.len() - 1),
            pressure_bar: instruments::pressure(shot).map(|pressure| pressure.values),
            flow_ml_s: shot.channel("pump_flow_ml_s"),
            weight: instruments::weight(shot),
            target_bar: shot.channel("target_pressure_bar"),
            target_ml_s: shot.channel("target_flow_ml_s"),
        }
    }

    /// The time since the sample before.
    pub fn interval_s(&self, at: usize) -> f32 {
        self.time_s[at] - self.time_s[at.saturating_sub(1)]
    }

    /// These two read 0 without a sensor, as they do in the firmware.
    pub fn bar(&self, at: usize) -> f32 {
        self.pressure_bar.as_ref().map_or(0.0, |pressure| pressure[at])
    }

    pub fn ml_s(&self, at: usize) -> f32 {
        self.flow_ml_s.map_or(0.0, |flow| flow[at])
    }

    /// The pressure at the puck. Without a sensor, it is taken to be up once coffee flows.
    pub fn puck_bar(&self, at: usize, machine: Calibration) -> f32 {
        match &self.pressure_bar {
            Some(pressure) => (pressure[at] - machine.line_resistance * self.ml_s(at)).max(0.0),
            None => UNSENSED_BAR * f32::from(self.grams(at).is_some_and(|grams| grams > 0.2)),
        }
    }

    /// None unless a scale was measuring then.
    pub fn grams(&self, at: usize) -> Option<f32> {
        self.weight.as_ref().filter(|weight| at < weight.measured).map(|weight| weight.values[at])
    }

    /// The logged setpoint and limit. A log does not say which is which, nor the power.
    pub fn command(&self, at: usize) -> Command {
        let [pressure_bar, flow_ml_s] =
            [self.target_bar, self.target_ml_s].map(|target| target.map_or(0.0, |values| values[at]));
        Command { pressure_bar, flow_ml_s, power: 1.0, valve_open: true }
    }
}
