use anyhow::Result;

use crate::settings::Settings;

pub struct Machine;

impl Machine {
    pub fn new(_settings: &Settings) -> Result<Self> {
        Ok(Self)
    }
}

/// Starts what a long-running front door needs in the background.
pub fn start(_host: &std::sync::Arc<crate::host::Host>) {}
