//! Refuses what the model cannot run, so that nothing after it meets a NaN or an empty list.

use demitasse_sdk::contract::profiles::{Level, Origin, Phase, Profile, Pump};
use demitasse_sdk::contract::shots::Shot;

use crate::{Basket, Calibration, Fault, Machine, ModelError, Puck, Result, Setup};

const MOST_PHASES: usize = 256;
const MOST_STOPS: usize = 32;
/// Far past any real value, and small enough that no sum or product overflows.
const LARGEST: f32 = 1e7;

pub trait Checked: Sized {
    fn checked(self) -> Result<Self>;
}

fn require(holds: bool, otherwise: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(ModelError::Invalid(otherwise.into())) }
}

fn require_finite(what: &str, numbers: impl IntoIterator<Item = f32>) -> Result<()> {
    match numbers.into_iter().find(|number| !(-LARGEST..=LARGEST).contains(number)) {
        Some(number) => Err(ModelError::Invalid(format!("The {what} holds the number {number}. Correct it."))),
        None => Ok(()),
    }
}

impl Checked for Shot {
    fn checked(self) -> Result<Self> {
        let (time, count) = (&self.time_s, self.time_s.len());
        require(count > 0 && time[0] >= 0.0 && time.is_sorted(), "The shot needs samples, in order of time.")?;
        require_finite("shot's clock", time.last().copied())?;
        for channel in &self.channels {
            require(channel.values.len() == count, "Each channel needs one value for each sample.")?;
            require_finite(&channel.name, channel.values.iter().copied())?;
        }
        Ok(self)
    }
}

impl Checked for Profile {
    fn checked(self) -> Result<Self> {
        require((1..=MOST_PHASES).contains(&self.phases.len()), "The profile needs 1 to 256 phases.")?;
        for stops in self.phases.iter().map(|phase| &phase.stops).chain([&self.stops]) {
            require(stops.len() <= MOST_STOPS, "A phase or a shot can have at most 32 stops.")?;
            require_finite("profile", stops.iter().map(|stop| stop.value))?;
        }
        require_finite("profile", self.phases.iter().flat_map(numbers).chain(self.dose_g).chain([self.temperature_c]))?;
        Ok(self)
    }
}

fn numbers(phase: &Phase) -> impl Iterator<Item = f32> {
    let fixed = |level| if let Level::Fixed(value) = level { Some(value) } else { None };
    let (setpoint, limit) = match phase.pump {
        Pump::Power(percent) => (Some(percent), None),
        Pump::Pressure(control) | Pump::Flow(control) => (fixed(control.setpoint), control.limit.and_then(fixed)),
        Pump::Manual => (None, None),
    };
    let origin = if let Origin::Fixed(value) = phase.origin { Some(value) } else { None };
    let ramp = phase.ramp.and_then(|ramp| ramp.length);
    [setpoint, limit, origin, ramp, phase.duration_s, phase.temperature_c].into_iter().flatten()
}

impl Checked for Puck {
    fn checked(self) -> Result<Self> {
        require_finite("puck", [self.seconds, self.erosion, self.headspace_ml])?;
        Ok(self.bounded())
    }
}

impl Checked for Vec<Puck> {
    fn checked(self) -> Result<Self> {
        self.into_iter().map(Puck::checked).collect()
    }
}

impl Checked for Calibration {
    fn checked(self) -> Result<Self> {
        let Self { delivery, strength, cushion_ml, line_resistance, ripple_bar } = self;
        require_finite("calibration", [delivery, strength, cushion_ml, line_resistance, ripple_bar])?;
        Ok(self.bounded())
    }
}

impl Checked for Machine {
    fn checked(self) -> Result<Self> {
        Ok(Self { calibration: self.calibration.checked()?, ..self })
    }
}

impl Checked for Setup {
    fn checked(mut self) -> Result<Self> {
        if let Basket::Coffee(Some(puck)) = &mut self.basket {
            *puck = puck.checked()?;
        }
        let at_s = if let Some(Fault::Channel(at_s) | Fault::ScaleDropout(at_s)) = self.fault { at_s } else { 0.0 };
        require_finite("setup", [self.grind, at_s].into_iter().chain(self.trapped_bar))?;
        Ok(self)
    }
}
