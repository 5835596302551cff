//! Stand-ins for the hardware, which speak the real protocols.

pub mod gaggimate;
pub mod gaggiuino;
pub mod hottop;
mod network;
pub mod puck;
pub mod pull;
mod trouble;

use std::net::SocketAddr;

use anyhow::{Result, bail};
use tokio::runtime::Handle;

/// Starts the espresso machine of `--demo`, inside this process.
pub fn start_demo(kind: &str, runtime: &Handle) -> Result<SocketAddr> {
    match kind {
        "gaggimate" => gaggimate::start_demo(runtime),
        "gaggiuino" => Ok(gaggiuino::Simulator::start(runtime, &gaggiuino::Options::default())?.1),
        _ => bail!("there is no simulator of a {kind}; leave out --demo"),
    }
}
