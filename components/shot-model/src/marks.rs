//! Where each phase of a logged shot began, and what the firmware knew at the time.

use demitasse_sdk::Named;
use demitasse_sdk::contract::figures::Figure;
use demitasse_sdk::contract::profiles::{Firmware, Profile, Quantity, Stop};

use crate::Ending;
use crate::log::Log;
use crate::phases::{Readings, Sequence, weight_stop_g};

/// A GaggiMate's log has room for this many phases, and loses the rest.
const MOST_LOGGED_PHASES: usize = 12;

/// The first sample of a phase that was sampled.
#[derive(Clone, Copy)]
pub struct Mark {
    /// In the profile's list of phases.
    pub place: usize,
    pub sample: usize,
    /// The reason for its end, where the log has one.
    pub logged: Option<Ending>,
}

/// The weight that the machine's stops went by, faults and all.
pub fn stopping_weight<'a>(log: &Log<'a>, profile: &Profile) -> Option<&'a [f32]> {
    let estimates = profile.firmware == Firmware::Gaggiuino || log.shot.details.flag("weight_stop_armed") == Some(true);
    log.shot.channel("weight_g").or(log.shot.channel("estimated_weight_g").filter(|_| estimates))
}

/// What the firmware knew at each sample of the brew.
pub fn readings(log: &Log, profile: &Profile) -> Vec<Readings> {
    let (weight, counted_ml, mut summed_ml) = (stopping_weight(log, profile), log.shot.channel("water_pumped_ml"), 0.0);
    let reading = |at: usize| {
        summed_ml += log.ml_s(at) * log.interval_s(at);
        Readings {
            time_s: log.time_s[at],
            pressure_bar: log.bar(at),
            flow_ml_s: log.ml_s(at),
            pumped_ml: counted_ml.map_or(summed_ml, |counted| counted[at]),
            weight_g: weight.map(|weight| weight[at]),
            coming_g: 0.0,
        }
    };
    (0..=log.pump_off).map(reading).collect()
}

/// The log's own marks, and where it has none, those that the firmware's rules give. Never empty.
pub fn all(log: &Log, profile: &Profile, readings: &[Readings]) -> Vec<Mark> {
    let mut marks: Vec<Mark> = Vec::new();
    // Whether a Gaggiuino's log counts the phases that are switched off is not known.
    let numbers_agree = profile.phases.iter().zip(0..).all(|(phase, place)| phase.number == place);
    for phase in log.shot.phases.iter().filter(|_| numbers_agree) {
        let (place, sample) = (phase.number as usize, phase.first_sample as usize);
        let follows = marks.last().is_none_or(|last| last.place < place && last.sample < sample);
        if follows && place < profile.phases.len() && sample <= log.pump_off {
            marks.push(Mark { place, sample, logged: logged_ending(&phase.details) });
        }
    }
    if marks.is_empty() || (profile.firmware == Firmware::Gaggimate && marks.len() == MOST_LOGGED_PHASES) {
        let (place, sample) = marks.pop().map_or((0, 0), |last| (last.place, last.sample));
        marks.extend(by_the_rules(log, profile, readings, Mark { place, sample, logged: None }));
    }
    marks
}

/// `current` and the marks after it, from testing the profile's stops on the logged readings.
fn by_the_rules(log: &Log, profile: &Profile, readings: &[Readings], mut current: Mark) -> Vec<Mark> {
    const JUMP: f32 = 0.5;
    let start = if current.sample == 0 { Readings::default() } else { readings[current.sample] };
    let mut sequence = Sequence::from_phase(profile, current.place, start, log.command(current.sample));
    let mut marks = vec![current];
    for sample in current.sample + 1..log.pump_off {
        let (before, after) = (log.command(sample - 1), log.command(sample));
        let jumped = (after.pressure_bar - before.pressure_bar).abs() > JUMP
            || (after.flow_ml_s - before.flow_ml_s).abs() > JUMP;
        // A reading can touch its stop between two samples. The jump in the setpoints then gives it away.
        let touched = sequence.phase().filter(|_| jumped && sample > current.sample + 2).and_then(|phase| {
            nearest_stop(&phase.stops, &readings[current.sample], &readings[sample - 1..=sample], profile, 1.0)
        });
        match touched {
            Some(ending) => sequence.end_phase(ending, &readings[sample]),
            None => sequence.advance(&readings[sample]),
        }
        if sequence.place > current.place && sequence.phase().is_some() {
            current = Mark { place: sequence.place, sample, logged: None };
            marks.push(current);
        }
    }
    marks
}

pub fn logged_ending(details: &[Figure]) -> Option<Ending> {
    Some(match details.text("ended_by")? {
        "duration" => Ending::Duration,
        "pressure" => Ending::Pressure,
        "flow" => Ending::Flow,
        "weight" => Ending::Weight,
        "water_pumped" => Ending::WaterPumped,
        "ratio" => Ending::Ratio,
        "safety_timeout" => Ending::SafetyTimeout,
        "manual" | "hold_released" => Ending::Manual,
        _ => return None,
    })
}

/// The stop that these readings come nearest to meeting, if it is missed by at most `slack` tolerances.
pub fn nearest_stop(
    stops: &[Stop],
    start: &Readings,
    around: &[Readings],
    profile: &Profile,
    slack: f32,
) -> Option<Ending> {
    let closeness = |stop: &Stop| {
        // What sampling and noise can hide. Machines stop short of a weight, to allow for the drips.
        let tolerance = match stop.quantity {
            Quantity::Time | Quantity::Pressure | Quantity::Flow => 0.3,
            Quantity::Pumped => 0.5 + 0.04 * stop.value,
            Quantity::Weight | Quantity::Ratio => {
                (0.2 * weight_stop_g(&[*stop], profile).unwrap_or(0.0)).clamp(0.3, 3.5)
            }
        };
        let past = around.iter().filter_map(|now| now.past(stop, start, profile)).reduce(f32::max)?;
        Some((stop.quantity, (past / tolerance).min(0.0)))
    };
    // Of those that are met, the firmware names the first.
    let nearest = stops.iter().filter_map(closeness).reduce(|best, next| if next.1 > best.1 { next } else { best })?;
    (nearest.1 >= -slack).then(|| nearest.0.into())
}
