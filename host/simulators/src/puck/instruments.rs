//! The machine around the puck: its pump controller, boiler and scale, each with its real faults.

use fastrand::Rng;

use super::group::Group;
use super::profile::Command;
use super::{Fault, STEP_S, Setup, between, follow, noise};

/// The firmware's guess at the air cushion, in ml per bar at 1 bar.
const ASSUMED_CUSHION_ML: f32 = 3.0;

/// The pump, its pressure sensor, and the flows that the firmware models from the two.
#[derive(Default)]
pub struct Pump {
    ripple_bar: f32,
    /// Water really moved for each ml in the firmware's model.
    calibration: f32,
    /// Real pumps deliver this much less under flow control, so pressure sags when a flow limit takes over.
    sag: f32,
    response_s: f32,
    ripple: f32,
    filtered_bar: f32,
    load_ml_s: f32,
    slow_load_ml_s: f32,
    puck_found: bool,
    pub sensed_bar: f32,
    pub flow_ml_s: f32,
    pub pumped_ml: f32,
    pub estimated_weight_g: f32,
}

impl Pump {
    pub fn new(rng: &mut Rng) -> Self {
        Self {
            ripple_bar: between(rng, 0.05, 0.25),
            calibration: between(rng, 0.88, 1.02),
            sag: between(rng, 0.02, 0.1),
            response_s: between(rng, 0.7, 1.2),
            ..Self::default()
        }
    }

    /// Returns the water that really flows, in ml/s.
    pub fn step(&mut self, command: Command, pressure_bar: f32, rng: &mut Rng) -> f32 {
        follow(&mut self.ripple, 3.0 * noise(rng), 0.1);
        let ripple_bar = if self.flow_ml_s > 0.1 { self.ripple_bar } else { 0.03 };
        self.sensed_bar = (pressure_bar + self.ripple * ripple_bar).max(0.0);
        let before_bar = self.filtered_bar;
        follow(&mut self.filtered_bar, self.sensed_bar, 0.2);
        let cushion = ASSUMED_CUSHION_ML / self.filtered_bar.max(1.5);
        let load_ml_s = self.flow_ml_s - cushion * (self.filtered_bar - before_bar) / STEP_S;
        // The controller must not take the fill for flow through the puck, or it would overshoot.
        follow(&mut self.load_ml_s, load_ml_s.min(self.filtered_bar.powi(2) / 3.0), self.response_s);
        follow(&mut self.slow_load_ml_s, load_ml_s, 1.2);
        self.puck_found |= self.filtered_bar > 1.2 && self.pumped_ml > 15.0;

        let mut wanted_ml_s = command.power * 10.8 * (1.0 - self.filtered_bar / 18.0);
        if command.pressure_bar > 0.0 {
            let correction = cushion * (command.pressure_bar - self.filtered_bar) / 0.9;
            wanted_ml_s = wanted_ml_s.min(self.load_ml_s + correction);
        }
        let flow_bound = command.flow_ml_s > 0.0 && command.flow_ml_s < wanted_ml_s;
        follow(&mut self.flow_ml_s, if flow_bound { command.flow_ml_s } else { wanted_ml_s.max(0.0) }, 0.15);
        self.pumped_ml += self.flow_ml_s * STEP_S;
        self.estimated_weight_g += self.puck_flow_ml_s() * STEP_S;
        self.flow_ml_s * (self.calibration - if flow_bound { self.sag } else { 0.0 })
    }

    /// Late to start, and then slow to forget the fill.
    pub fn puck_flow_ml_s(&self) -> f32 {
        if self.puck_found { self.slow_load_ml_s.max(0.0) } else { 0.0 }
    }
}

pub struct Boiler {
    pub temperature_c: f32,
    /// Degrees lost for each ml/s drawn.
    droop: f32,
    recovery_s: f32,
}

impl Boiler {
    pub fn new(target_c: f32, setup: &Setup, rng: &mut Rng) -> Self {
        let (offset, shortfall) = (between(rng, -0.5, 1.5), between(rng, 12.0, 25.0));
        let cold = setup.fault == Some(Fault::ColdBoiler);
        Self {
            temperature_c: target_c + if cold { -shortfall } else { offset },
            droop: between(rng, 0.1, 0.5),
            recovery_s: if cold { 60.0 } else { 8.0 },
        }
    }

    pub fn step(&mut self, target_c: f32, flow_ml_s: f32) {
        follow(&mut self.temperature_c, target_c - self.droop * flow_ml_s, self.recovery_s);
    }
}

/// A Bluetooth scale.
pub struct Scale {
    lost_at_s: f32,
    shake_g: f32,
    /// What it shows until the tare takes effect.
    leftover_g: f32,
    spike_at_s: f32,
    weight_g: f32,
}

impl Scale {
    pub fn new(setup: &Setup, rng: &mut Rng) -> Self {
        let lost_at_s = match setup.fault {
            _ if !setup.scale => 0.0,
            Some(Fault::ScaleDropout { at_s }) => at_s,
            _ => f32::INFINITY,
        };
        Self {
            lost_at_s,
            shake_g: between(rng, 0.05, 0.18),
            leftover_g: if rng.u8(..6) == 0 { between(rng, 0.5, 230.0) } else { 0.0 },
            spike_at_s: if rng.u8(..30) == 0 { between(rng, 2.0, 25.0) } else { f32::INFINITY },
            weight_g: 0.0,
        }
    }

    pub fn is_connected(&self, time_s: f32) -> bool {
        time_s < self.lost_at_s
    }

    /// The weight and its flow. A scale that is gone leaves its last weight behind.
    pub fn read(&mut self, time_s: f32, group: &Group, rng: &mut Rng) -> (f32, f32) {
        if !self.is_connected(time_s) {
            return (self.weight_g, 0.0);
        }
        let shake = self.shake_g * group.drip_g_s.min(1.0);
        self.weight_g = (group.cup_g + shake * noise(rng)).max(0.0);
        match time_s {
            ..0.7 if self.leftover_g > 0.0 => (self.leftover_g, 0.0),
            ..1.0 if self.leftover_g > 20.0 => (self.weight_g, -20.0),
            _ if (0.0..0.25).contains(&(time_s - self.spike_at_s)) => (1000.0, 20.0),
            _ => (self.weight_g, group.drip_g_s + shake * noise(rng)),
        }
    }
}
