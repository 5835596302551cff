//! Simulated espresso. A [`Model`] works out each shot, and this module logs it as a firmware does.

pub mod fault;
mod files;
mod recording;

use anyhow::{Context, Result};
use demitasse_contract::profile_reports::CheckedProfile;
use demitasse_contract::profiles::{Firmware, Profile};
use demitasse_contract::pucks::{Calibration, Machine};
use demitasse_contract::shot_runs::{Basket, Fault, Setup, SimulatedShot};
use serde_json::Value;

pub use files::{IndexEntry, index_bin};
pub use recording::{Recording, Sample};

/// How much coarser a turbo shot is ground, for twice the flow.
const TURBO_STEPS: f32 = 9.0;

/// What the simulators need of the components `profile-validator` and `shot-model`. Each call blocks.
pub trait Model: Send + Sync {
    fn check(&self, document: String) -> Result<CheckedProfile>;
    fn typical_calibration(&self, firmware: Firmware) -> Result<Calibration>;
    fn simulate(&self, profile: Profile, machine: Machine, setup: Setup) -> Result<SimulatedShot>;
}

/// Everything about a shot that its profile does not decide.
#[derive(Clone, Copy)]
pub struct Brew {
    /// Decides the coffee, the instruments' quirks and the noise.
    pub seed: u64,
    /// Grinder steps from dialled in; positive is coarser.
    pub grind: f32,
    pub scale: bool,
    pub pressure_sensor: bool,
    /// The pressure at the start, unless the seed decides it.
    pub trapped_bar: Option<f32>,
    pub fault: Option<Fault>,
}

impl Brew {
    pub fn new(seed: u64) -> Self {
        Self { seed, grind: 0.0, scale: true, pressure_sensor: true, trapped_bar: None, fault: None }
    }

    /// Runs a profile in either machine's JSON. The same one always gives the same recording.
    pub fn run(self, model: &dyn Model, document: &Value) -> Result<Recording> {
        let CheckedProfile { profile, errors, .. } = model.check(document.to_string())?;
        let profile = profile.with_context(|| {
            let errors: Vec<_> = errors.iter().map(|error| error.message.as_str()).collect();
            format!("the simulator runs only a profile that passes `demitasse profile check`. {}", errors.join(" "))
        })?;
        let (id, name) = (document["id"].as_str().unwrap_or_default(), profile.name.clone());
        let is_named = |word| name.to_lowercase().contains(word);
        let basket = match (is_named("backflush"), document["utility"] == true) {
            (true, _) => Basket::Blind,
            (false, true) => Basket::Empty,
            (false, false) => Basket::Coffee(None),
        };
        let Self { seed, grind, scale, pressure_sensor, trapped_bar, fault } = self;
        let grind = grind + if is_named("turbo") { TURBO_STEPS } else { 0.0 };
        let machine = Machine { scale, pressure_sensor, calibration: model.typical_calibration(profile.firmware)? };
        let simulated = model.simulate(profile, machine, Setup { seed, basket, grind, trapped_bar, fault })?;
        Ok(Recording::new(simulated, id.into(), name))
    }
}

/// A few varied profiles in a GaggiMate's JSON: five for coffee, then two with `utility` set.
pub fn profiles() -> Vec<Value> {
    serde_json::from_str(include_str!("profiles.json")).expect("the built-in profiles are JSON")
}
