//! The physics: water fills the headspace, squeezes the air that is left, soaks the puck, and passes
//! through it more and more easily.

use crate::Puck;
use crate::numbers::{STEP_S, follow};
use crate::puck::{EROSION_G, HANGING_G};

/// What the hoses and seals give for each bar.
const STRETCH_ML: f32 = 0.1;
const SOAKED_ML: f32 = 3.8;
const SOAKING_S: f32 = 1.5;
const DRIP_LAG_S: f32 = 0.15;
/// Once the valve has shut, the basket drips on for about this long.
const LAST_DRIPS_S: f32 = 0.45;
const DRAINING_ML_S: f32 = 5.0;

/// The water that a pressure holds in the group, beyond the headspace.
pub fn held_ml(cushion_ml: f32, bar: f32) -> f32 {
    cushion_ml * bar / (bar + 1.0) + STRETCH_ML * bar
}

/// The ml that it takes to add a bar: the slope of [`held_ml`].
pub fn compliance(cushion_ml: f32, bar: f32) -> f32 {
    cushion_ml / ((bar + 1.0) * (bar + 1.0)) + STRETCH_ML
}

pub fn soaking_ml_s(absorbed_ml: f32, bar: f32) -> f32 {
    let room_ml = SOAKED_ML - absorbed_ml;
    if room_ml > 0.0 { room_ml / SOAKING_S * bar / (bar + 1.0) } else { 0.0 }
}

#[derive(Clone, Default)]
pub struct Group {
    cushion_ml: f32,
    relief_bar: f32,
    headspace_ml: f32,
    unfilled_ml: f32,
    absorbed_ml: f32,
    /// The g/s for each bar.
    conductance: f32,
    /// The part of the puck's erosion that is still to come.
    erosion_left: f32,
    passed_g: f32,
    /// The share by which a channel raises the flow.
    pub channel_gain: f32,
    /// At the puck.
    pub pressure_bar: f32,
    /// What leaves the water above the puck, by soaking in or passing through.
    pub load_ml_s: f32,
    pub drip_g_s: f32,
    pub cup_g: f32,
}

impl Group {
    pub fn new(puck: Puck, cushion_ml: f32, relief_bar: f32) -> Self {
        Self {
            cushion_ml,
            relief_bar,
            headspace_ml: puck.headspace_ml,
            unfilled_ml: puck.headspace_ml,
            conductance: puck.open_conductance() * puck.openness(0.0),
            erosion_left: puck.erosion,
            ..Self::default()
        }
    }

    /// Swaps the coffee for a basket that neither soaks nor erodes.
    pub fn remove_coffee(&mut self, conductance: f32) {
        (self.conductance, self.erosion_left, self.absorbed_ml) = (conductance, 0.0, SOAKED_ML);
    }

    /// Moves a fresh group on to the middle of a pour.
    pub fn skip_to(&mut self, cup_g: f32, pressure_bar: f32) {
        self.passed_g = cup_g + HANGING_G;
        let erosion_left = self.erosion_left * (-self.passed_g / EROSION_G).exp();
        self.conductance *= (self.erosion_left - erosion_left).exp();
        (self.erosion_left, self.unfilled_ml, self.absorbed_ml) = (erosion_left, 0.0, SOAKED_ML);
        (self.cup_g, self.pressure_bar) = (cup_g, pressure_bar.clamp(0.0, self.relief_bar));
        self.drip_g_s = self.conductance * self.pressure_bar;
        self.load_ml_s = self.drip_g_s;
    }

    pub fn compliance(&self) -> f32 {
        compliance(self.cushion_ml, self.pressure_bar)
    }

    pub fn is_relieving(&self) -> bool {
        self.pressure_bar >= self.relief_bar
    }

    #[inline]
    pub fn step(&mut self, inflow_ml_s: f32, valve_open: bool) {
        let mut outflow_g_s = 0.0;
        if !valve_open {
            // The valve that shuts off the boiler also vents the group.
            self.pressure_bar = 0.0;
            self.unfilled_ml = (self.unfilled_ml + DRAINING_ML_S * STEP_S).min(self.headspace_ml);
        } else if self.unfilled_ml > 0.0 {
            self.unfilled_ml -= inflow_ml_s * STEP_S;
        } else {
            let conductance = self.conductance * (1.0 + self.channel_gain);
            let soaking_ml_s = soaking_ml_s(self.absorbed_ml, self.pressure_bar);
            outflow_g_s = conductance * self.pressure_bar;
            self.load_ml_s = outflow_g_s + soaking_ml_s;
            // Counting the extra outflow that the rise brings keeps the step stable for any puck.
            let rise_bar = (inflow_ml_s - self.load_ml_s) * STEP_S / (self.compliance() + conductance * STEP_S);
            self.pressure_bar = (self.pressure_bar + rise_bar).clamp(0.0, self.relief_bar);
            self.absorbed_ml += soaking_ml_s * STEP_S;
            self.passed_g += outflow_g_s * STEP_S;
            let eroded = self.erosion_left * outflow_g_s * (STEP_S / EROSION_G);
            if eroded.abs() > 1e-9 {
                self.erosion_left -= eroded;
                self.conductance *= 1.0 + eroded;
            }
        }
        let lag_s = if valve_open { DRIP_LAG_S } else { LAST_DRIPS_S };
        follow(&mut self.drip_g_s, if self.passed_g > HANGING_G { outflow_g_s } else { 0.0 }, lag_s);
        self.cup_g += self.drip_g_s * STEP_S;
    }
}
