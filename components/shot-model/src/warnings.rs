//! What a dry run shows going against the profile's intent.

use demitasse_sdk::contract::profiles::{Firmware, Level, Phase, Profile, Pump};

use crate::numbers::median;
use crate::phases::weight_stop_g;
use crate::run::Run;
use crate::{Concern, Ending, Machine, Range, Warning, words};

/// A concern is raised when it arises in this share of the runs.
const LIKELY: f32 = 0.5;
/// Anything briefer is the pump on its way to a new setpoint.
const LASTING_S: f32 = 2.0;

pub fn list(profile: &Profile, machine: Machine, runs: &[Run], yield_g: Range) -> Vec<Warning> {
    let mut warnings = Vec::new();
    let has_weight = machine.scale || profile.firmware == Firmware::Gaggiuino;
    let goal = weight_goal(profile).filter(|_| has_weight);
    for (place, phase) in profile.phases.iter().enumerate() {
        let mut raise = |concern, arises: &dyn Fn(&Run) -> bool, what: &str| {
            let share = runs.iter().filter(|run| arises(run)).count() as f32 / runs.len() as f32;
            if share >= LIKELY {
                let message = format!("{}: {what}", words::title(phase));
                warnings.push(Warning { concern, phase: phase.number, share, message });
            }
        };
        let ran = |run: &Run| run.phases.get(place).copied();
        if is_bloom(phase) && profile.phases[..place].iter().any(|earlier| !rests(earlier)) {
            let what = "its stop is met almost at once, so the puck does not bloom. Move that stop, or remove it.";
            raise(Concern::SkippedBloom, &|run| ran(run).is_some_and(|phase| phase.is_skipped()), what);
        }
        let strains = runs.iter().map(|run| run.strains[place]).filter(|strain| strain.falling_short_s > 0.0);
        let most_ml_s = median(strains.map(|strain| strain.short_ml / strain.falling_short_s)).unwrap_or(0.0);
        let what = format!(
            "at full power the pump gives about {most_ml_s:.1} ml/s, too little for this setpoint. Ask for less."
        );
        raise(Concern::PumpTooWeak, &|run| run.strains[place].falling_short_s >= LASTING_S, &what);
        let what = "the pressure climbs until the relief valve opens. Set a pressure limit, or grind coarser.";
        raise(Concern::ReliefValveOpens, &|run| run.strains[place].relieving_s >= LASTING_S, what);
        let what = "none of its stops is met, so it runs for minutes. Give it a time limit.";
        raise(Concern::NeverEnds, &|run| ran(run).is_some_and(|phase| phase.ending == Ending::SafetyTimeout), what);
        let what = "it is steered by hand, so this run assumes that nothing is changed.";
        raise(Concern::SteeredByHand, &|run| phase.pump == Pump::Manual && ran(run).is_some(), what);
        if let Some((_, goal_g)) = goal.filter(|(last, _)| *last == place) {
            let cup = words::range(yield_g, "g");
            let what = format!("the shot ends at {cup}, short of its {goal_g:.0} g. Allow more time or more flow.");
            raise(Concern::WeightNotReached, &|run| run.yield_g < 0.93 * goal_g, &what);
        }
    }
    warnings
}

/// The place of the last phase that pumps.
pub fn pour(profile: &Profile) -> Option<usize> {
    profile.phases.iter().rposition(|phase| !rests(phase))
}

/// The weight that the shot is meant to end at, and the place of the last phase that works toward it.
fn weight_goal(profile: &Profile) -> Option<(usize, f32)> {
    let last = pour(profile)?;
    let stops = [&profile.stops, &profile.phases[last].stops];
    Some((last, stops.into_iter().filter_map(|stops| weight_stop_g(stops, profile)).reduce(f32::min)?))
}

fn rests(phase: &Phase) -> bool {
    match phase.pump {
        Pump::Power(percent) => percent <= 0.0,
        Pump::Pressure(control) | Pump::Flow(control) => matches!(control.setpoint, Level::Fixed(..=0.5)),
        Pump::Manual => false,
    }
}

fn is_bloom(phase: &Phase) -> bool {
    let name = phase.name.to_lowercase();
    phase.valve_open && (rests(phase) || name.contains("bloom") || name.contains("soak"))
}
