//! What the simulated machine is fitted with, and what that makes of a shot.

use anyhow::Result;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Firmware;
use crate::puck::{self, Recording, Sample};
use crate::pull::Pull;

pub const BREW_MODE: u8 = 1;

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Condition {
    pub pressure_sensor: bool,
    pub scale: bool,
    pub tank_sensor: bool,
    /// 0 is standby. In 2 and 3, steam or hot water is being drawn.
    pub mode: u8,
    /// What new firmware says is wrong with the machine.
    pub fault: Option<String>,
    /// After this many listings of the profiles, the firmware has no file handle left for another.
    pub listings_left: Option<u32>,
}

impl Default for Condition {
    fn default() -> Self {
        Self {
            pressure_sensor: true,
            scale: true,
            tank_sensor: true,
            mode: BREW_MODE,
            fault: None,
            listings_left: None,
        }
    }
}

impl Condition {
    pub fn pull(&self, profile: &Value, pull: &Pull, firmware: Firmware) -> Result<Recording> {
        let (mut profile, mut setup) = (profile.clone(), pull.setup()?);
        setup.scale &= self.scale;
        for phase in profile["phases"].as_array_mut().into_iter().flatten() {
            if !self.pressure_sensor && phase["pump"].is_object() {
                phase["pump"] = 100.into();
            }
            let Some(Value::Array(stops)) = phase.get_mut("targets") else { continue };
            stops.retain(|stop| self.pressure_sensor || stop["type"] == "volumetric");
            // Old firmware takes a weight of 0 for reached, which the model does only with the water pumped.
            let is_zero_weight = |stop: &Value| stop["type"] == "volumetric" && stop["value"] == 0;
            if firmware == Firmware::Old && setup.scale && stops.iter().any(is_zero_weight) {
                stops.push(json!({"type": "pumped", "value": 0}));
            }
        }
        let mut recording = puck::pull(&profile, &setup)?;
        if !self.pressure_sensor {
            for sample in &mut recording.samples {
                *sample = Sample { pressure_bar: 0.0, pump_flow_ml_s: 0.0, puck_flow_ml_s: 0.0, ..*sample };
            }
        }
        Ok(recording)
    }
}
