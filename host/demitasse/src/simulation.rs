//! The components that work out the simulators' shots.

use anyhow::{Context, Result};
use demitasse_contract::profile_reports::CheckedProfile;
use demitasse_contract::profiles::{Firmware, Profile};
use demitasse_contract::pucks::{Calibration, Machine};
use demitasse_contract::shot_runs::{Setup, SimulatedShot};
use demitasse_sandbox::Call;
use demitasse_sandbox::pure::model::{CALIBRATE, SIMULATE};
use demitasse_sandbox::pure::profiles::CHECK;
use demitasse_simulators::brew::Model;

pub struct SandboxedModel(pub Call);

impl Model for SandboxedModel {
    fn check(&self, document: String) -> Result<CheckedProfile> {
        self.0.run(&CHECK, (document.into_bytes(), Vec::new()))??.pop().context("there is no profile")
    }

    fn typical_calibration(&self, firmware: Firmware) -> Result<Calibration> {
        Ok(self.0.run(&CALIBRATE, (firmware, Vec::new()))?)
    }

    fn simulate(&self, profile: Profile, machine: Machine, setup: Setup) -> Result<SimulatedShot> {
        Ok(self.0.run(&SIMULATE, (profile, machine, setup))??)
    }
}
