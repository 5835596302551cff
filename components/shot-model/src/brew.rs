//! One shot in the model: the firmware reads its sensors, commands the pump, and the group responds.

use demitasse_sdk::contract::profiles::{self, Firmware, Profile};
use fastrand::Rng;

use crate::group::Group;
use crate::numbers::{STEP_S, follow, noise};
use crate::phases::{MOST_COMING_G, Readings, Sequence};
use crate::pump::{Command, Pump};
use crate::{Ending, Machine, Puck};

/// Where the model gives up on a shot that nothing ends.
pub const LONGEST_S: f32 = 600.0;
const RELIEF_BAR: f32 = 12.0;
/// Without a sensor, the relief valve is what sets the pressure.
pub const UNSENSED_BAR: f32 = 9.0;
const FLOW_LAG_S: f32 = 0.32;
const RIPPLE_LAG_S: f32 = 0.2;
/// Scales unit noise so that it has a deviation of 1 after that lag.
const RIPPLE_GAIN: f32 = 3.0;

/// How long a firmware takes over things.
#[derive(Clone, Copy)]
struct Timing {
    /// From a decision to the pump.
    command_steps: usize,
    /// Of the pressure that is logged and that stops are tested on.
    pressure_lag_s: f32,
    /// How far ahead a weight stop looks.
    lead_s: f32,
}

const MOST_COMMAND_STEPS: usize = 8;

impl Timing {
    fn of(firmware: Firmware) -> Self {
        match firmware {
            Firmware::Gaggimate => Self { command_steps: 5, pressure_lag_s: 0.45, lead_s: 0.73 },
            Firmware::Gaggiuino | Firmware::Decent => Self { command_steps: 2, pressure_lag_s: 0.2, lead_s: 0.4 },
        }
    }
}

#[derive(Clone)]
pub struct Brew<'a> {
    pub sequence: Sequence<'a>,
    pub group: Group,
    pub pump: Pump,
    pub machine: Machine,
    /// The latest decision, which has not reached the pump yet.
    pub command: Command,
    /// These three are what the sensors show, or would show if the machine had them.
    pub pressure_bar: f32,
    pub flow_ml_s: f32,
    pub pumped_ml: f32,
    pub longest_s: f32,
    firmware: Firmware,
    timing: Timing,
    on_the_way: [Command; MOST_COMMAND_STEPS],
    steps: usize,
    /// On the boiler's side of the valve, where the sensor is.
    boiler_bar: f32,
    sensed_bar: f32,
    lagging_bar: f32,
    ripple: f32,
    /// None for a run without noise.
    rng: Option<Rng>,
}

impl<'a> Brew<'a> {
    /// The names of [`Self::curves`].
    pub const CURVES: [&'static str; 3] = ["pressure_bar", "pump_flow_ml_s", "weight_g"];

    pub fn new(profile: &'a Profile, machine: Machine, puck: Puck, trapped_bar: f32, noise_seed: Option<u64>) -> Self {
        let relief_bar = if machine.pressure_sensor { RELIEF_BAR } else { UNSENSED_BAR };
        let trapped_bar = trapped_bar.clamp(0.0, RELIEF_BAR);
        Self {
            sequence: Sequence::new(profile),
            group: Group::new(puck, machine.calibration.cushion_ml, relief_bar),
            pump: Pump::new(profile.firmware, machine.calibration),
            machine,
            command: Command::default(),
            pressure_bar: trapped_bar,
            flow_ml_s: 0.0,
            pumped_ml: 0.0,
            longest_s: LONGEST_S,
            firmware: profile.firmware,
            timing: Timing::of(profile.firmware),
            on_the_way: [Command::default(); MOST_COMMAND_STEPS],
            steps: 0,
            boiler_bar: trapped_bar,
            sensed_bar: trapped_bar,
            lagging_bar: trapped_bar,
            ripple: 0.0,
            rng: noise_seed.map(Rng::with_seed),
        }
    }

    /// Moves a fresh shot on to the middle of its pour.
    pub fn skip_to(&mut self, sequence: Sequence<'a>, now: &Readings) {
        let Readings { pressure_bar, flow_ml_s, .. } = *now;
        self.command = sequence.command(now);
        self.on_the_way.fill(self.command);
        self.sequence = sequence;
        let line_bar = self.machine.calibration.line_resistance * flow_ml_s;
        self.group.skip_to(now.weight_g.unwrap_or(0.0), pressure_bar - line_bar);
        self.pump.skip_to(self.command, pressure_bar, flow_ml_s);
        (self.pressure_bar, self.sensed_bar, self.lagging_bar) = (pressure_bar, pressure_bar, pressure_bar);
        (self.flow_ml_s, self.pumped_ml, self.steps) = (flow_ml_s, now.pumped_ml, (now.time_s / STEP_S) as usize);
    }

    pub fn time_s(&self) -> f32 {
        self.steps as f32 * STEP_S
    }

    pub fn curves(&self) -> [f32; 3] {
        [self.pressure_bar, self.flow_ml_s, self.group.cup_g]
    }

    pub fn is_running(&self) -> bool {
        self.sequence.phase().is_some()
    }

    /// When the last phase ended.
    pub fn pump_off_s(&self) -> f32 {
        self.sequence.ended.last().map_or(0.0, |last| last.end_s)
    }

    /// Steps on to a time, which may be after the pump has stopped.
    pub fn run_until(&mut self, time_s: f32) {
        while self.time_s() + STEP_S / 2.0 < time_s {
            self.step();
        }
    }

    pub fn finish(&mut self) {
        while self.is_running() {
            self.step();
        }
    }

    pub fn step(&mut self) {
        if self.steps.is_multiple_of(2) && self.is_running() {
            self.decide();
        }
        self.on_the_way[(self.steps + self.timing.command_steps) % MOST_COMMAND_STEPS] = self.command;
        let arrived = self.on_the_way[self.steps % MOST_COMMAND_STEPS];
        let inflow_ml_s = self.pump.step(arrived, self.sensed_bar, &self.group);
        self.group.step(inflow_ml_s, arrived.valve_open);
        self.boiler_bar = if arrived.valve_open {
            self.group.pressure_bar + self.machine.calibration.line_resistance * inflow_ml_s
        } else {
            (self.boiler_bar + inflow_ml_s * STEP_S).min(RELIEF_BAR)
        };
        self.sense();
        self.steps += 1;
    }

    fn sense(&mut self) {
        if let Some(rng) = &mut self.rng {
            // It is the pump's strokes that shake the reading.
            let size_bar = if self.pump.flow_ml_s > 0.05 { self.machine.calibration.ripple_bar } else { 0.02 };
            follow(&mut self.ripple, RIPPLE_GAIN * size_bar * noise(rng), RIPPLE_LAG_S);
        }
        follow(&mut self.sensed_bar, self.boiler_bar + self.ripple, 0.07);
        follow(&mut self.lagging_bar, self.boiler_bar, self.timing.pressure_lag_s);
        follow(&mut self.flow_ml_s, self.pump.flow_ml_s, FLOW_LAG_S);
        self.pressure_bar = (self.lagging_bar + self.ripple).clamp(0.0, f32::MAX);
        self.pumped_ml += self.flow_ml_s * STEP_S;
    }

    fn decide(&mut self) {
        // A board without the sensor reads 0 for all that is modelled from it.
        let sensed = f32::from(self.machine.pressure_sensor);
        let now = Readings {
            time_s: self.time_s(),
            pressure_bar: sensed * self.pressure_bar,
            flow_ml_s: sensed * self.flow_ml_s,
            pumped_ml: sensed * self.pumped_ml,
            weight_g: (self.machine.scale || self.firmware == Firmware::Gaggiuino).then_some(self.group.cup_g),
            coming_g: (self.group.drip_g_s * self.timing.lead_s).clamp(0.0, MOST_COMING_G),
        };
        self.sequence.advance(&now);
        if now.time_s >= self.longest_s {
            self.sequence.stop(Ending::SafetyTimeout, &now);
        }
        self.command = match self.sequence.phase() {
            Some(phase) if !self.machine.pressure_sensor && !matches!(phase.pump, profiles::Pump::Power(_)) => {
                Command { power: 1.0, valve_open: phase.valve_open, ..Command::default() }
            }
            _ => self.sequence.command(&now),
        };
    }
}
