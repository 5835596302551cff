use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Result;
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use rmcp::transport::async_rw::AsyncRwTransport;

use crate::host::Host;
use crate::roasting::ShutdownGuard;
use crate::roasting::client::Watched;
use crate::{components, mcp, roasting, web};
use demitasse_settings::Area;

/// Run the MCP server on stdin and stdout
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  demitasse serve\n  demitasse serve --demo --http 127.0.0.1:8000")]
pub struct Args {
    /// Offer only one half of the tools
    #[arg(long)]
    pub only: Option<Area>,
    /// Serve streamable HTTP instead, at an address such as 127.0.0.1:8000, and print its URL
    #[arg(long, value_name = "ADDR")]
    http: Option<String>,
    /// Serve the local page too, on this port of 127.0.0.1 [default: 7093]
    #[arg(long, value_name = "PORT")]
    web: Option<Option<u16>>,
}

pub fn run(host: &Arc<Host>, args: Args) -> Result<ExitCode> {
    let _guard = ShutdownGuard::resident(&host.roasting);
    roasting::abandoned::watch(&host.roasting);
    if let Err(unknown) = super::doctor::names(&host.settings) {
        tracing::warn!("{unknown}");
    }
    if host.settings.only != Some(Area::Espresso) {
        roasting::options::report_problems(&host.settings);
    }
    components::watch(host);
    host.runtime.spawn(host.espresso.notes.clone().keep_delivering());
    if let Some(port) = args.web {
        web::local::start_alongside(host, port.unwrap_or(web::local::DEFAULT_PORT));
    }
    if let Some(address) = args.http {
        return web::mcp::serve(host, &address).map(|()| ExitCode::SUCCESS);
    }
    let server = mcp::Server { host: host.clone() };
    host.runtime.block_on(async {
        let (input, output) = rmcp::transport::io::stdio_pipes();
        let transport = AsyncRwTransport::new_server(
            Watched::new(&host.roasting.roaster, input),
            Watched::new(&host.roasting.roaster, output),
        );
        match server.serve(transport.with_max_line_length(mcp::MESSAGE_LIMIT)).await {
            Err(ServerInitializeError::ConnectionClosed(_)) => {}
            serving => drop(serving?.waiting().await?),
        }
        Ok(ExitCode::SUCCESS)
    })
}
