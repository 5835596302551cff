//! Runs a profile, phase by phase, and samples the instruments.

use anyhow::{Context, ensure};
use fastrand::Rng;
use serde::Deserialize;

use super::group::Group;
use super::instruments::{Boiler, Pump, Scale};
use super::profile::{Command, Profile, Readings};
use super::{PhaseMark, Recording, STEP_MS, Sample, Setup, noise};

const STOP_CHECK_MS: u32 = 100;
const LONGEST_TAIL_MS: u32 = 3000;
const LONGEST_SHOT_MS: u32 = 3_600_000;
/// How far ahead the firmware projects the weight, to allow for the last drips.
const STOP_DELAY_S: f32 = 0.75;

struct Rig {
    rng: Rng,
    group: Group,
    pump: Pump,
    boiler: Boiler,
    scale: Scale,
    time_ms: u32,
    /// A little over the nominal 250, as on real machines.
    interval_ms: u32,
    samples: Vec<Sample>,
}

impl Rig {
    fn time_s(&self) -> f32 {
        self.time_ms as f32 / 1000.0
    }

    fn readings(&self) -> Readings {
        let projected_g = self.group.cup_g + self.group.drip_g_s * STOP_DELAY_S;
        Readings {
            time_s: self.time_s(),
            pressure_bar: self.pump.sensed_bar,
            flow_ml_s: self.pump.flow_ml_s,
            pumped_ml: self.pump.pumped_ml,
            weight_g: self.scale.is_connected(self.time_s()).then_some(projected_g),
        }
    }

    /// Advances one step and logs a sample if one is due. `state` has what only the caller knows.
    fn step(&mut self, command: Command, valve_open: bool, state: Sample) {
        let time_s = self.time_s();
        let flow_ml_s = self.pump.step(command, self.group.pressure_bar, &mut self.rng);
        self.group.step(time_s, flow_ml_s, valve_open, &mut self.rng);
        self.boiler.step(state.target_temperature_c, flow_ml_s);
        if self.time_ms >= self.samples.len() as u32 * self.interval_ms {
            let (weight_g, scale_flow_g_s) = self.scale.read(time_s, &self.group, &mut self.rng);
            self.samples.push(Sample {
                time_ms: self.time_ms,
                temperature_c: self.boiler.temperature_c + 0.06 * noise(&mut self.rng),
                pressure_bar: self.pump.sensed_bar,
                target_pressure_bar: command.pressure_bar,
                pump_flow_ml_s: self.pump.flow_ml_s,
                target_flow_ml_s: command.flow_ml_s,
                puck_flow_ml_s: if valve_open { self.pump.puck_flow_ml_s() } else { 0.0 },
                scale_flow_g_s,
                weight_g,
                estimated_weight_g: self.pump.estimated_weight_g,
                water_pumped_ml: self.pump.pumped_ml,
                scale_connected: self.scale.is_connected(time_s),
                ..state
            });
        }
        self.time_ms += STEP_MS;
    }

    /// With weight on the scale, logging goes on until it has held for a second.
    fn settle(&mut self, target_temperature_c: f32) {
        let end_ms = self.time_ms + LONGEST_TAIL_MS;
        let is_dripping = |samples: &[Sample]| match samples {
            [.., earlier, _, _, _, last] if last.scale_connected && last.weight_g > 0.0 => {
                !earlier.settling || (last.weight_g - earlier.weight_g).abs() > 0.1
            }
            _ => false,
        };
        while self.time_ms < end_ms && is_dripping(&self.samples) {
            self.step(Command::default(), false, Sample { target_temperature_c, settling: true, ..Sample::default() });
        }
    }
}

/// Pulls one shot. The same profile and set-up always give the same recording.
pub fn pull(profile: &serde_json::Value, setup: &Setup) -> anyhow::Result<Recording> {
    let profile = Profile::deserialize(profile).context("the profile is not in GaggiMate's format")?;
    ensure!(!profile.phases.is_empty(), "the profile has no phases");
    let mut rng = Rng::with_seed(setup.seed);
    let mut rig = Rig {
        group: Group::new(&profile, setup, &mut rng),
        pump: Pump::new(&mut rng),
        boiler: Boiler::new(profile.temperature, setup, &mut rng),
        scale: Scale::new(setup, &mut rng),
        time_ms: 0,
        interval_ms: rng.u32(250..258),
        samples: Vec::new(),
        rng,
    };

    let (mut phases, mut command, mut exit) = (Vec::new(), Command::default(), None);
    for (number, phase) in profile.phases.iter().enumerate() {
        let (start, previous, first_sample) = (rig.readings(), command, rig.samples.len());
        let target_temperature_c = if phase.temperature > 0.0 { phase.temperature } else { profile.temperature };
        let previous_exit = exit.take();
        while exit.is_none() {
            let now = rig.readings();
            command = phase.command(previous, &start, &now);
            let stops_by_weight = phase.stops_by_weight(&now);
            rig.step(command, phase.valve == 1, Sample { target_temperature_c, stops_by_weight, ..Sample::default() });
            if rig.time_ms.is_multiple_of(STOP_CHECK_MS) {
                exit = phase.exit(&profile, &start, &rig.readings());
            }
        }
        ensure!(rig.time_ms <= LONGEST_SHOT_MS, "the profile runs for more than an hour");
        if rig.samples.len() > first_sample {
            phases.push(PhaseMark { first_sample, number, name: phase.name.clone(), previous_exit });
        }
    }
    let channel_gain = rig.group.channel_gain(rig.time_s());
    rig.settle(profile.temperature);
    Ok(Recording {
        samples: rig.samples,
        duration_ms: rig.time_ms,
        channel_gain,
        profile_id: profile.id,
        profile_name: profile.label,
        phases,
        exit,
    })
}
