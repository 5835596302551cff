//! `demitasse profile`: checking and converting profile files.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, anyhow, bail};
use serde_json::{Value, json};

use super::terminal::{self, one_line};
use demitasse_contract::figures::{self, Figure};
use demitasse_contract::profile_reports::{CheckedProfile, Problem};
use demitasse_contract::profiles::Firmware;
use demitasse_sandbox::pure::profiles::{CHECK, CONVERT};
use demitasse_sandbox::{Call, Sandbox};
use demitasse_store::files;

const MAX_FILE_MIB: u64 = 4;

/// Check or convert a GaggiMate or Gaggiuino profile
#[derive(clap::Args)]
#[command(after_help = "Example:\n  demitasse profile check lever.json")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
    /// Print one JSON object
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Explain a profile, and list its errors and what is legal but unwise
    #[command(after_help = "Example:\n  demitasse profile check lever.json --no-scale")]
    Check {
        /// One profile as JSON, or an array of them
        file: PathBuf,
        /// Check it for a machine that has no scale
        #[arg(long)]
        no_scale: bool,
    },
    /// Print a profile in the other machine's format, and list what does not carry over
    #[command(after_help = "Example:\n  demitasse profile convert lever.json > converted.json")]
    Convert {
        /// One profile as JSON
        file: PathBuf,
        /// The format to write [default: the other machine's]
        #[arg(long, value_parser = ["gaggimate", "gaggiuino"], ignore_case = true)]
        to: Option<String>,
    },
}

pub fn run(sandbox: &Sandbox, args: Args) -> Result<ExitCode> {
    let call = sandbox.call("profile");
    let outcome = match &args.command {
        Command::Check { file, no_scale } => check(&call, file, *no_scale, args.json),
        Command::Convert { file, to } => convert(&call, file, to.as_deref(), args.json),
    };
    match outcome {
        Err(error) if args.json => {
            terminal::print_json(&json!({ "valid": false, "error": format!("{error:#}") })).map(|()| ExitCode::FAILURE)
        }
        outcome => outcome,
    }
}

fn read(call: &Call, file: &Path, setup: Vec<Figure>) -> Result<Vec<CheckedProfile>> {
    let checked = call.run(&CHECK, (files::read_at_most(file, MAX_FILE_MIB)?, setup))?;
    checked.map_err(|error| anyhow!("{}: {}", file.display(), error.message()))
}

fn check(call: &Call, file: &Path, no_scale: bool, as_json: bool) -> Result<ExitCode> {
    let setup = no_scale.then(|| Figure { name: "scale_connected".into(), value: figures::Value::Flag(false) });
    let profiles = read(call, file, setup.into_iter().collect())?;
    let valid = profiles.iter().all(|profile| profile.errors.is_empty());
    if as_json {
        terminal::print_json(
            &json!({ "valid": valid, "profiles": Value::from_iter(profiles.iter().map(profile_json)) }),
        )?;
    } else {
        terminal::print(&profiles.iter().map(report).collect::<Vec<_>>().join("\n\n"))?;
    }
    Ok(terminal::exit_code(valid))
}

fn convert(call: &Call, file: &Path, to: Option<&str>, as_json: bool) -> Result<ExitCode> {
    let profiles = read(call, file, Vec::new())?;
    let [profile] = &profiles[..] else {
        bail!("{} holds {} profiles; save each in a file of its own", file.display(), profiles.len());
    };
    let to = match (to, profile.format) {
        (Some(name), _) => serde_json::from_value(name.to_lowercase().into())?,
        (None, Firmware::Gaggimate) => Firmware::Gaggiuino,
        (None, Firmware::Gaggiuino | Firmware::Decent) => Firmware::Gaggimate,
    };
    let conversion = call.run(&CONVERT, (profile.document.clone(), to))??;
    let document: Value = serde_json::from_str(&conversion.document)?;
    if as_json {
        terminal::print_json(&json!({ "profile": document, "losses": conversion.losses }))?;
    } else {
        terminal::print_json(&document)?;
        for loss in &conversion.losses {
            eprintln!("{}", one_line(&problem_line("not carried over", loss)));
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn profile_json(profile: &CheckedProfile) -> Value {
    json!({
        "name": profile.name,
        "machine": profile.format,
        "valid": profile.errors.is_empty(),
        "errors": profile.errors,
        "warnings": profile.warnings,
        "explanation": profile.explanation,
    })
}

fn report(profile: &CheckedProfile) -> String {
    let name = if profile.name.is_empty() { "(no name)" } else { &profile.name };
    let verdict = if profile.errors.is_empty() { "valid" } else { "not valid" };
    let errors = profile.errors.iter().map(|problem| problem_line("error", problem));
    let warnings = profile.warnings.iter().map(|problem| problem_line("warning", problem));
    let lines = profile.explanation.iter().cloned().chain(errors).chain(warnings);
    lines.fold(format!("{}: {verdict}", one_line(name)), |report, line| report + "\n  " + &one_line(&line))
}

fn problem_line(kind: &str, Problem { field, message, .. }: &Problem) -> String {
    if field.is_empty() { format!("{kind}: {message}") } else { format!("{kind} at {field}: {message}") }
}
