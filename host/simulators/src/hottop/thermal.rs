//! A Hottop's temperatures: a slow heater, the drum's air, the beans, and a probe that feels both.
//! The constants are a least-squares fit to six real roasts; `docs/roasting.md` gives the error.

use demitasse_roaster::policy::{Controls, Reading};

const HEATER_LAG_S: f64 = 96.4;
const FULL_HEAT_C_PER_S: f64 = 0.53;
/// Each of these is the share of a temperature difference that is evened out in a second.
const WALL_LOSS: f64 = 0.000761;
const FULL_FAN_LOSS: f64 = 0.000521;
const LOSS_TO_BEANS: f64 = 0.00384;
const GAIN_OF_BEANS: f64 = 0.00338;
/// How much of the air's lead the bean probe shows, and how late.
const EMPTY_PROBE: (f64, f64) = (0.888, 16.4);
const BURIED_PROBE: (f64, f64) = (0.287, 19.0);
/// Not fitted: RoastPilot's two published roasts cracked at 177 and 180 °C.
const FIRST_CRACK_C: f64 = 178.0;

/// What differs from one roast to the next. The batch and the heater's power are multiples of the fitted ones.
#[derive(Clone, Copy)]
pub struct Conditions {
    pub batch: f64,
    pub room_c: f64,
    pub power: f64,
}

impl Conditions {
    /// A batch of about 225 g.
    pub const USUAL: Self = Self { batch: 1.0, room_c: 22.0, power: 1.0 };
}

#[derive(Clone, Copy)]
pub struct Thermal {
    conditions: Conditions,
    /// The heater's output, from 0 to 1.
    glow: f64,
    air_c: f64,
    probe_c: f64,
    beans_c: Option<f64>,
}

impl Thermal {
    pub fn cold(conditions: Conditions) -> Self {
        Self { conditions, glow: 0.0, air_c: conditions.room_c, probe_c: conditions.room_c, beans_c: None }
    }

    /// Adds a batch, unless there is one.
    pub fn pour(&mut self) {
        self.beans_c.get_or_insert(self.conditions.room_c);
    }

    pub fn reading(&self) -> Reading {
        Reading { bean_c: self.probe_c, env_c: self.air_c }
    }

    pub fn is_cracking(&self) -> bool {
        self.beans_c.is_some_and(|beans_c| beans_c > 100.0 && self.probe_c >= FIRST_CRACK_C)
    }

    pub fn advance(&mut self, seconds: f64, controls: Controls) {
        if controls.door && controls.drum {
            self.beans_c = None;
        }
        let steps = seconds.ceil();
        for _ in 0..steps as u32 {
            self.step(seconds / steps, controls);
        }
    }

    fn step(&mut self, seconds: f64, controls: Controls) {
        let Conditions { batch, room_c, power } = self.conditions;
        self.glow += (f64::from(controls.heat) / 100.0 - self.glow) * seconds / HEATER_LAG_S;
        let to_room = (WALL_LOSS + FULL_FAN_LOSS * f64::from(controls.fan) / 100.0) * (self.air_c - room_c);
        let to_beans = self.beans_c.map_or(0.0, |beans_c| LOSS_TO_BEANS * batch * (self.air_c - beans_c));
        self.air_c += (FULL_HEAT_C_PER_S * power * self.glow - to_room - to_beans) * seconds;
        self.beans_c = self.beans_c.map(|beans_c| beans_c + GAIN_OF_BEANS * (self.air_c - beans_c) * seconds);
        let (base_c, (share, lag_s)) = self.beans_c.map_or((room_c, EMPTY_PROBE), |beans_c| (beans_c, BURIED_PROBE));
        self.probe_c += (base_c + share * (self.air_c - base_c) - self.probe_c) * seconds / lag_s;
    }
}
