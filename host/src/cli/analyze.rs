//! `demitasse analyze`: shot files in, a report or JSON out.

mod json;
mod plot;
pub mod report;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Result, anyhow};
use rayon::prelude::*;
use serde_json::value::RawValue;
use walkdir::WalkDir;

use super::terminal;
use crate::contract::figures::Group;
use crate::contract::shots::{Report, Shot};
use crate::host::Host;
use crate::pure::shots::{DECODE, DIAGNOSE};
use crate::sandbox::Call;
use crate::store::files;

pub const MAX_FILE_MIB: u64 = 16;
const EXTENSIONS: [&str; 3] = ["slog", "json", "shot"];

/// Analyze espresso shots from GaggiMate, Gaggiuino or Decent files
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  demitasse analyze my-shot.slog\n  demitasse analyze history/ --json")]
pub struct Args {
    /// Shot files, or folders to search for .slog, .json and .shot files
    #[arg(required = true, value_name = "FILE")]
    paths: Vec<PathBuf>,
    /// Print an array with one object for each file, in order
    #[arg(long)]
    json: bool,
}

pub fn run(host: &Arc<Host>, args: Args) -> Result<ExitCode> {
    let call = Call::new(host, "analyze");
    let files: Vec<_> = args.paths.iter().flat_map(|path| shot_files(path)).collect();
    let analyses = files.into_par_iter().map(|(path, found)| {
        let analysis = found.and_then(|()| analyze(&call, &path));
        (path.display().to_string(), analysis)
    });
    if args.json {
        // Each becomes text at once, which takes a fraction of the memory that its tree does.
        let written = |(name, analysis): (String, Result<_>)| -> Result<_> {
            let is_ok = analysis.is_ok();
            let text = serde_json::to_string_pretty(&json::object(name, analysis))?;
            Ok((is_ok, RawValue::from_string(text.replace('\n', "\n  "))?))
        };
        let (are_ok, objects): (Vec<_>, Vec<_>) = analyses.map(written).collect::<Result<_>>()?;
        terminal::print_json(&objects)?;
        return Ok(terminal::exit_code(!are_ok.contains(&false)));
    }

    let render = |(name, analysis): (String, Result<_>)| match analysis {
        Ok((shot, report)) => Ok(report::render(&name, &shot, &report)),
        Err(error) if error.to_string() == format!("cannot read {name}") => Err(format!("{error:#}")),
        Err(error) => Err(format!("{name}: {error:#}")),
    };
    let reports: Vec<_> = analyses.map(render).collect();
    terminal::print(&reports.iter().flatten().map(String::as_str).collect::<Vec<_>>().join("\n"))?;
    for error in reports.iter().filter_map(|report| report.as_ref().err()) {
        eprintln!("error: {}", terminal::one_line(error));
    }
    Ok(terminal::exit_code(reports.iter().all(Result::is_ok)))
}

/// A file as it is, or a folder's shot files by name. What could not be listed comes with its error.
pub fn shot_files(path: &Path) -> Vec<(PathBuf, Result<()>)> {
    if !path.is_dir() {
        return vec![(path.into(), Ok(()))];
    }
    let is_shot_file = |path: &Path| {
        path.extension().is_some_and(|found| EXTENSIONS.iter().any(|known| found.eq_ignore_ascii_case(known)))
            && path.is_file()
    };
    let mut files: Vec<_> = WalkDir::new(path)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(|entry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b"."))
        .filter_map(|entry| match entry {
            Ok(entry) => is_shot_file(entry.path()).then(|| (entry.into_path(), Ok(()))),
            Err(error) => Some((error.path().unwrap_or(path).into(), Err(anyhow!("{error}")))),
        })
        .collect();
    if files.is_empty() {
        files.push((path.into(), Err(anyhow!("this folder has no .slog, .json or .shot file"))));
    }
    files
}

pub fn analyze(call: &Call, path: &Path) -> Result<(Shot, Report)> {
    analyze_bytes(call, files::read_at_most(path, MAX_FILE_MIB)?)
}

pub fn analyze_bytes(call: &Call, bytes: Vec<u8>) -> Result<(Shot, Report)> {
    let shot = call.run(&DECODE, (bytes,))?.map_err(|error| anyhow!("{}", error.message()))?;
    let report = call.run(&DIAGNOSE, (shot.clone(),))?;
    Ok((shot, report))
}

fn find_group<'a>(groups: &'a [Group], name: &str) -> Option<&'a Group> {
    groups.iter().find(|group| group.name == name)
}
