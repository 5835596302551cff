use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Result, ensure};
use rayon::prelude::*;
use serde_json::{Value, json};

use crate::cli::{analyze, terminal};
use demitasse_contract::figures::Finding;
use demitasse_sandbox::{Call, DIAGNOSTICS, Sandbox};

/// Findings of one name this close in time are the same event.
const SAME_MOMENT_S: f32 = 1.0;

/// Show which findings a detector would add or take away, without installing it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  demitasse component diff my_detector.wasm history/")]
pub struct Args {
    /// The candidate's .wasm file
    file: PathBuf,
    /// Shot files or folders
    #[arg(required = true)]
    shots: Vec<PathBuf>,
    /// Print an array with one object for each shot
    #[arg(long)]
    json: bool,
}

struct Difference {
    lost: Vec<Finding>,
    gained: Vec<Finding>,
}

pub fn run(sandbox: &Sandbox, args: Args) -> Result<ExitCode> {
    let (_, candidate) = super::open(sandbox, &args.file)?;
    ensure!(
        candidate.description.exports(DIAGNOSTICS),
        "{} does not export shot-diagnostics, so it has no findings to compare",
        args.file.display()
    );
    let installed = sandbox.call("component diff");
    let candidate = sandbox.call_with(Arc::new(installed.catalog.with(Arc::new(candidate))?), "component diff");

    let files: Vec<_> = args.shots.iter().flat_map(|path| analyze::shot_files(path)).collect();
    let compared: Vec<_> = files
        .into_par_iter()
        .map(|(path, found)| (path.display().to_string(), found.and_then(|()| compare(&installed, &candidate, &path))))
        .collect();
    if args.json {
        terminal::print_json(&compared.iter().map(|(file, difference)| to_json(file, difference)).collect::<Value>())?;
    } else {
        terminal::print(&to_text(&compared))?;
    }
    Ok(terminal::exit_code(compared.iter().all(|(_, difference)| difference.is_ok())))
}

fn compare(installed: &Call, candidate: &Call, path: &Path) -> Result<Difference> {
    let ((shot, before), (judged, after)) = (analyze::analyze(installed, path)?, analyze::analyze(candidate, path)?);
    for warning in judged.warnings.iter().filter(|warning| !shot.warnings.contains(warning)) {
        eprintln!("{}", terminal::one_line(&format!("{}: {warning}", path.display())));
    }
    let (before, after) = (before.findings, after.findings);
    Ok(Difference { lost: missing_from(&after, &before), gained: missing_from(&before, &after) })
}

fn missing_from(others: &[Finding], findings: &[Finding]) -> Vec<Finding> {
    let is_same = |one: &Finding, other: &Finding| {
        let coincide = match (one.at_s, other.at_s) {
            (Some(one), Some(other)) => (one - other).abs() <= SAME_MOMENT_S,
            (one, other) => one == other,
        };
        one.name == other.name && one.severity == other.severity && coincide
    };
    findings.iter().filter(|finding| !others.iter().any(|other| is_same(finding, other))).cloned().collect()
}

fn to_json(file: &str, difference: &Result<Difference>) -> Value {
    let list = |findings: &[Finding]| findings.iter().map(Finding::to_json).collect::<Value>();
    match difference {
        Ok(Difference { lost, gained }) => json!({"file": file, "lost": list(lost), "gained": list(gained)}),
        Err(error) => json!({"file": file, "error": format!("{error:#}")}),
    }
}

fn to_text(compared: &[(String, Result<Difference>)]) -> String {
    let line = |sign: char, finding: &Finding| {
        let when = finding.at_s.map(|at| format!(" at {at:.1} s")).unwrap_or_default();
        format!("  {sign} {}{when}: {}\n", finding.name, finding.message)
    };
    let (mut text, mut differing, mut failed) = (String::new(), 0, 0);
    for (file, difference) in compared {
        match difference {
            Ok(Difference { lost, gained }) if lost.is_empty() && gained.is_empty() => {}
            Ok(Difference { lost, gained }) => {
                differing += 1;
                text += &format!("{file}\n");
                text.extend(lost.iter().map(|finding| line('-', finding)));
                text.extend(gained.iter().map(|finding| line('+', finding)));
            }
            Err(error) => {
                failed += 1;
                text += &format!("{file}\n  error: {error:#}\n");
            }
        }
    }
    let shots = compared.len();
    text + &format!(
        "{differing} of {shots} shots differ (+ only the candidate finds it, - it misses it); {failed} failed."
    )
}
