use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::terminal;
use crate::host::Host;
use crate::journal::knowledge;
use crate::store::files;

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the assistant's skills, or install them as SKILL.md files
    #[command(after_help = "Example:\n  demitasse skills --install ~/.claude/skills")]
    Skills {
        /// Write each to FOLDER/NAME/SKILL.md
        #[arg(long, value_name = "FOLDER")]
        install: Option<PathBuf>,
        /// Overwrite skills of the same names that differ
        #[arg(long, requires = "install")]
        replace: bool,
    },
    /// Print the assistant's instructions, for a client that ignores a server's own
    Instructions,
}

pub fn run(_host: &Arc<Host>, command: Command) -> Result<ExitCode> {
    match command {
        Command::Instructions => terminal::print(&knowledge::instructions(None))?,
        Command::Skills { install: Some(folder), replace } => install(&folder, replace)?,
        Command::Skills { install: None, .. } => {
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
