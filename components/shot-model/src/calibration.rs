//! What a machine's logs show of its pump and plumbing.

use demitasse_sdk::contract::profiles::Firmware;

use crate::log::Log;
use crate::numbers::{median, quantiles};
use crate::pump::standard_ml_s;
use crate::{Calibration, Observations};

/// Few enough to follow a descaling or a new pump.
const SHOTS_THAT_COUNT: usize = 30;

fn typical(firmware: Firmware) -> Calibration {
    // The other two machines have their flow calibrated when they are set up.
    let delivery = if firmware == Firmware::Gaggimate { 0.8 } else { 1.0 };
    Calibration { delivery, strength: 1.0, cushion_ml: 21.0, line_resistance: 0.11, ripple_bar: 0.12 }
}

pub fn from_history(firmware: Firmware, history: &[Observations]) -> Calibration {
    let recent = &history[history.len().saturating_sub(SHOTS_THAT_COUNT)..];
    let middle = |number: fn(&Observations) -> Option<f32>| {
        median(recent.iter().filter_map(number).filter(|value| value.is_finite()))
    };
    typical(firmware).updated(Observations {
        delivery: middle(|shot| shot.delivery),
        strength: middle(|shot| shot.strength),
        cushion_ml: middle(|shot| shot.cushion_ml),
        line_resistance: middle(|shot| shot.line_resistance),
        ripple_bar: middle(|shot| shot.ripple_bar),
    })
}

impl Calibration {
    pub(crate) fn updated(self, seen: Observations) -> Self {
        let updated = Self {
            delivery: seen.delivery.unwrap_or(self.delivery),
            strength: seen.strength.unwrap_or(self.strength),
            cushion_ml: seen.cushion_ml.unwrap_or(self.cushion_ml),
            line_resistance: seen.line_resistance.unwrap_or(self.line_resistance),
            ripple_bar: seen.ripple_bar.unwrap_or(self.ripple_bar),
        };
        updated.bounded()
    }

    pub(crate) fn bounded(self) -> Self {
        Self {
            delivery: self.delivery.clamp(0.3, 2.0),
            strength: self.strength.clamp(0.3, 2.0),
            cushion_ml: self.cushion_ml.clamp(2.0, 60.0),
            line_resistance: self.line_resistance.clamp(0.0, 0.4),
            ripple_bar: self.ripple_bar.clamp(0.0, 1.0),
        }
    }
}

/// The numbers that can be read straight off a log. The other two come from its fit.
pub fn observe(log: &Log) -> Observations {
    let has_sensor = log.pressure_bar.is_some();
    Observations {
        delivery: None,
        cushion_ml: None,
        strength: strength(log).filter(|_| has_sensor),
        line_resistance: line_resistance(log).filter(|_| has_sensor),
        ripple_bar: ripple_bar(log).filter(|_| has_sensor),
    }
}

const FEWEST_SAMPLES: usize = 4;

/// The pump is flat out once it has been well short of all that is asked for longer than its reading lags.
fn strength(log: &Log) -> Option<f32> {
    const SETTLED_S: f32 = 1.75;
    let mut short_for_s = 0.0;
    let flat_out = (0..log.pump_off).filter(|&at| {
        let asked = log.command(at);
        let wants_pressure = asked.pressure_bar > 0.0 && log.bar(at) < 0.4 * asked.pressure_bar;
        let wants_flow = asked.flow_ml_s > 0.0 && log.ml_s(at) < 0.85 * asked.flow_ml_s;
        let is_short =
            (wants_pressure && (wants_flow || asked.flow_ml_s == 0.0)) || (wants_flow && asked.pressure_bar == 0.0);
        short_for_s = if is_short && log.ml_s(at) > 2.0 { short_for_s + log.interval_s(at) } else { 0.0 };
        short_for_s > SETTLED_S
    });
    let shares: Vec<_> = flat_out.map(|at| log.ml_s(at) / standard_ml_s(log.bar(at))).collect();
    median(shares.iter().copied()).filter(|_| shares.len() >= FEWEST_SAMPLES)
}

/// Early in the fill, all of the pressure is lost on the way to the puck.
fn line_resistance(log: &Log) -> Option<f32> {
    let mut pumped_ml = 0.0;
    let filling = (0..log.pump_off).take_while(|&at| {
        pumped_ml += log.ml_s(at) * log.interval_s(at);
        pumped_ml < 20.0
    });
    let mut ratios: Vec<_> = filling.filter(|&at| log.ml_s(at) > 4.0).map(|at| log.bar(at) / log.ml_s(at)).collect();
    quantiles(&mut ratios, [0.4]).filter(|_| ratios.len() >= FEWEST_SAMPLES).map(|[low]| low)
}

/// From how far each reading lies off the line between its neighbours.
fn ripple_bar(log: &Log) -> Option<f32> {
    let pumping = (1..log.pump_off).filter(|&at| log.ml_s(at) > 0.3);
    let mut offsets: Vec<_> =
        pumping.map(|at| (log.bar(at) - (log.bar(at - 1) + log.bar(at + 1)) / 2.0).abs()).collect();
    quantiles(&mut offsets, [0.68]).map(|[usual]| usual)
}
