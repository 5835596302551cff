use std::fs;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use crate::cli::terminal;
use crate::components::inspect::{self, File};
use crate::components::{folder, grants};
use crate::host::Host;

/// Uninstall a component and forget its grants; any built-in that it replaced comes back
#[derive(clap::Args)]
#[command(after_help = "Example:\n  demitasse component remove my-detector")]
pub struct Args {
    /// From `demitasse component list`
    name: String,
}

pub fn run(host: &Arc<Host>, Args { name }: Args) -> Result<ExitCode> {
    let path = folder::path(&host.settings, &name);
    if !(inspect::is_name(&name) && path.symlink_metadata().is_ok()) {
        ensure!(host.components.built_in().named(&name).is_none(), "'{name}' is built in, so it can only be replaced");
        anyhow::bail!("no component called '{name}' is installed; `demitasse component list` shows those that are");
    }
    if path.is_file()
        && let Ok(file) = File::read(&path)
    {
        grants::revoke(&host.settings, &file.hash)?;
    }
    fs::remove_file(&path).with_context(|| format!("cannot remove {}", path.display()))?;
    super::audit(host, "component remove", "remove component", &name);
    terminal::print(&format!("Removed {name}."))?;
    Ok(ExitCode::SUCCESS)
}
