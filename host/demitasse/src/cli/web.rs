use std::net::{IpAddr, Ipv4Addr};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Result;

use super::{output, terminal};
use crate::components;
use crate::host::Host;
use crate::roasting::{ShutdownGuard, abandoned};
use crate::web::{local, page};
use demitasse_store::files;

/// Serve the local page and print its address, or write the shot analyzer as a static site
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  demitasse web --demo\n  demitasse web --export site")]
pub struct Args {
    /// 0 takes any free port
    #[arg(long, value_name = "N", default_value_t = local::DEFAULT_PORT)]
    port: u16,
    /// For a phone: this computer's address on the home network. Reading then needs the token too
    #[arg(long, value_name = "IP", default_value_t = Ipv4Addr::LOCALHOST.into())]
    bind: IpAddr,
    /// Write the analyzer to this folder as one index.html, which needs no server
    #[arg(long, value_name = "DIR", conflicts_with_all = ["port", "bind"])]
    export: Option<PathBuf>,
    /// Replace that folder's index.html even if it is not an earlier export
    #[arg(long, requires = "export")]
    force: bool,
}

impl Args {
    pub fn serves(&self) -> bool {
        self.export.is_none()
    }
}

pub fn run(host: &Arc<Host>, args: Args) -> Result<ExitCode> {
    if let Some(folder) = args.export {
        let file = folder.join("index.html");
        output::check(&file, page::MARK, args.force)?;
        files::replace(&file, page::standalone(host)?.as_bytes())?;
        terminal::print(&format!("Wrote {}. Open it in a browser, or put it on any static host.", file.display()))?;
        return Ok(ExitCode::SUCCESS);
    }

    let _guard = ShutdownGuard::one_shot(&host.roasting);
    abandoned::watch(&host.roasting);
    components::watch(host);
    host.runtime.spawn(host.espresso.notes.clone().keep_delivering());
    local::serve(host, (args.bind, args.port).into())?;
    Ok(ExitCode::SUCCESS)
}
