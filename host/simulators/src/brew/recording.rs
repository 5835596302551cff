//! A simulated shot, sample by sample.

use demitasse_contract::shot_runs::{Ending, SimulatedShot};
use demitasse_contract::shots::{Phase, Shot};
use demitasse_contract::to_object;

/// One reading of the machine's instruments. Those that it lacks read 0.
#[derive(Clone, Copy, Default)]
pub struct Sample {
    pub time_ms: u32,
    pub temperature_c: f32,
    pub target_temperature_c: f32,
    pub pressure_bar: f32,
    pub target_pressure_bar: f32,
    pub pump_flow_ml_s: f32,
    pub target_flow_ml_s: f32,
    pub puck_flow_ml_s: f32,
    pub scale_flow_g_s: f32,
    pub weight_g: f32,
    pub estimated_weight_g: f32,
    pub water_pumped_ml: f32,
    pub scale_connected: bool,
    pub stops_by_weight: bool,
    /// The pump has stopped, and logging waits for the last drips.
    pub settling: bool,
}

/// A finished shot.
pub struct Recording {
    pub samples: Vec<Sample>,
    pub duration_ms: u32,
    /// The share by which an injected channel raised the puck's flow.
    pub channel_gain: Option<f32>,
    pub(super) profile_id: String,
    pub(super) profile_name: String,
    /// Each phase that was sampled, with the ending of the one before it.
    pub(super) phases: Vec<(Phase, Option<Ending>)>,
    pub(super) ending: Option<Ending>,
}

impl Recording {
    pub(super) fn new(simulated: SimulatedShot, profile_id: String, profile_name: String) -> Self {
        let SimulatedShot { shot, phases: runs, channel_gain } = simulated;
        let pump_off_s = runs.last().map_or(0.0, |last| last.end_s);
        let ending_before = |phase: &Phase| runs.iter().rfind(|run| run.number < phase.number).map(|run| run.ending);
        Self {
            samples: samples(&shot, pump_off_s),
            duration_ms: milliseconds(shot.time_s.last().map_or(0.0, |last_s| last_s.max(pump_off_s))),
            channel_gain,
            profile_id,
            profile_name,
            phases: shot.phases.iter().map(|phase| (phase.clone(), ending_before(phase))).collect(),
            ending: runs.last().map(|last| last.ending),
        }
    }
}

fn samples(shot: &Shot, pump_off_s: f32) -> Vec<Sample> {
    let channel = |name: &str| shot.channels.iter().find(|channel| channel.name == name);
    let has_scale = channel("weight_g").is_some();
    let scale_lost_s = to_object(&shot.details).get("scale_lost_s").and_then(|time| time.as_f64());
    let sample = |(index, &time_s): (usize, &f32)| {
        let read = |name| channel(name).map_or(0.0, |channel| channel.values[index]);
        Sample {
            time_ms: milliseconds(time_s),
            temperature_c: read("temperature_c"),
            target_temperature_c: read("target_temperature_c"),
            pressure_bar: read("pressure_bar"),
            target_pressure_bar: read("target_pressure_bar"),
            pump_flow_ml_s: read("pump_flow_ml_s"),
            target_flow_ml_s: read("target_flow_ml_s"),
            puck_flow_ml_s: read("puck_flow_ml_s"),
            scale_flow_g_s: read("scale_flow_g_s"),
            weight_g: read("weight_g"),
            estimated_weight_g: read("estimated_weight_g"),
            water_pumped_ml: read("water_pumped_ml"),
            scale_connected: has_scale && scale_lost_s.is_none_or(|lost_s| f64::from(time_s) < lost_s),
            stops_by_weight: read("stops_by_weight") > 0.0,
            settling: time_s >= pump_off_s,
        }
    };
    shot.time_s.iter().enumerate().map(sample).collect()
}

fn milliseconds(seconds: f32) -> u32 {
    (seconds * 1000.0).round() as u32
}
