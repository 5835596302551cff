//! The simulator's thermal model, as the pilot meets it.

use crate::roasting::policy::Controls;
use crate::thermal::Conditions;
pub use crate::thermal::Thermal as Plant;

impl Plant {
    /// Each is a multiple of the usual.
    pub fn varied([batch, room, power]: [f64; 3]) -> Self {
        Self::cold(Conditions { batch, room_c: Conditions::USUAL.room_c * room, power })
    }

    /// Bean and environment, in whole degrees as a Hottop sends them.
    pub fn readings(&self) -> (f64, f64) {
        (self.reading().bean_c.round(), self.reading().env_c.round())
    }

    pub fn run_a_second(&mut self, (heat, fan): (u8, u8)) {
        self.advance(1.0, Controls { heat, fan, door: false, drum: true });
    }
}
