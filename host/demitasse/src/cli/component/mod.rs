mod add;
mod diff;
mod list;
mod new;
mod remove;

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result};

use demitasse_sandbox::{Component, File, Sandbox, is_name};
use demitasse_store::{Audit, Write};

/// List, install, remove, write and compare components
#[derive(clap::Args)]
#[command(after_help = "Example:\n  demitasse component list")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    List(list::Args),
    Add(add::Args),
    Remove(remove::Args),
    New(new::Args),
    Diff(diff::Args),
}

pub fn run(sandbox: &Sandbox, audit: &Audit, args: Args) -> Result<ExitCode> {
    match args.command {
        Command::List(args) => list::run(sandbox, args),
        Command::Add(args) => add::run(sandbox, audit, args),
        Command::Remove(args) => remove::run(sandbox, audit, args),
        Command::New(args) => new::run(args),
        Command::Diff(args) => diff::run(sandbox, args),
    }
}

/// The component in a file, under the file's name.
fn open(sandbox: &Sandbox, path: &Path) -> Result<(File, Component)> {
    let file = File::read(path)?;
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let mut component = sandbox.inspect(&file, &stem).with_context(|| format!("cannot use {}", path.display()))?;
    // Cargo writes `my-detector` to `my_detector.wasm`, and a browser may save it as `my_detector (1).wasm`.
    if component.description.name.replace('-', "_") == stem || !is_name(&stem) {
        component.name = component.description.name.clone();
    }
    Ok((file, component))
}

fn record(audit: &Audit, tool: &str, action: &str, target: &str) {
    audit.record(&Write { component: "host", tool, action, target, verdict: "allow" });
}
