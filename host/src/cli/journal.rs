use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Result, bail};

use crate::host::Host;

#[derive(clap::Subcommand)]
pub enum Command {}

pub fn run(_host: &Arc<Host>, _args: Command) -> Result<ExitCode> {
    bail!("this command is not built yet")
}
