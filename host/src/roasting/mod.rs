pub mod config;

use anyhow::Result;

use crate::settings::Settings;

pub struct Roasting;

impl Roasting {
    pub fn new(_settings: &Settings) -> Result<Self> {
        Ok(Self)
    }
}
