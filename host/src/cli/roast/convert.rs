use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Result, bail};

use crate::host::Host;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_host: &Arc<Host>, _args: Args) -> Result<ExitCode> {
    bail!("this command is not built yet")
}
