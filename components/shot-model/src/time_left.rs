//! Runs the rest of a profile from where a running shot stands.

use demitasse_sdk::contract::profiles::{Level, Profile, Pump};

use crate::brew::{Brew, UNSENSED_BAR};
use crate::log::Log;
use crate::phases::{Readings, Sequence};
use crate::puck::Likely;
use crate::{Calibration, Ending, Machine, ModelError, Puck, Result, fit, marks};

/// Before this much is in the cup, the puck has not shown how it runs.
const TELLING_G: f32 = 10.0;
/// The start of a shot says little about its rest, so its fit moves the usual values only this share of the way.
const TRUST: f32 = 0.3;
const LATEST_S: f32 = 2.0;

pub fn seconds(log: &Log, profile: &Profile, usual: Calibration, likely: &Likely) -> Result<f32> {
    let Some(cup_g) = log.grams(log.pump_off).filter(|&grams| grams >= TELLING_G) else {
        return Err(ModelError::CannotTell(format!("The time left needs a scale with {TELLING_G} g in the cup.")));
    };
    let fit = fit::fit(log, usual, likely)?;
    let blend = |usual: f32, fitted: f32| usual + TRUST * (fitted - usual);
    let puck = Puck { erosion: blend(likely.at([0.0; 3]).erosion, fit.puck.erosion), ..fit.puck };
    let own = usual.updated(fit.observations);
    let calibration = Calibration { delivery: blend(usual.delivery, own.delivery), ..own };
    let machine = Machine { scale: true, pressure_sensor: log.pressure_bar.is_some(), calibration };

    let (sequence, mut now) = where_it_stands(log, profile);
    now.weight_g = Some(cup_g);
    if !machine.pressure_sensor {
        now.pressure_bar = UNSENSED_BAR;
    }
    let mut brew = Brew::new(profile, machine, as_it_runs_now(puck, log, usual, cup_g), 0.0, None);
    brew.skip_to(sequence, &now);
    brew.finish();
    if brew.sequence.ended.last().is_some_and(|last| last.ending == Ending::SafetyTimeout) {
        return Err(ModelError::CannotTell("No stop of the profile is likely to end this shot.".into()));
    }
    Ok((brew.pump_off_s() - now.time_s).max(0.0))
}

/// Scales a puck so that it passes what the cup has just gained.
fn as_it_runs_now(mut puck: Puck, log: &Log, calibration: Calibration, cup_g: f32) -> Puck {
    let first = log.time_s.partition_point(|&seconds| seconds < log.time_s[log.pump_off] - LATEST_S);
    let gained_g = cup_g - log.grams(first).unwrap_or(0.0);
    let bar_s: f32 = (first + 1..=log.pump_off).map(|at| log.puck_bar(at, calibration) * log.interval_s(at)).sum();
    if gained_g > 1.0 && bar_s > 1.0 {
        puck.seconds *= puck.open_conductance() * puck.openness(cup_g - gained_g / 2.0) * bar_s / gained_g;
    }
    puck.bounded()
}

fn where_it_stands<'a>(log: &Log, profile: &'a Profile) -> (Sequence<'a>, Readings) {
    let readings = marks::readings(log, profile);
    let marks = marks::all(log, profile, &readings);
    let mark = marks[marks.len() - 1];
    let (mut start, mut previous) = (readings[mark.sample], log.command(mark.sample.saturating_sub(1)));
    // What a phase holds was read between two samples, but the logged target shows it.
    let target = log.command(log.pump_off);
    match profile.phases[mark.place].pump {
        Pump::Flow(control) if control.setpoint == Level::Hold && target.flow_ml_s > 0.0 => {
            (start.flow_ml_s, previous.flow_ml_s) = (target.flow_ml_s, target.flow_ml_s);
        }
        Pump::Pressure(control) if control.setpoint == Level::Hold && target.pressure_bar > 0.0 => {
            (start.pressure_bar, previous.pressure_bar) = (target.pressure_bar, target.pressure_bar);
        }
        _ => {}
    }
    (Sequence::from_phase(profile, mark.place, start, previous), readings[log.pump_off])
}
