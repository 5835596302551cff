use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Result;
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;

use crate::host::Host;
use crate::roasting::Stay;
use crate::roasting::client::Watched;
use crate::settings::Area;
use crate::{components, machine, mcp, roasting};

/// Run the MCP server on stdin and stdout
#[derive(clap::Args)]
pub struct Args {
    /// Offer only one half of the tools
    #[arg(long)]
    pub only: Option<Area>,
}

pub fn run(host: &Arc<Host>, _args: Args) -> Result<ExitCode> {
    let _stay = Stay::resident(host);
    if host.settings.only != Some(Area::Espresso) {
        roasting::report_settings(&host.settings);
    }
    components::watch(host);
    machine::start(host);
    let server = mcp::Server { host: host.clone() };
    host.runtime.block_on(async {
        let (input, output) = rmcp::transport::io::stdio_pipes();
        match server.serve((Watched::new(host, input), Watched::new(host, output))).await {
            Err(ServerInitializeError::ConnectionClosed(_)) => {}
            serving => drop(serving?.waiting().await?),
        }
        Ok(ExitCode::SUCCESS)
    })
}
