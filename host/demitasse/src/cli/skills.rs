use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};

use super::terminal;
use crate::knowledge;
use demitasse_store::files;

/// List the assistant's skills, or install them as SKILL.md files
#[derive(clap::Args)]
#[command(after_help = "Example:\n  demitasse skills --install ~/.claude/skills")]
pub struct Args {
    /// Write each to FOLDER/NAME/SKILL.md
    #[arg(long, value_name = "FOLDER")]
    install: Option<PathBuf>,
    /// Overwrite skills of the same names that differ
    #[arg(long, requires = "install")]
    replace: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    match args.install {
        Some(folder) => install(&folder, args.replace)?,
        None => {
            let rows = knowledge::skills(None).into_iter().map(|skill| [skill.about.name, skill.about.description]);
            terminal::print(&terminal::table(&rows.collect::<Vec<_>>()))?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn install(folder: &Path, replace: bool) -> Result<()> {
    let skills = knowledge::skills(None);
    let wanted: Vec<_> =
        skills.iter().map(|skill| (folder.join(&skill.about.name).join("SKILL.md"), skill.file)).collect();
    for (path, text) in &wanted {
        ensure!(
            replace || !path.exists() || std::fs::read(path)? == text.as_bytes(),
            "{} is there already and differs, so nothing was installed. Move it, or add --replace",
            path.display()
        );
    }
    for (path, text) in &wanted {
        files::replace(path, text.as_bytes())?;
    }
    terminal::print(&format!("Installed {} skills in {}", wanted.len(), folder.display()))
}
