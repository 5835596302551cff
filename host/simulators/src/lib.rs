//! Stand-ins for the hardware, which speak the real protocols.

pub mod brew;
pub mod gaggimate;
pub mod gaggiuino;
pub mod hottop;
mod network;
pub mod pull;
mod trouble;

use std::net::SocketAddr;
use std::sync::Arc;

use anyhow::{Result, bail};
use tokio::runtime::Handle;

/// Starts the espresso machine of `--demo`, inside this process.
pub fn start_demo(kind: &str, runtime: &Handle, model: Arc<dyn brew::Model>) -> Result<SocketAddr> {
    match kind {
        "gaggimate" => gaggimate::start_demo(runtime, model),
        "gaggiuino" => Ok(gaggiuino::Simulator::start(runtime, model, &gaggiuino::Options::default())?.1),
        _ => bail!("there is no simulator of a {kind}; leave out --demo"),
    }
}
