use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Result;

use crate::host::Host;
use crate::simulators::gaggiuino::{Options, Simulator};

/// A Gaggiuino on 127.0.0.1. Prints its address, for GAGGIUINO_HOST
#[derive(clap::Args)]
#[command(after_help = "Example:\n  demitasse simulate gaggiuino --port 8081")]
pub struct Args {
    #[command(flatten)]
    options: Options,
}

pub fn run(host: &Arc<Host>, args: Args) -> Result<ExitCode> {
    let (simulator, address) = Simulator::start(&host.runtime, &args.options)?;
    super::pull_on_enter(host, "Gaggiuino", address, |pull| simulator.pull(pull))
}
