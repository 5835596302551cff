//! Printing for, and asking, the person at the terminal.

use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, ensure};

/// Text from files and components, made unable to move the cursor or recolour the screen.
pub fn printable(text: &str) -> String {
    text.replace(|letter: char| letter.is_control() && !"\n\t".contains(letter), "\u{fffd}")
}

/// The same, and unable to forge another line.
pub fn one_line(text: &str) -> String {
    printable(&text.replace(['\n', '\t'], " "))
}

/// Prints a line or more. Unlike `println!`, it returns an error when the reader has gone.
pub fn print(text: &str) -> Result<()> {
    Ok(writeln!(io::stdout().lock(), "{}", printable(text.trim_end()))?)
}

pub fn print_json(value: &impl serde::Serialize) -> Result<()> {
    Ok(writeln!(io::stdout().lock(), "{}", printable_json(&serde_json::to_string_pretty(value)?))?)
}

/// The same JSON with no control character: serde leaves those from U+007F to U+009F, which a terminal may obey.
pub fn printable_json(json: &str) -> String {
    let is_control = |letter: char| ('\u{7f}'..='\u{9f}').contains(&letter);
    let escaped = |piece: &str| match piece.char_indices().next_back() {
        Some((at, last)) if is_control(last) => format!("{}\\u{:04x}", &piece[..at], u32::from(last)),
        _ => piece.to_owned(),
    };
    json.split_inclusive(is_control).map(escaped).collect()
}

/// Prints each file's report, then each error, and fails if there was one.
pub fn print_reports(reports: &[Result<String>]) -> Result<ExitCode> {
    print(&reports.iter().flatten().map(String::as_str).collect::<Vec<_>>().join("\n"))?;
    for error in reports.iter().filter_map(|report| report.as_ref().err()) {
        eprintln!("error: {}", one_line(&format!("{error:#}")));
    }
    Ok(exit_code(reports.iter().all(Result::is_ok)))
}

/// Rows as left-aligned columns.
pub fn table<const COLUMNS: usize>(rows: &[[String; COLUMNS]]) -> String {
    let widths: [usize; COLUMNS] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    let line = |row: &[String; COLUMNS]| {
        let cells: String = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}  ")).collect();
        format!("{}\n", one_line(cells.trim_end()))
    };
    rows.iter().map(line).collect()
}

/// Asks a person. With no terminal there is no person to ask, so it fails.
pub fn confirm(question: &str) -> Result<bool> {
    ensure!(io::stdin().is_terminal(), "this needs a person's answer; run the command in a terminal");
    eprint!("{} [y/N] ", printable(question));
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    Ok(["y", "yes"].contains(&answer.trim().to_lowercase().as_str()))
}

pub fn check_is_free(output: &Path, force: bool) -> Result<()> {
    let is_taken = output.metadata().is_ok_and(|existing| !existing.is_file() || existing.len() > 0);
    ensure!(force || !is_taken, "{} exists; pick another name, or pass --force to replace it", output.display());
    Ok(())
}

pub fn exit_code(succeeded: bool) -> ExitCode {
    if succeeded { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
