//! MCP over streamable HTTP.

use std::net::{SocketAddr, ToSocketAddrs};
use std::sync::Arc;

use anyhow::{Context, Result};
use axum::body::{Body, Bytes};
use axum::extract::DefaultBodyLimit;
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::IntoResponse;
use axum::routing::any;
use axum::{Extension, Router};
use rmcp::model::{ClientJsonRpcMessage, ClientRequest};
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};

use super::access::{Door, MayWrite, NEEDS_TOKEN};
use crate::cli::terminal;
use crate::host::Host;
use crate::mcp::Server;

const PATH: &str = "/mcp";
const BODY_LIMIT: usize = 4 << 20;

/// Prints its URL, then serves for good.
pub fn serve(host: &Arc<Host>, address: &str) -> Result<()> {
    let found = address.to_socket_addrs().ok().and_then(|found| found.min_by_key(SocketAddr::is_ipv6));
    let address =
        found.with_context(|| format!("'{address}' is not an address with a port, such as 127.0.0.1:8000"))?;
    let door = Door::open(host, address, "mcp-token")?;
    terminal::print(&door.link(PATH))?;
    host.runtime.block_on(door.serve(routes(host)))
}

fn routes(host: &Arc<Host>) -> Router {
    let (server, host) = (Server { host: host.clone() }, host.clone());
    // The door has checked Host and Origin.
    let config = StreamableHttpServerConfig::default().disable_allowed_hosts();
    let service = StreamableHttpService::new(move || Ok(server.clone()), Arc::<LocalSessionManager>::default(), config);
    let answer = move |Extension(may_write): Extension<MayWrite>, head: Parts, body: Bytes| async move {
        if !may_write.0 && serde_json::from_slice(&body).is_ok_and(|message| writes(&host, &message)) {
            return (StatusCode::FORBIDDEN, NEEDS_TOKEN).into_response();
        }
        service.handle(axum::http::Request::from_parts(head, Body::from(body))).await.into_response()
    };
    Router::new().route(PATH, any(answer)).layer(DefaultBodyLimit::max(BODY_LIMIT))
}

/// An answer to a question of ours may be an approval, so it counts as a write, as does a call that carries one.
fn writes(host: &Host, message: &ClientJsonRpcMessage) -> bool {
    match message {
        ClientJsonRpcMessage::Request(message) => match &message.request {
            ClientRequest::CallToolRequest(call) => {
                call.params.input_responses.is_some() || !MayWrite(false).may_call(host, &call.params.name)
            }
            _ => false,
        },
        ClientJsonRpcMessage::Notification(_) => false,
        _ => true,
    }
}
