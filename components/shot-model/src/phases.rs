//! The firmwares' phase rules: what each phase asks of the pump, and when it ends.

use demitasse_sdk::contract::profiles::{
    Control, Curve, Firmware, Level, Origin, Phase, Profile, Pump, Quantity, Stop,
};

use crate::pump::Command;
use crate::{Ending, PhaseRun};

/// A GaggiMate ends every phase after this long.
pub const SAFETY_TIMEOUT_S: f32 = 300.0;
/// The most that a weight stop allows for the last drips.
pub const MOST_COMING_G: f32 = 8.0;

/// What the firmware knows when it decides.
#[derive(Clone, Copy, Default)]
pub struct Readings {
    pub time_s: f32,
    pub pressure_bar: f32,
    pub flow_ml_s: f32,
    pub pumped_ml: f32,
    /// None where the firmware has no weight to go by.
    pub weight_g: Option<f32>,
    /// The drips that it expects after a stop, and allows for.
    pub coming_g: f32,
}

impl Readings {
    /// How far a stop has been passed, in its own unit or in grams. It is met from 0 up.
    pub fn past(&self, stop: &Stop, start: &Self, profile: &Profile) -> Option<f32> {
        let excess = match stop.quantity {
            Quantity::Time => self.time_s - start.time_s - stop.value,
            Quantity::Pressure => self.pressure_bar - stop.value,
            Quantity::Flow => self.flow_ml_s - stop.value,
            Quantity::Pumped => self.pumped_ml - start.pumped_ml - stop.value,
            Quantity::Weight | Quantity::Ratio => self.weight_g? + self.coming_g - grams(stop, profile)?,
        };
        Some(if stop.above { excess } else { -excess })
    }
}

fn grams(stop: &Stop, profile: &Profile) -> Option<f32> {
    match stop.quantity {
        Quantity::Weight => Some(stop.value),
        Quantity::Ratio => Some(stop.value * profile.dose_g?),
        _ => None,
    }
}

/// The weight at which the first of these stops is met.
pub fn weight_stop_g(stops: &[Stop], profile: &Profile) -> Option<f32> {
    stops.iter().filter(|stop| stop.above).filter_map(|stop| grams(stop, profile)).reduce(f32::min)
}

/// How long a phase may last.
pub fn time_limit_s(phase: &Phase, profile: &Profile, has_weight: bool) -> Option<f32> {
    let waits = profile.weight_overrides_time && has_weight && weight_stop_g(&phase.stops, profile).is_some();
    phase.duration_s.filter(|_| !waits)
}

impl From<Quantity> for Ending {
    fn from(quantity: Quantity) -> Self {
        match quantity {
            Quantity::Time => Self::Duration,
            Quantity::Pressure => Self::Pressure,
            Quantity::Flow => Self::Flow,
            Quantity::Weight => Self::Weight,
            Quantity::Pumped => Self::WaterPumped,
            Quantity::Ratio => Self::Ratio,
        }
    }
}

/// A profile being worked through.
#[derive(Clone)]
pub struct Sequence<'a> {
    profile: &'a Profile,
    /// The running phase's place in the profile's list; past the end once the shot is over.
    pub place: usize,
    start: Readings,
    /// What was commanded as the phase began.
    previous: Command,
    pub ended: Vec<PhaseRun>,
}

impl<'a> Sequence<'a> {
    pub fn new(profile: &'a Profile) -> Self {
        Self::from_phase(profile, 0, Readings::default(), Command::default())
    }

    pub fn from_phase(profile: &'a Profile, place: usize, start: Readings, previous: Command) -> Self {
        Self { profile, place, start, previous, ended: Vec::new() }
    }

    pub fn phase(&self) -> Option<&'a Phase> {
        self.profile.phases.get(self.place)
    }

    /// Ends every phase whose stop is met. A new phase is tested at once, so it can be skipped.
    pub fn advance(&mut self, now: &Readings) {
        if let Some(ending) = self.met(&self.profile.stops, &Readings::default(), now) {
            return self.stop(ending, now);
        }
        while let Some(ending) = self.phase().and_then(|phase| self.ending(phase, now)) {
            self.end_phase(ending, now);
        }
    }

    pub fn end_phase(&mut self, ending: Ending, now: &Readings) {
        let Some(&Phase { number, .. }) = self.phase() else { return };
        self.ended.push(PhaseRun { number, start_s: self.start.time_s, end_s: now.time_s, ending, logged: false });
        self.previous = self.command(now);
        self.start = *now;
        self.place += 1;
    }

    /// Ends the whole shot.
    pub fn stop(&mut self, ending: Ending, now: &Readings) {
        self.end_phase(ending, now);
        self.place = self.profile.phases.len();
    }

    fn met(&self, stops: &[Stop], start: &Readings, now: &Readings) -> Option<Ending> {
        let is_met = |stop: &&Stop| now.past(stop, start, self.profile).is_some_and(|past| past >= 0.0);
        stops.iter().find(is_met).map(|stop| stop.quantity.into())
    }

    fn ending(&self, phase: &Phase, now: &Readings) -> Option<Ending> {
        const ROUNDING_S: f32 = 0.001;
        let elapsed_s = now.time_s - self.start.time_s + ROUNDING_S;
        let is_due = time_limit_s(phase, self.profile, now.weight_g.is_some()).is_some_and(|limit| elapsed_s >= limit);
        let is_overdue = self.profile.firmware == Firmware::Gaggimate && elapsed_s >= SAFETY_TIMEOUT_S;
        self.met(&phase.stops, &self.start, now)
            .or(is_due.then_some(Ending::Duration))
            .or(is_overdue.then_some(Ending::SafetyTimeout))
    }

    pub fn command(&self, now: &Readings) -> Command {
        let Some(phase) = self.phase() else { return Command::default() };
        let (from_bar, from_ml_s) = match phase.origin {
            Origin::Previous => (self.previous.pressure_bar, self.previous.flow_ml_s),
            Origin::Measured | Origin::Fixed(_) => (self.start.pressure_bar, self.start.flow_ml_s),
        };
        let resolve = |control: Control, from: f32, limit_from: f32| {
            let from = if let Origin::Fixed(value) = phase.origin { value } else { from };
            let value = |level, held| if let Level::Fixed(value) = level { value } else { held };
            let setpoint = from + (value(control.setpoint, from) - from) * self.ramp_progress(phase, now);
            (setpoint.max(0.0), control.limit.map_or(0.0, |limit| value(limit, limit_from).max(0.0)))
        };
        let (pressure_bar, flow_ml_s, power) = match phase.pump {
            Pump::Power(percent) => (0.0, 0.0, (percent / 100.0).clamp(0.0, 1.0)),
            Pump::Pressure(control) => {
                let (bar, limit) = resolve(control, from_bar, from_ml_s);
                (bar, limit, f32::from(bar > 0.0))
            }
            Pump::Flow(control) => {
                let (ml_s, limit) = resolve(control, from_ml_s, from_bar);
                (limit, ml_s, f32::from(ml_s > 0.0))
            }
            Pump::Manual => (self.previous.pressure_bar, self.previous.flow_ml_s, self.previous.power),
        };
        Command { pressure_bar, flow_ml_s, power, valve_open: phase.valve_open }
    }

    fn ramp_progress(&self, phase: &Phase, now: &Readings) -> f32 {
        let Some(ramp) = phase.ramp else { return 1.0 };
        let stop_value = || phase.stops.iter().find(|stop| stop.quantity == ramp.over).map(|stop| stop.value);
        let by_amount = match (ramp.over, now.weight_g) {
            (Quantity::Pumped, _) => {
                ramp.length.or_else(stop_value).map(|ml| (now.pumped_ml - self.start.pumped_ml, ml))
            }
            (Quantity::Weight, Some(now_g)) => {
                let start_g = self.start.weight_g.unwrap_or(0.0);
                ramp.length.or_else(|| Some(stop_value()? - start_g)).map(|grams| (now_g - start_g, grams))
            }
            _ => None,
        };
        let by_time = (now.time_s - self.start.time_s, ramp.length.or(phase.duration_s).unwrap_or(0.0));
        let (done, length) = by_amount.filter(|(_, length)| *length > 0.0).unwrap_or(by_time);
        let x = if length > 0.0 { (done / length).clamp(0.0, 1.0) } else { 1.0 };
        match ramp.curve {
            Curve::Linear => x,
            Curve::EaseIn => x * x,
            Curve::EaseOut => 1.0 - (1.0 - x) * (1.0 - x),
            Curve::EaseInOut if x < 0.5 => 2.0 * x * x,
            Curve::EaseInOut => 1.0 - 2.0 * (1.0 - x) * (1.0 - x),
        }
    }
}
