mod gaggimate;
mod hottop;
mod shots;

use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Result;

use crate::host::Host;

/// Run a simulated machine, or write simulated shots
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Gaggimate(gaggimate::Args),
    Hottop(hottop::Args),
    Shots(shots::Args),
}

pub fn run(host: &Arc<Host>, args: Args) -> Result<ExitCode> {
    match args.command {
        Command::Gaggimate(args) => gaggimate::run(host, args),
        Command::Hottop(args) => hottop::run(host, args),
        Command::Shots(args) => shots::run(host, args),
    }
}
