use std::fs;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};

use crate::cli::terminal;
use demitasse_sandbox::{DIAGNOSTICS, File, Sandbox, is_name};
use demitasse_store::Audit;

/// Uninstall a component and forget its grants; any built-in that it replaced comes back
#[derive(clap::Args)]
#[command(after_help = "Example:\n  demitasse component remove my-detector")]
pub struct Args {
    /// From `demitasse component list`
    name: String,
}

pub fn run(sandbox: &Sandbox, audit: &Audit, Args { name }: Args) -> Result<ExitCode> {
    let path = sandbox.installed_path(&name);
    if !(is_name(&name) && path.symlink_metadata().is_ok()) {
        ensure!(sandbox.built_in().named(&name).is_none(), "'{name}' is built in, so it can only be replaced");
        anyhow::bail!("no component called '{name}' is installed; `demitasse component list` shows those that are");
    }
    if path.is_file()
        && let Ok(file) = File::read(&path)
    {
        sandbox.revoke(&file.hash)?;
    }
    fs::remove_file(&path).with_context(|| format!("cannot remove {}", path.display()))?;
    super::record(audit, "component remove", "remove component", &name);
    terminal::print(&format!("Removed {name}."))?;
    let catalog = sandbox.current();
    if let [one, other] = Vec::from_iter(catalog.detectors().map(|detector| &detector.name))[..]
        && [one, other].contains(&&name)
    {
        let left = if *one == name { other } else { one };
        terminal::print(&format!("{left} is the only detector now, so it replaces the built-in {DIAGNOSTICS}."))?;
    }
    Ok(ExitCode::SUCCESS)
}
