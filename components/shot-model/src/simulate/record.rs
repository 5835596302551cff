//! Simulated samples as the shot that a machine with this equipment would log.

use demitasse_sdk::contract::figures::{Channel, Figure};
use demitasse_sdk::contract::profiles::{Firmware, Profile};
use demitasse_sdk::contract::shots::{Phase, Shot};

use crate::pump::Command;
use crate::{Machine, PhaseRun};

pub struct Sample {
    pub time_s: f32,
    /// Its place in the profile's list; none once the pump has stopped.
    pub phase: Option<usize>,
    pub temperature_c: f32,
    pub target_temperature_c: f32,
    pub command: Command,
    pub pressure_bar: f32,
    pub pump_flow_ml_s: f32,
    pub water_pumped_ml: f32,
    pub puck_flow_ml_s: f32,
    pub estimated_weight_g: f32,
    pub weight_g: f32,
    pub scale_flow_g_s: f32,
    pub has_scale: bool,
    pub stops_by_weight: bool,
}

/// `samples` is not empty.
pub fn shot(profile: &Profile, machine: Machine, samples: &[Sample], ended: &[PhaseRun]) -> Shot {
    Shot {
        time_s: samples.iter().map(|sample| sample.time_s).collect(),
        channels: channels(machine, samples),
        phases: phases(profile, samples, ended),
        details: details(profile, machine, samples),
        warnings: Vec::new(),
    }
}

fn channels(machine: Machine, samples: &[Sample]) -> Vec<Channel> {
    let channel = |name: &str, read: fn(&Sample) -> f32| Channel {
        name: name.into(),
        values: samples.iter().map(read).collect(),
    };
    let mut channels = vec![
        channel("temperature_c", |sample| sample.temperature_c),
        channel("target_temperature_c", |sample| sample.target_temperature_c),
        channel("target_pressure_bar", |sample| sample.command.pressure_bar),
        channel("target_flow_ml_s", |sample| sample.command.flow_ml_s),
        channel("stops_by_weight", |sample| sample.stops_by_weight.into()),
    ];
    if machine.pressure_sensor {
        channels.extend([
            channel("pressure_bar", |sample| sample.pressure_bar),
            channel("pump_flow_ml_s", |sample| sample.pump_flow_ml_s),
            channel("water_pumped_ml", |sample| sample.water_pumped_ml),
            channel("puck_flow_ml_s", |sample| sample.puck_flow_ml_s),
            channel("estimated_weight_g", |sample| sample.estimated_weight_g),
        ]);
    }
    if machine.scale {
        channels.push(channel("weight_g", |sample| sample.weight_g));
        channels.push(channel("scale_flow_g_s", |sample| sample.scale_flow_g_s));
    }
    channels
}

/// A phase that ends between two samples leaves no mark.
fn phases(profile: &Profile, samples: &[Sample], ended: &[PhaseRun]) -> Vec<Phase> {
    let mark = |(place, phase): (usize, &PhaseRun)| {
        let first_sample = samples.iter().position(|sample| sample.phase == Some(place))? as u32;
        Some(Phase {
            name: profile.phases[place].name.clone(),
            number: phase.number,
            first_sample,
            details: Vec::new(),
        })
    };
    ended.iter().enumerate().filter_map(mark).collect()
}

fn details(profile: &Profile, machine: Machine, samples: &[Sample]) -> Vec<Figure> {
    let last = &samples[samples.len() - 1];
    let first_time = |is_so: fn(&&Sample) -> bool| samples.iter().find(is_so).map(|sample| sample.time_s);
    let numbers = [
        ("duration_s", Some(last.time_s)),
        ("pump_off_s", first_time(|sample| sample.phase.is_none())),
        ("final_weight_g", last.has_scale.then_some(last.weight_g)),
        ("scale_lost_s", first_time(|sample| !sample.has_scale).filter(|_| machine.scale)),
    ];
    let mut details = vec![Figure::new("simulated", true), Figure::new("profile_name", profile.name.as_str())];
    details.extend(numbers.into_iter().filter_map(|(name, number)| Some(Figure::new(name, f64::from(number?)))));
    let last_brewing =
        samples.iter().rfind(|sample| sample.phase.is_some()).filter(|_| profile.firmware == Firmware::Gaggimate);
    details.extend(last_brewing.map(|sample| Figure::new("weight_stop_armed", sample.stops_by_weight)));
    details
}
