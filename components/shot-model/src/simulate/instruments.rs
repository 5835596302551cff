//! What a simulated machine logs besides pressure and flow, each with its real faults.

use fastrand::Rng;

use crate::brew::Brew;
use crate::numbers::{STEP_S, between, follow, noise};

pub struct Boiler {
    pub temperature_c: f32,
    /// Degrees lost for each ml/s drawn.
    droop: f32,
    recovery_s: f32,
}

impl Boiler {
    pub fn new(target_c: f32, is_cold: bool, rng: &mut Rng) -> Self {
        let (offset, shortfall) = (between(rng, -0.5, 1.5), between(rng, 12.0, 25.0));
        Self {
            temperature_c: target_c + if is_cold { -shortfall } else { offset },
            droop: between(rng, 0.1, 0.5),
            recovery_s: if is_cold { 60.0 } else { 8.0 },
        }
    }

    pub fn step(&mut self, target_c: f32, flow_ml_s: f32) {
        follow(&mut self.temperature_c, target_c - self.droop * flow_ml_s, self.recovery_s);
    }
}

/// The firmware's guess at the coffee, which starts late and knows nothing of the pump's slip.
#[derive(Default)]
pub struct Estimate {
    pub puck_flow_ml_s: f32,
    pub weight_g: f32,
}

impl Estimate {
    pub fn step(&mut self, brew: &Brew) {
        let logged_ml_s = brew.group.drip_g_s / brew.machine.calibration.delivery;
        follow(&mut self.puck_flow_ml_s, logged_ml_s, 1.2);
        self.weight_g += self.puck_flow_ml_s * STEP_S;
    }
}

/// A Bluetooth scale.
pub struct Scale {
    shake_g: f32,
    /// What it shows until the tare takes effect.
    leftover_g: f32,
    spike_at_s: f32,
    weight_g: f32,
}

impl Scale {
    pub fn new(rng: &mut Rng) -> Self {
        Self {
            shake_g: between(rng, 0.05, 0.18),
            leftover_g: if rng.u8(..6) == 0 { between(rng, 0.5, 230.0) } else { 0.0 },
            spike_at_s: if rng.u8(..30) == 0 { between(rng, 2.0, 25.0) } else { f32::INFINITY },
            weight_g: 0.0,
        }
    }

    /// The weight and its flow. A scale that is gone leaves its last weight behind.
    pub fn read(&mut self, brew: &Brew, rng: &mut Rng) -> (f32, f32) {
        let (group, time_s) = (&brew.group, brew.time_s());
        let [weight_shake, flow_shake] =
            [noise(rng), noise(rng)].map(|unit| unit * self.shake_g * group.drip_g_s.min(1.0));
        if !brew.machine.scale {
            return (self.weight_g, 0.0);
        }
        self.weight_g = (group.cup_g + weight_shake).max(0.0);
        match time_s {
            ..0.7 if self.leftover_g > 0.0 => (self.leftover_g, 0.0),
            ..1.0 if self.leftover_g > 20.0 => (self.weight_g, -20.0),
            _ if (0.0..0.25).contains(&(time_s - self.spike_at_s)) => (1000.0, 20.0),
            _ => (self.weight_g, group.drip_g_s + flow_shake),
        }
    }
}
