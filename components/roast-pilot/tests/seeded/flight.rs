//! Whole simulated roasts: recorded, piloted or replayed.

use demitasse_sdk::contract::figures::{Channel, Figure};
use demitasse_sdk::contract::roasts::{Roast, RoastEvent};
use demitasse_sdk::roasts::{BEAN, CHARGE, DROP, ENVIRONMENT, FAN, FIRST_CRACK, HEAT};
use roast_pilot::{Cue, Plan, Situation, steer};

use crate::plant::Plant;

const LONGEST_S: usize = 3600;
/// As in the logs on disk.
const LOGGED_EVERY_S: usize = 5;

/// One roast, a value for each second from the pour.
#[derive(Default)]
pub struct Flight {
    /// The true temperature of the probe, before rounding.
    pub bean_c: Vec<f64>,
    pub env_c: Vec<f64>,
    pub levels: Vec<(u8, u8)>,
    pub crack_s: Option<usize>,
}

impl Flight {
    /// Roasts from the pour until `decide` gives no more levels.
    pub fn fly(mut plant: Plant, mut decide: impl FnMut(usize, &Plant, &Self) -> Option<(u8, u8)>) -> Self {
        let mut flight = Self::default();
        plant.pour();
        for second in 0..LONGEST_S {
            flight.bean_c.push(plant.reading().bean_c);
            flight.env_c.push(plant.readings().1);
            flight.crack_s = flight.crack_s.or(plant.is_cracking().then_some(second));
            let Some(levels) = decide(second, &plant, &flight) else { break };
            flight.levels.push(levels);
            plant.run_a_second(levels);
        }
        flight
    }

    pub fn drop_s(&self) -> usize {
        self.bean_c.len() - 1
    }

    /// Zero for a roast that never cracked.
    pub fn development_percent(&self) -> f64 {
        self.crack_s.map_or(0.0, |crack_s| 100.0 * (1.0 - crack_s as f64 / self.drop_s() as f64))
    }

    pub fn crosses_a_limit(&self) -> bool {
        self.bean_c.iter().any(|bean_c| bean_c.round() >= 230.0) || self.env_c.iter().any(|env_c| *env_c >= 250.0)
    }

    /// Its log, with whole degrees, and with or without the heat and fan.
    pub fn log(&self, has_levels: bool) -> Roast {
        let seconds = || (0..self.drop_s()).step_by(LOGGED_EVERY_S);
        let channel = |name: &str, value: &dyn Fn(usize) -> f64| Channel {
            name: name.into(),
            values: seconds().map(|second| value(second).round() as f32).collect(),
        };
        let mut channels = vec![channel(BEAN, &|at| self.bean_c[at]), channel(ENVIRONMENT, &|at| self.env_c[at])];
        if has_levels {
            channels.push(channel(HEAT, &|at| self.levels[at].0.into()));
            channels.push(channel(FAN, &|at| self.levels[at].1.into()));
        }
        let marks = [(CHARGE, Some(0)), (FIRST_CRACK, self.crack_s), (DROP, Some(self.drop_s()))];
        Roast {
            time_s: seconds().map(|second| second as f64).collect(),
            channels,
            events: marks.into_iter().filter_map(|(kind, at)| Some(RoastEvent::new(kind, at? as f64))).collect(),
            details: vec![Figure::new("machine", "Simulated Hottop")],
            warnings: Vec::new(),
        }
    }
}

pub fn preheated(mut plant: Plant, charge_c: f64, levels: (u8, u8)) -> Plant {
    while plant.readings().0 < charge_c {
        plant.run_a_second(levels);
    }
    plant
}

/// The pilot, with a person who pours and drops when told, and marks first crack.
pub struct Cockpit<'a> {
    plan: &'a Plan,
    now_s: f64,
    levels: (u8, u8),
    memory: Vec<f64>,
}

impl<'a> Cockpit<'a> {
    pub fn new(plan: &'a Plan) -> Self {
        Self { plan, now_s: 0.0, levels: (100, 0), memory: Vec::new() }
    }

    pub fn tick(
        &mut self,
        plant: &Plant,
        charge_s: Option<f64>,
        first_crack_s: Option<f64>,
    ) -> ((u8, u8), Option<Cue>) {
        self.now_s += 1.0;
        let ((bean_c, env_c), (heat, fan)) = (plant.readings(), self.levels);
        let now = Situation { now_s: self.now_s, bean_c, env_c, heat, fan, charge_s, first_crack_s };
        let proposal = steer(self.plan, &now, &self.memory);
        (self.levels, self.memory) = ((proposal.heat, proposal.fan), proposal.memory);
        (self.levels, proposal.cue)
    }

    pub fn preheat(&mut self, mut plant: Plant) -> Plant {
        while let (levels, None) = self.tick(&plant, None, None) {
            plant.run_a_second(levels);
            assert!(self.now_s < LONGEST_S as f64, "the drum never got hot");
        }
        plant
    }

    /// The charge is marked `mark_off_s` from the pour. `hears` is whether first crack is marked at all.
    pub fn roast(mut self, plant: Plant, mark_off_s: f64, hears: bool) -> Flight {
        let poured_s = self.now_s + 1.0;
        Flight::fly(plant, |_, plant, flight| {
            let crack_s = flight.crack_s.filter(|_| hears).map(|crack_s| poured_s + crack_s as f64);
            let (levels, cue) = self.tick(plant, Some(poured_s + mark_off_s), crack_s);
            cue.is_none().then_some(levels)
        })
    }
}
