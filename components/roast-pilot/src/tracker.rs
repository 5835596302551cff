//! Estimates, from whole-degree readings, how far the beans are off the plan and why.
//!
//! It runs the model of `hottop` on the difference between this roast and the plan, and corrects it by each reading.
//! It is told the heat in force, not the heat proposed, so it holds at full heat and while a person steers.

use crate::hottop::{BEAN_PER_ENV, DELAY_S, LAG_S, RISE_PER_HEAT};

/// How far back the readings count. Shorter follows the steps of the probe; longer is late.
const SMOOTHING_S: f64 = 33.0;
/// How fast a gap is closed.
const CLOSING_S: f64 = 45.0;
/// One step of the environment probe says little until this long after the charge.
const SHORTEST_DRIFT_S: f64 = 40.0;
const LARGEST_BIAS: f64 = 60.0;
/// After a gap, one reading counts for no more than this many seconds.
const LONGEST_WEIGHT_S: f64 = 4.0;

#[derive(Default)]
pub struct Tracker {
    pub ahead_c: f64,
    /// The rate of rise beyond the plan's, in °C a second.
    pub gaining: f64,
    /// The heat beyond the plan's that has begun to show.
    pub felt_heat: f64,
    /// The heat that this batch, room and heater act as if they had on top.
    pub bias: f64,
}

impl Tracker {
    /// A first estimate, from how far the environment probe has drifted from the plan's since the charge.
    pub fn opening(env_drift_c: f64, roast_s: f64) -> Self {
        let gaining = BEAN_PER_ENV * env_drift_c / roast_s.max(SHORTEST_DRIFT_S);
        let bias = (gaining / RISE_PER_HEAT).clamp(-LARGEST_BIAS, LARGEST_BIAS);
        Self { gaining, bias, ..Self::default() }
    }

    /// Takes in a reading, after `elapsed_s` at `extra_heat` beyond the plan's.
    pub fn update(&mut self, elapsed_s: f64, extra_heat: f64, read_ahead_c: f64) {
        self.felt_heat = self.felt_after(elapsed_s, extra_heat);
        self.gaining += (RISE_PER_HEAT * (self.felt_heat + self.bias) - self.gaining) * settled(elapsed_s, LAG_S);
        self.ahead_c += self.gaining * elapsed_s;

        let surprise = (read_ahead_c - self.ahead_c) * elapsed_s.min(LONGEST_WEIGHT_S);
        self.ahead_c += surprise * 2.0 / SMOOTHING_S;
        self.gaining += surprise * 1.5 / SMOOTHING_S.powi(2);
        self.bias += surprise / (RISE_PER_HEAT * SMOOTHING_S.powi(2));
        self.bias = self.bias.clamp(-LARGEST_BIAS, LARGEST_BIAS);
    }

    pub fn felt_after(&self, elapsed_s: f64, extra_heat: f64) -> f64 {
        self.felt_heat + (extra_heat - self.felt_heat) * settled(elapsed_s, DELAY_S)
    }

    /// The heat beyond the plan's that closes the gap without overshooting.
    pub fn correction(&self) -> f64 {
        let pull = (RISE_PER_HEAT * (self.felt_heat + self.bias) - self.gaining) / LAG_S;
        let (ahead_c, gaining) = (self.ahead_c + self.gaining * DELAY_S, self.gaining + pull * DELAY_S);
        let wanted_pull = -ahead_c / CLOSING_S.powi(2) - 2.0 * gaining / CLOSING_S;
        (wanted_pull * LAG_S + gaining) / RISE_PER_HEAT - self.bias
    }
}

/// The share of a step that a lag has passed on after `elapsed_s`.
pub fn settled(elapsed_s: f64, lag_s: f64) -> f64 {
    1.0 - (-elapsed_s / lag_s).exp()
}
