//! A vibratory pump, and the controllers that set its power.

use demitasse_sdk::contract::profiles::Firmware;

use crate::Calibration;
use crate::group::Group;
use crate::numbers::{STEP_S, follow};

/// What the pump is asked for. A pressure or a flow of 0 sets no bound.
#[derive(Clone, Copy, Default)]
pub struct Command {
    pub pressure_bar: f32,
    pub flow_ml_s: f32,
    /// The most power that it may use, from 0 to 1.
    pub power: f32,
    pub valve_open: bool,
}

/// What a firmware takes a standard pump to move at full power.
pub fn standard_ml_s(bar: f32) -> f32 {
    (10.79 - 0.585 * bar).clamp(1.0, 10.79)
}

#[derive(Clone)]
pub struct Pump {
    firmware: Firmware,
    calibration: Calibration,
    smoothed_target_bar: f32,
    /// The pressure's shortfall, summed over time.
    shortfall_bar_s: f32,
    /// As the firmware models it.
    pub flow_ml_s: f32,
    pub is_flat_out: bool,
}

/// Power for each bar·s of a GaggiMate's summed shortfall.
const INTEGRAL_GAIN: f32 = 0.25;

/// A GaggiMate raises its gains with the pressure, since the pump weakens.
fn gain_factor(bar: f32) -> f32 {
    15.0 / (15.0 - bar).clamp(1.0, 15.0)
}

impl Pump {
    pub fn new(firmware: Firmware, calibration: Calibration) -> Self {
        Self {
            firmware,
            calibration,
            smoothed_target_bar: 0.0,
            shortfall_bar_s: 0.0,
            flow_ml_s: 0.0,
            is_flat_out: false,
        }
    }

    /// Puts the controller where it would be after running steadily like this.
    pub fn skip_to(&mut self, command: Command, bar: f32, flow_ml_s: f32) {
        self.smoothed_target_bar = command.pressure_bar;
        self.shortfall_bar_s = flow_ml_s / self.full_ml_s(bar) / (INTEGRAL_GAIN * gain_factor(bar));
    }

    fn full_ml_s(&self, bar: f32) -> f32 {
        self.calibration.strength * standard_ml_s(bar)
    }

    /// Returns the water that really flows, in ml/s.
    #[inline]
    pub fn step(&mut self, command: Command, sensed_bar: f32, group: &Group) -> f32 {
        let (full_ml_s, delivery) = (self.full_ml_s(sensed_bar), self.calibration.delivery);
        follow(&mut self.smoothed_target_bar, command.pressure_bar, 0.38);
        let mut flow_ml_s = command.power * full_ml_s;
        if command.pressure_bar > 0.0 {
            let wanted_ml_s = match self.firmware {
                Firmware::Gaggimate => self.gaggimate_ml_s(command.pressure_bar, sensed_bar, full_ml_s),
                // These firmwares are closed, and their logs show the pressure following closely.
                Firmware::Gaggiuino | Firmware::Decent => {
                    let closing_ml_s = (command.pressure_bar - sensed_bar) * group.compliance() / 0.3;
                    (group.load_ml_s + closing_ml_s) / delivery
                }
            };
            flow_ml_s = wanted_ml_s.clamp(0.0, flow_ml_s);
        }
        if command.flow_ml_s > 0.0 && command.flow_ml_s < flow_ml_s {
            (flow_ml_s, self.shortfall_bar_s) = (command.flow_ml_s, 0.0);
        }
        (self.flow_ml_s, self.is_flat_out) = (flow_ml_s, flow_ml_s >= full_ml_s);
        flow_ml_s * delivery
    }

    /// A proportional and an integral term, and a push that sets in once the pressure is a tenth off.
    #[inline]
    fn gaggimate_ml_s(&mut self, target_bar: f32, bar: f32, full_ml_s: f32) -> f32 {
        const RESTS_BELOW_BAR: f32 = 0.2;
        const ML_S_PER_BAR: f32 = 1.4;
        if target_bar < RESTS_BELOW_BAR {
            self.shortfall_bar_s = 0.0;
            return 0.0;
        }
        let (aim_bar, shortfall_bar) = (self.smoothed_target_bar, self.smoothed_target_bar - bar);
        let past_band_bar = shortfall_bar - shortfall_bar.clamp(-0.1 * aim_bar, 0.1 * aim_bar);
        let push = 0.7 * tanh(past_band_bar / (0.3 * aim_bar));
        let power = (push + INTEGRAL_GAIN * self.shortfall_bar_s) * gain_factor(bar);
        let wanted_ml_s = ML_S_PER_BAR * shortfall_bar + power * full_ml_s;
        // The sum stands still while more of it could change nothing.
        if wanted_ml_s.abs() <= full_ml_s || wanted_ml_s * shortfall_bar < 0.0 {
            self.shortfall_bar_s += shortfall_bar * STEP_S;
        }
        wanted_ml_s
    }
}

/// Within 0.03 of the real function, at a fraction of its cost.
fn tanh(x: f32) -> f32 {
    let x = x.clamp(-3.0, 3.0);
    x * (27.0 + x * x) / (27.0 + 9.0 * x * x)
}
