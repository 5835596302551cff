//! The physics: a pump fills the headspace, squeezes the air in it, and drives water through a puck
//! that first swells and then erodes.

use fastrand::Rng;

use super::profile::Profile;
use super::{Fault, STEP_S, Setup, between, follow, noise};

const FLOW_PER_GRIND_STEP: f32 = 1.08;
/// What the wet puck keeps before the first drip falls.
const RETAINED_ML: f32 = 1.5;
const RELIEF_VALVE_BAR: f32 = 12.0;

/// What is locked into the group.
#[derive(Clone, Copy, PartialEq)]
enum Basket {
    Coffee,
    Blind,
    None,
}

struct Channel {
    at_s: f32,
    opening_s: f32,
    gain: f32,
}

pub struct Group {
    basket: Basket,
    headspace_ml: f32,
    /// The air cushion: it takes this many ml, divided by the pressure, to add a bar.
    cushion_ml: f32,
    /// Flow through the fresh puck at 9 bar.
    fresh_flow_ml_s: f32,
    /// Below 1, since pressure packs the puck.
    pressure_exponent: f32,
    /// How many times more a spent puck lets through.
    erosion: f32,
    channel: Option<Channel>,
    drift: f32,
    filled_ml: f32,
    soaked_s: f32,
    passed_ml: f32,
    pub pressure_bar: f32,
    pub drip_g_s: f32,
    pub cup_g: f32,
}

impl Group {
    pub fn new(profile: &Profile, setup: &Setup, rng: &mut Rng) -> Self {
        let label = profile.label.to_lowercase();
        let basket = match (profile.utility, label.contains("backflush")) {
            (_, true) => Basket::Blind,
            (true, false) => Basket::None,
            (false, false) => Basket::Coffee,
        };
        // Drawn for every shot, so that a fault changes nothing else about a seed's shot.
        let (opening_s, gain) = (between(rng, 0.1, 1.5), between(rng, 0.4, 1.5));
        let (openness, channel) = match setup.fault {
            Some(Fault::Channel { at_s }) => (1.0, Some(Channel { at_s, opening_s, gain })),
            Some(Fault::Choked) => (0.08, None),
            Some(Fault::Gusher) => (6.0, None),
            _ => (1.0, None),
        };
        let erosion = between(rng, 1.4, 3.2);
        // Dialled in, any coffee averages about the same flow; for a turbo shot, twice that.
        let dialled_in_ml_s = between(rng, 1.65, 1.85) * if label.contains("turbo") { 2.0 } else { 1.0 };
        let fresh_flow_ml_s = dialled_in_ml_s / erosion.powf(0.65);
        Self {
            basket,
            headspace_ml: if basket == Basket::Coffee { between(rng, 20.0, 28.0) } else { 10.0 },
            cushion_ml: between(rng, 2.2, 4.0),
            fresh_flow_ml_s: fresh_flow_ml_s * openness * FLOW_PER_GRIND_STEP.powf(setup.grind),
            pressure_exponent: between(rng, 0.6, 0.95),
            erosion,
            channel,
            drift: 0.0,
            filled_ml: 0.0,
            soaked_s: 0.0,
            passed_ml: 0.0,
            pressure_bar: setup.trapped_bar.unwrap_or(if rng.u8(..5) == 0 { between(rng, 1.0, 2.0) } else { 0.0 }),
            drip_g_s: 0.0,
            cup_g: 0.0,
        }
    }

    /// The size of the channel, if it has opened by now.
    pub fn channel_gain(&self, time_s: f32) -> Option<f32> {
        self.channel.as_ref().filter(|channel| channel.at_s < time_s).map(|channel| channel.gain)
    }

    pub fn step(&mut self, time_s: f32, pump_ml_s: f32, valve_open: bool, rng: &mut Rng) {
        let mut through_ml_s = 0.0;
        if !valve_open {
            // The group drains, while the sensor, on the boiler's side, keeps most of its pressure.
            self.filled_ml = (self.filled_ml - 5.0 * STEP_S).max(0.0);
            self.compress(pump_ml_s - 0.01 * self.pressure_bar);
        } else if self.basket == Basket::None || self.filled_ml < self.headspace_ml {
            self.filled_ml += pump_ml_s * STEP_S;
            follow(&mut self.pressure_bar, 0.15 + 0.06 * pump_ml_s, 0.3);
            through_ml_s = if self.basket == Basket::None { pump_ml_s } else { 0.0 };
        } else {
            let mut absorbed_ml_s = 0.0;
            if self.basket == Basket::Coffee {
                self.soaked_s += STEP_S;
                absorbed_ml_s = pump_ml_s * 0.8 * (-self.soaked_s / 1.5).exp();
                follow(&mut self.drift, 0.4 * noise(rng), 3.0);
                through_ml_s = self.puck_flow(time_s);
            }
            self.compress(pump_ml_s - absorbed_ml_s - through_ml_s);
        }
        self.passed_ml += through_ml_s * STEP_S;
        follow(&mut self.drip_g_s, if self.passed_ml > RETAINED_ML { through_ml_s } else { 0.0 }, 0.7);
        self.cup_g += self.drip_g_s * STEP_S;
    }

    fn compress(&mut self, surplus_ml_s: f32) {
        let rise_bar = surplus_ml_s * STEP_S * self.pressure_bar.max(1.5) / self.cushion_ml;
        self.pressure_bar = (self.pressure_bar + rise_bar).clamp(0.0, RELIEF_VALVE_BAR);
    }

    fn puck_flow(&self, time_s: f32) -> f32 {
        let unswollen = 1.0 + 0.8 * (-self.soaked_s / 1.2).exp();
        let eroded = self.erosion - (self.erosion - 1.0) * (-self.passed_ml / 16.0).exp();
        let channeled = self
            .channel
            .as_ref()
            .map_or(1.0, |channel| 1.0 + channel.gain * ((time_s - channel.at_s) / channel.opening_s).clamp(0.0, 1.0));
        let driven = (self.pressure_bar / 9.0).powf(self.pressure_exponent);
        self.fresh_flow_ml_s * driven * unswollen * eroded * channeled * (1.0 + self.drift)
    }
}
