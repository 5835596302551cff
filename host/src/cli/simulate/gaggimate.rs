use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Result;

use crate::cli::terminal;
use crate::host::Host;
use crate::simulators::gaggimate::{Options, Pull, Simulator};

/// A GaggiMate on 127.0.0.1. Prints its address, for GAGGIMATE_HOST
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    options: Options,
}

pub fn run(host: &Arc<Host>, args: Args) -> Result<ExitCode> {
    let (simulator, address) = Simulator::start(&host.runtime, &args.options)?;
    terminal::print(&address.to_string())?;
    eprintln!("A simulated GaggiMate. Enter pulls a shot with the selected profile; Ctrl-C ends it.");
    eprintln!("Before Enter you can type a fault: channel@15, choked, gusher, cold-boiler or scale-dropout@15.");
    for line in std::io::stdin().lines().map_while(Result::ok) {
        let fault = Some(line.trim().to_owned()).filter(|fault| !fault.is_empty());
        match simulator.pull(&Pull { fault, ..Pull::default() }) {
            Ok(id) => eprintln!("Pulled shot {id}."),
            Err(error) => eprintln!("No shot: {error:#}"),
        }
    }
    // Scripts start it with no input, and it must go on serving.
    host.runtime.block_on(std::future::pending())
}
