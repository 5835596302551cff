mod hottop;
mod shots;

use std::net::SocketAddr;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Result;

use super::terminal;
use demitasse_simulators::brew::Model;
use demitasse_simulators::pull::Pull;
use demitasse_simulators::{gaggimate, gaggiuino};
use tokio::runtime::Handle;

/// Run a simulated machine, or write simulated shots
#[derive(clap::Args)]
#[command(after_help = "Example:\n  demitasse simulate gaggimate")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// A GaggiMate on 127.0.0.1. Prints its address, for GAGGIMATE_HOST
    #[command(after_help = "Example:\n  demitasse simulate gaggimate --port 8080 --shots history/")]
    Gaggimate(gaggimate::Options),
    /// A Gaggiuino on 127.0.0.1. Prints its address, for GAGGIUINO_HOST
    #[command(after_help = "Example:\n  demitasse simulate gaggiuino --port 8081")]
    Gaggiuino(gaggiuino::Options),
    Hottop(hottop::Args),
    Shots(shots::Args),
}

pub fn run(runtime: &Handle, model: Arc<dyn Model>, args: Args) -> Result<ExitCode> {
    match args.command {
        Command::Gaggimate(options) => {
            let (simulator, address) = gaggimate::Simulator::start(runtime, model, &options)?;
            pull_on_enter(runtime, "GaggiMate", address, |pull| simulator.pull(pull))
        }
        Command::Gaggiuino(options) => {
            let (simulator, address) = gaggiuino::Simulator::start(runtime, model, &options)?;
            pull_on_enter(runtime, "Gaggiuino", address, |pull| simulator.pull(pull))
        }
        Command::Hottop(args) => hottop::run(args),
        Command::Shots(args) => shots::run(&*model, args),
    }
}

fn pull_on_enter(
    runtime: &Handle,
    machine: &str,
    address: SocketAddr,
    pull: impl Fn(&Pull) -> Result<u32>,
) -> Result<ExitCode> {
    terminal::print(&address.to_string())?;
    eprintln!("A simulated {machine}. Enter pulls a shot with the selected profile; Ctrl-C ends it.");
    eprintln!("Before Enter you can type a fault: channel@15, choked, gusher, cold-boiler or scale-dropout@15.");
    for line in std::io::stdin().lines().map_while(Result::ok) {
        let fault = Some(line.trim().to_owned()).filter(|fault| !fault.is_empty());
        match pull(&Pull { fault, ..Pull::default() }) {
            Ok(id) => eprintln!("Pulled shot {id}."),
            Err(error) => eprintln!("No shot: {error:#}"),
        }
    }
    // Scripts start it with no input, and it must go on serving.
    runtime.block_on(std::future::pending())
}
