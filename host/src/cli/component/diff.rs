use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Result;

use crate::host::Host;

#[derive(clap::Args)]
pub struct Args {
    file: PathBuf,
}

pub fn run(_host: &Arc<Host>, _args: Args) -> Result<ExitCode> {
    anyhow::bail!("this command is not built yet")
}
