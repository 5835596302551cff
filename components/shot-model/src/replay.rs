//! Runs a known shot again from its profile, and adjusts the puck until the run matches the log.

use demitasse_sdk::contract::figures::Channel;
use demitasse_sdk::contract::profiles::Profile;

use crate::brew::{Brew, LONGEST_S};
use crate::least_squares::{minimise, softened};
use crate::log::Log;
use crate::puck::Likely;
use crate::{Calibration, Machine, ModelError, PhaseRun, Puck, Rerun, Result, fit, marks};

/// How far the puck may be expected to move from the log's own fit.
const ROOM: [f32; 3] = [0.15, 0.5, 4.0];
/// A stop on a threshold makes the match jump, so the search starts from several headspaces.
const STARTS: [f32; 3] = [0.0, -1.2, 1.2];
const MOST_COMPARED: usize = 80;

pub fn closest(log: &Log, profile: &Profile, calibration: Calibration) -> Result<Rerun> {
    let pump_off_s = log.time_s[log.pump_off];
    if log.time_s[log.time_s.len() - 1] > LONGEST_S {
        return Err(ModelError::CannotTell(format!("The shot lasts over {LONGEST_S} s, too long to replay.")));
    }
    let fit = fit::fit(log, calibration, &Likely::ANY)?;
    let machine = Machine {
        scale: marks::stopping_weight(log, profile).is_some(),
        pressure_sensor: log.pressure_bar.is_some(),
        calibration: calibration.updated(fit.observations),
    };
    let brew = |puck: Puck| {
        let mut brew = Brew::new(profile, machine, puck, log.bar(0), None);
        brew.longest_s = 1.5 * pump_off_s + 10.0;
        brew
    };
    let nearby = Likely::around(fit.puck, ROOM);
    let errors = |unknowns, errors: &mut Vec<f32>| compare(brew(nearby.at(unknowns)), log, errors);
    let solutions = STARTS.map(|headspace| minimise([0.0, 0.0, headspace], 0.25, 5, errors));
    let best = solutions.iter().min_by(|a, b| a.cost.total_cmp(&b.cost));
    let puck = best.map_or(fit.puck, |best| nearby.at(best.unknowns));

    let (mut brew, mut series) = (brew(puck), [const { Vec::new() }; 3]);
    for &time_s in &log.time_s {
        brew.run_until(time_s);
        series.iter_mut().zip(brew.curves()).for_each(|(values, value)| values.push(value));
    }
    brew.finish();
    let channels = Brew::CURVES.into_iter().zip(series).map(|(name, values)| Channel { name: name.into(), values });
    let on_log_clock =
        |run: &PhaseRun| PhaseRun { start_s: run.start_s / log.stretch, end_s: run.end_s / log.stretch, ..*run };
    Ok(Rerun { puck, channels: channels.collect(), phases: brew.sequence.ended.iter().map(on_log_clock).collect() })
}

/// Errors count in units of 0.7 bar, 1 ml/s and 0.5 g. Pump-off is one number against many, so it weighs more.
fn compare(mut brew: Brew, log: &Log, errors: &mut Vec<f32>) {
    for at in (0..log.pump_off).step_by(1 + log.pump_off / MOST_COMPARED) {
        brew.run_until(log.time_s[at]);
        if log.pressure_bar.is_some() {
            errors.push(softened((brew.pressure_bar - log.bar(at)) / 0.7));
            errors.push(softened(brew.flow_ml_s - log.ml_s(at)));
        }
        errors.extend(log.grams(at).map(|grams| softened((brew.group.cup_g - grams) / 0.5)));
    }
    brew.finish();
    errors.push(4.0 * softened(brew.pump_off_s() - log.time_s[log.pump_off]));
}
