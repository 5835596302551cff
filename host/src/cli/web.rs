use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Result;

use super::terminal;
use crate::host::Host;
use crate::store::files;
use crate::web::page;

/// Open the local page, or write the shot analyzer as a static site
#[derive(clap::Args)]
pub struct Args {
    /// Write the analyzer to this folder as one index.html, which needs no server
    #[arg(long, value_name = "DIR")]
    export: PathBuf,
}

pub fn run(host: &Arc<Host>, args: Args) -> Result<ExitCode> {
    let file = args.export.join("index.html");
    files::replace(&file, page::standalone(host)?.as_bytes())?;
    terminal::print(&format!("Wrote {}. Open it in a browser, or put it on any static host.", file.display()))?;
    Ok(ExitCode::SUCCESS)
}
