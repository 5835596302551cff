use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Result;

use crate::host::Host;
use crate::simulators::gaggimate::{Options, Simulator};

/// A GaggiMate on 127.0.0.1. Prints its address, for GAGGIMATE_HOST
#[derive(clap::Args)]
#[command(after_help = "Example:\n  demitasse simulate gaggimate --port 8080 --shots history/")]
pub struct Args {
    #[command(flatten)]
    options: Options,
}

pub fn run(host: &Arc<Host>, args: Args) -> Result<ExitCode> {
    let (simulator, address) = Simulator::start(&host.runtime, &args.options)?;
    super::pull_on_enter(host, "GaggiMate", address, |pull| simulator.pull(pull))
}
