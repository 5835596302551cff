//! An espresso machine and its puck. `docs/shot-model.md` has the equations and their measured errors.
//!
//! A [`brew::Brew`] is a firmware's [`phases`] driving a [`pump`] into a [`group`]. Everything that runs
//! a profile steps one. A [`fit`] runs none: it works from the pressure that a [`log`] measured.

mod brew;
mod calibration;
mod dry_run;
mod endings;
mod explain;
mod fit;
mod grind;
mod group;
mod input;
mod least_squares;
mod log;
mod marks;
mod numbers;
mod phases;
mod puck;
mod pump;
mod replay;
mod run;
mod simulate;
mod time_left;
mod warnings;
mod words;

use demitasse_sdk::contract::profiles::{Firmware, Profile};
use demitasse_sdk::contract::shots::Shot;

pub use demitasse::coffee::pucks::{Basis, Calibration, Fit, Machine, Observations, Puck};
pub use demitasse::coffee::shot_runs::{
    Band, Basket, Concern, Ending, Fault, ModelError, Outlook, PhaseOutlook, PhaseRun, Range, Rerun, Setup,
    SimulatedShot, Warning,
};
pub use exports::demitasse::coffee::shot_model::Guest;
use input::Checked;
use log::Log;

wit_bindgen::generate!({
    path: "../../wit",
    inline: "package demitasse:built-in; world model { export demitasse:coffee/shot-model@0.1.0; }",
    with: {
        "demitasse:coffee/figures@0.1.0": demitasse_sdk::contract::figures,
        "demitasse:coffee/profiles@0.1.0": demitasse_sdk::contract::profiles,
        "demitasse:coffee/shots@0.1.0": demitasse_sdk::contract::shots,
    },
    additional_derives: [PartialEq],
    generate_all,
});

type Result<T> = std::result::Result<T, ModelError>;

pub fn fit_calibrated(shot: Shot, calibration: Calibration) -> Result<Fit> {
    fit::fit(&Log::new(&shot.checked()?), calibration.checked()?, &puck::Likely::ANY)
}

pub struct ShotModel;

impl Guest for ShotModel {
    fn calibrate(firmware: Firmware, history: Vec<Observations>) -> Calibration {
        calibration::from_history(firmware, &history)
    }

    fn fit_shot(shot: Shot, earlier: Vec<Observations>) -> Result<Fit> {
        let calibration = calibration::from_history(shot.firmware(), &earlier);
        fit_calibrated(shot, calibration)
    }

    fn explain(shot: Shot, profile: Profile) -> Result<Shot> {
        Ok(explain::with_profile(shot.checked()?, &profile.checked()?))
    }

    fn endings(shot: Shot, profile: Profile) -> Result<Vec<PhaseRun>> {
        Ok(endings::of(&Log::new(&shot.checked()?), &profile.checked()?))
    }

    fn replay(shot: Shot, profile: Profile, calibration: Calibration) -> Result<Rerun> {
        replay::closest(&Log::new(&shot.checked()?), &profile.checked()?, calibration.checked()?)
    }

    fn dry_run(profile: Profile, machine: Machine, recent: Vec<Puck>) -> Result<Outlook> {
        Ok(dry_run::outlook(&profile.checked()?, machine.checked()?, &recent.checked()?))
    }

    fn time_left(so_far: Shot, profile: Profile, calibration: Calibration, recent: Vec<Puck>) -> Result<f32> {
        let likely = puck::Likely::after(&recent.checked()?);
        time_left::seconds(&Log::new(&so_far.checked()?), &profile.checked()?, calibration.checked()?, &likely)
    }

    fn simulate(profile: Profile, machine: Machine, setup: Setup) -> Result<SimulatedShot> {
        simulate::shot(&profile.checked()?, machine.checked()?, setup.checked()?)
    }
}

demitasse_sdk::component!();
#[cfg(target_arch = "wasm32")]
export!(ShotModel);
