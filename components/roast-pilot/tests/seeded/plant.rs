//! The simulator's thermal model, as the pilot meets it.

use std::ops::Deref;

use demitasse_roaster::policy::Controls;
use demitasse_simulators::hottop::thermal::{Conditions, Thermal};

#[derive(Clone, Copy)]
pub struct Plant(Thermal);

impl Deref for Plant {
    type Target = Thermal;

    fn deref(&self) -> &Thermal {
        &self.0
    }
}

impl Plant {
    /// Each is a multiple of the usual.
    pub fn varied([batch, room, power]: [f64; 3]) -> Self {
        Self(Thermal::cold(Conditions { batch, room_c: Conditions::USUAL.room_c * room, power }))
    }

    pub fn pour(&mut self) {
        self.0.pour();
    }

    /// Bean and environment, in whole degrees as a Hottop sends them.
    pub fn readings(&self) -> (f64, f64) {
        (self.reading().bean_c.round(), self.reading().env_c.round())
    }

    pub fn run_a_second(&mut self, (heat, fan): (u8, u8)) {
        self.0.advance(1.0, Controls { heat, fan, drum: true, ..Controls::OFF });
    }
}
