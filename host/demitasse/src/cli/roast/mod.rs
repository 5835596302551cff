mod analyze;
mod arm;
mod convert;
mod listen;

use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Result;

use crate::host::Host;
use crate::roasting::{ShutdownGuard, abandoned};

/// Work with roast logs and audio, or arm the pilot
#[derive(clap::Args)]
#[command(after_help = "Example:\n  demitasse roast analyze batch.alog")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Analyze(analyze::Args),
    Arm(arm::Args),
    Convert(convert::Args),
    Listen(listen::Args),
}

pub fn run(host: &Arc<Host>, args: Args) -> Result<ExitCode> {
    let _guard = ShutdownGuard::one_shot(&host.roasting);
    abandoned::take_over(&host.roasting);
    match args.command {
        Command::Analyze(args) => analyze::run(host, args),
        Command::Arm(args) => arm::run(host, args),
        Command::Convert(args) => convert::run(host, args),
        Command::Listen(args) => listen::run(host, args),
    }
}
