//! The shot model inside the sandbox, on real shots and profiles if they are at hand.

use std::fs;
use std::path::Path;

use crate::espresso::shot_files;
use crate::measure::{logged_us, median};
use crate::support::{Home, Ran, corpus, repository};
use crate::table::{Table, Target};

const RUNS: usize = 5;

pub fn run(table: &mut Table) {
    let home = Home::new();
    let fits = each_file_ms(&home, &["analyze", "--json"], &shot_files(&home), "ran shot-model.fit-shot");
    rows(table, "A fit", "shots", fits, 3.0);

    let profiles = corpus("espresso/gaggimate-profiles").unwrap_or_else(|| repository().join("knowledge/templates"));
    let dry_runs = each_file_ms(&home, &["profile", "check", "--json"], &profiles, "ran shot-model.dry-run");
    rows(table, "A dry run", "profiles", dry_runs, 20.0);
}

/// The median time of `step`, with the start of its instance, for each file that takes it.
fn each_file_ms(home: &Home, command: &[&str], folder: &Path, step: &str) -> Vec<f64> {
    let times = fs::read_dir(folder).unwrap().filter_map(|entry| {
        let file = entry.unwrap().path();
        let run = |_| Ran::from(home.command().env("DEMITASSE_LOG", "debug").args(command).arg(&file)).stderr;
        let log: String = (0..RUNS).map(run).collect();
        log.contains(step).then(|| logged_us(&log, &["started shot-model", step]) / 1e3)
    });
    times.collect()
}

fn rows(table: &mut Table, measure: &str, inputs: &str, times_ms: Vec<f64>, most_ms: f64) {
    let slowest = times_ms.iter().copied().fold(0.0, f64::max);
    let label = format!("{measure} in the sandbox, median of {} {inputs}", times_ms.len());
    table.row(&label, "ms", median(times_ms), None, Target::AtMost(most_ms));
    table.row("The slowest of them", "ms", slowest, None, Target::AtMost(most_ms));
}
