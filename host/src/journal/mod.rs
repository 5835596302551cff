pub mod places;

use anyhow::Result;

use crate::settings::Settings;

pub struct Journal;

impl Journal {
    pub fn new(_settings: &Settings) -> Result<Self> {
        Ok(Self)
    }
}
