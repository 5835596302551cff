//! The simulator's thermal model, with a batch, a room and a heater that can differ from the usual.

use crate::roasting::policy::Controls;
use crate::thermal::Thermal;

#[derive(Clone, Copy, Debug)]
pub struct Plant {
    batch: f64,
    room_c: f64,
    power: f64,
    glow: f64,
    air_c: f64,
    pub probe_c: f64,
    beans_c: Option<f64>,
}

impl Plant {
    /// Each is a multiple of the usual: 225 g, 22 °C and the rated power.
    pub fn cold([batch, room, power]: [f64; 3]) -> Self {
        let room_c = 22.0 * room;
        Self { batch, room_c, power, glow: 0.0, air_c: room_c, probe_c: room_c, beans_c: None }
    }

    pub fn pour(&mut self) {
        self.beans_c = Some(self.room_c);
    }

    /// Bean and environment, in whole degrees as a Hottop sends them.
    pub fn readings(&self) -> (f64, f64) {
        (self.probe_c.round(), self.air_c.round())
    }

    pub fn is_cracking(&self) -> bool {
        self.beans_c.is_some_and(|beans_c| beans_c > 100.0 && self.probe_c >= 178.0)
    }

    pub fn run_a_second(&mut self, (heat, fan): (u8, u8)) {
        self.glow += (f64::from(heat) / 100.0 - self.glow) / 96.4;
        let to_room = (0.000761 + 0.000521 * f64::from(fan) / 100.0) * (self.air_c - self.room_c);
        let to_beans = self.beans_c.map_or(0.0, |beans_c| 0.00384 * self.batch * (self.air_c - beans_c));
        self.air_c += 0.53 * self.power * self.glow - to_room - to_beans;
        self.beans_c = self.beans_c.map(|beans_c| beans_c + 0.00338 * (self.air_c - beans_c));
        let (base_c, share, lag_s) = self.beans_c.map_or((self.room_c, 0.888, 16.4), |beans_c| (beans_c, 0.287, 19.0));
        self.probe_c += (base_c + share * (self.air_c - base_c) - self.probe_c) / lag_s;
    }
}

#[test]
fn the_usual_plant_is_the_simulator() {
    let (mut plant, mut simulator) = (Plant::cold([1.0; 3]), Thermal::cold());
    for second in 0..1400 {
        if second == 600 {
            plant.pour();
            simulator.pour();
        }
        let (heat, fan) = (100 - (second / 50) as u8, (second / 20) as u8);
        plant.run_a_second((heat, fan));
        simulator.advance(1.0, Controls { heat, fan, door: false, drum: true });
        let reading = simulator.reading();
        assert!((plant.probe_c - reading.bean_c).abs() + (plant.air_c - reading.env_c).abs() < 1e-9);
        assert_eq!(plant.is_cracking(), simulator.is_cracking());
    }
}
