//! `demitasse profile`: checking and converting profile files.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, anyhow, bail};
use rayon::prelude::*;
use serde_json::{Value, json};

use super::output;
use super::terminal::{self, one_line};
use crate::dry_run::{self, Equipment, Experience, configured_firmware};
use crate::shot_reader::Reader;
use demitasse_contract::figures::{self, Figure};
use demitasse_contract::machines::Brewing;
use demitasse_contract::profile_reports::{CheckedProfile, Problem};
use demitasse_contract::profiles::{Firmware, Profile};
use demitasse_contract::shot_runs::{DryRun, Range};
use demitasse_machines::Espresso;
use demitasse_sandbox::pure::charts::DRAW_DRY_RUN;
use demitasse_sandbox::pure::profiles::{CHECK, CONVERT};
use demitasse_sandbox::{Call, Sandbox};
use demitasse_store::files;

const MAX_FILE_MIB: u64 = 4;

/// Check or convert a GaggiMate, Gaggiuino or Decent profile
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
    Check(Check),
    /// Print a GaggiMate, Gaggiuino or Decent profile in another format, and list what does not carry over
    #[command(after_help = "Example:\n  demitasse profile convert lever.json > converted.json")]
    Convert {
        /// One profile as JSON, or a Decent's Tcl
        file: PathBuf,
        /// The format to write [default: the other machine's; for a Decent profile, your machine's]
        #[arg(long, value_parser = ["gaggimate", "gaggiuino"], ignore_case = true)]
        to: Option<String>,
    },
}

/// Explain a profile, run it on likely pucks, and list its errors and what is legal but unwise
#[derive(clap::Args)]
#[command(after_help = "Example:\n  demitasse profile check lever.json --no-scale --chart lever.png")]
struct Check {
    /// One profile as JSON or as a Decent's Tcl, or a JSON array of them
    file: PathBuf,
    /// Check it for a machine that has no scale
    #[arg(long)]
    no_scale: bool,
    /// Also draw the dry run into this PNG file
    #[arg(long, value_name = "PNG")]
    chart: Option<PathBuf>,
    /// Replace that file even if it is not an earlier chart
    #[arg(long, requires = "chart")]
    force: bool,
}

pub fn run(sandbox: &Sandbox, espresso: &Espresso, args: Args) -> Result<ExitCode> {
    let call = sandbox.call("profile");
    let outcome = match &args.command {
        Command::Check(asked) => check(&call, espresso, asked, args.json),
        Command::Convert { file, to } => convert(&call, espresso, file, to.as_deref(), args.json),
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

fn check(call: &Call, espresso: &Espresso, asked: &Check, as_json: bool) -> Result<ExitCode> {
    let setup = asked.no_scale.then(|| Figure::new("scale_connected", figures::Value::Flag(false)));
    let profiles = read(call, &asked.file, setup.into_iter().collect())?;
    let valid = profiles.iter().all(|profile| profile.errors.is_empty());

    // Stale analyses give a dry run older fits or none, which is no reason to fail the check.
    if espresso.library.is_empty().is_ok_and(|is_empty| !is_empty) {
        let _ = espresso.library.analyse(&Reader(call.clone()), || true);
    }
    let experience = Experience::of(espresso, &Brewing::Current);
    let equipment = Equipment { scale: !asked.no_scale, pressure_sensor: true };
    let review = |checked: CheckedProfile| {
        let run = as_brewed(call, espresso, &checked)?.map(|profile| experience.dry_run(call, profile, equipment));
        Ok(Reviewed::new(checked, run.transpose()?))
    };
    let reviewed = profiles.into_par_iter().map(review).collect::<Result<Vec<_>>>()?;

    if let Some(picture) = &asked.chart {
        let [Reviewed { dry_run: Some(run), .. }] = &reviewed[..] else {
            bail!("--chart draws the dry run of one valid espresso profile; check {} without it", asked.file.display());
        };
        output::write_chart(picture, &call.run(&DRAW_DRY_RUN, (run.clone(),))??, asked.force)?;
    }
    if as_json {
        terminal::print_json(
            &json!({ "valid": valid, "profiles": Value::from_iter(reviewed.iter().map(Reviewed::json)) }),
        )?;
    } else {
        terminal::print(&reviewed.iter().map(Reviewed::text).collect::<Vec<_>>().join("\n\n"))?;
    }
    Ok(terminal::exit_code(valid))
}

/// What a dry run is made of, if it makes espresso. A Decent's is converted, to meet the person's own pump.
fn as_brewed(call: &Call, espresso: &Espresso, checked: &CheckedProfile) -> Result<Option<Profile>> {
    let Some(profile) = checked.profile.as_ref().filter(|_| checked.makes_espresso) else { return Ok(None) };
    if profile.firmware != Firmware::Decent {
        return Ok(Some(profile.clone()));
    }
    let Ok(converted) = call.run(&CONVERT, (checked.document.clone(), configured_firmware(espresso)?))? else {
        return Ok(None);
    };
    Ok(call.run(&CHECK, (converted.document.into(), Vec::new()))??.pop().and_then(|checked| checked.profile))
}

fn convert(call: &Call, espresso: &Espresso, file: &Path, to: Option<&str>, as_json: bool) -> Result<ExitCode> {
    let profiles = read(call, file, Vec::new())?;
    let [profile] = &profiles[..] else {
        bail!("{} holds {} profiles; save each in a file of its own", file.display(), profiles.len());
    };
    let to = match (to, profile.format) {
        (Some(name), _) => serde_json::from_value(name.to_lowercase().into())?,
        (None, Firmware::Gaggimate) => Firmware::Gaggiuino,
        (None, Firmware::Gaggiuino) => Firmware::Gaggimate,
        (None, Firmware::Decent) => {
            let own = configured_firmware(espresso)?;
            eprintln!("Converting to {}, the machine in your settings. --to chooses another.", json!(own));
            own
        }
    };
    let conversion = call.run(&CONVERT, (profile.document.clone(), to))??;
    let document: Value = serde_json::from_str(&conversion.document)?;
    if as_json {
        terminal::print_json(&json!({ "machine": to, "profile": document, "losses": conversion.losses }))?;
    } else {
        terminal::print_json(&document)?;
        for loss in &conversion.losses {
            eprintln!("{}", one_line(&problem_line("not carried over", loss)));
        }
    }
    Ok(ExitCode::SUCCESS)
}

struct Reviewed {
    /// With the dry run's warnings among its own.
    profile: CheckedProfile,
    dry_run: Option<DryRun>,
}

impl Reviewed {
    fn new(mut profile: CheckedProfile, dry_run: Option<DryRun>) -> Self {
        profile.warnings.extend(dry_run.iter().flat_map(|run| &run.outlook.warnings).map(|warning| Problem {
            name: json!(warning.concern).as_str().unwrap_or_default().into(),
            field: String::new(),
            message: format!("Dry run: {}", warning.message),
        }));
        Self { profile, dry_run }
    }

    fn json(&self) -> Value {
        let Self { profile, dry_run } = self;
        let whole = |Range { low, high }| [low, high].map(|end| end.round() as u32);
        json!({
            "name": profile.name,
            "machine": profile.format,
            "valid": profile.errors.is_empty(),
            "errors": profile.errors,
            "warnings": profile.warnings,
            "explanation": profile.explanation,
            "dry_run": dry_run.as_ref().map(|DryRun { pucks, outlook, .. }| json!({
                "pucks": pucks,
                "time_s": whole(outlook.time_s),
                "yield_g": whole(outlook.yield_g),
                "phases": Vec::from_iter(outlook.phases.iter().map(|phase| &phase.message)),
                "grind": outlook.grind,
            })),
        })
    }

    fn text(&self) -> String {
        let Self { profile, dry_run } = self;
        let name = if profile.name.is_empty() { "(no name)" } else { &profile.name };
        let verdict = if profile.errors.is_empty() { "valid" } else { "not valid" };
        let phases = dry_run.iter().flat_map(|run| &run.outlook.phases).map(|phase| format!("- {}", phase.message));
        let run = dry_run.iter().flat_map(dry_run::lines).chain(phases);
        let errors = profile.errors.iter().map(|problem| problem_line("error", problem));
        let warnings = profile.warnings.iter().map(|problem| problem_line("warning", problem));
        let lines = profile.explanation.iter().cloned().chain(run).chain(errors).chain(warnings);
        lines.fold(format!("{}: {verdict}", one_line(name)), |report, line| report + "\n  " + &one_line(&line))
    }
}

fn problem_line(kind: &str, Problem { field, message, .. }: &Problem) -> String {
    if field.is_empty() { format!("{kind}: {message}") } else { format!("{kind} at {field}: {message}") }
}
