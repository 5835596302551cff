//! What lies between a simulated espresso machine and its clients: a port, a log of requests, delay and trouble.

use std::collections::VecDeque;
use std::io;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use axum::body::{Body, Bytes};
use axum::extract::{ConnectInfo, Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::serve::ListenerExt;
use axum::{Json, Router};
use demitasse_contract::SIMULATED_HEADER;
use futures_util::{StreamExt, stream};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::runtime::Handle;

use super::trouble::{Kind, Trouble};

const WIRE_LIMIT: usize = 10_000;

#[derive(Default, clap::Args)]
#[group(id = "network")]
pub struct Options {
    /// The port on 127.0.0.1; by default any free one
    #[arg(long, default_value_t = 0, hide_default_value = true)]
    port: u16,
    /// Wait this long before every answer
    #[arg(long, value_name = "MS", default_value_t = 0)]
    delay_ms: u64,
}

pub struct Network {
    port: u16,
    delay: Duration,
    trouble: Mutex<Option<Trouble>>,
    /// The latest requests from clients.
    pub wire: Mutex<VecDeque<Value>>,
}

impl Network {
    pub fn new(options: &Options) -> Arc<Self> {
        let (trouble, wire) = Default::default();
        Arc::new(Self { port: options.port, delay: Duration::from_millis(options.delay_ms), trouble, wire })
    }

    /// Serves the firmware's routes, and under `/simulator` the controls, which are never logged or troubled.
    pub fn serve(self: &Arc<Self>, runtime: &Handle, firmware: Router, controls: Router) -> Result<SocketAddr> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, self.port))
            .with_context(|| format!("cannot listen on port {}; leave out --port to take a free one", self.port))?;
        listener.set_nonblocking(true)?;
        let address = listener.local_addr()?;
        let _inside = runtime.enter();
        let listener = tokio::net::TcpListener::from_std(listener)?.tap_io(|stream| drop(stream.set_nodelay(true)));
        let controls = controls.route("/trouble", post(set_trouble).with_state(self.clone()));
        let routes =
            firmware.layer(middleware::from_fn_with_state(self.clone(), intercept)).nest("/simulator", controls);
        runtime.spawn(axum::serve(listener, routes.into_make_service_with_connect_info::<SocketAddr>()).into_future());
        Ok(address)
    }

    pub fn silences_status(&self) -> bool {
        self.trouble.lock().as_ref().is_some_and(Trouble::silences_status)
    }

    /// Logs a request, and decides what goes wrong with it.
    pub async fn receive(&self, name: &str, request: Value) -> Option<Kind> {
        self.log(request);
        let trouble = self.trouble.lock().as_mut().and_then(|trouble| trouble.strike(name));
        if !self.delay.is_zero() {
            tokio::time::sleep(self.delay).await;
        }
        trouble
    }

    fn log(&self, request: Value) {
        let mut wire = self.wire.lock();
        if wire.len() == WIRE_LIMIT {
            wire.pop_front();
        }
        wire.push_back(request);
    }
}

async fn set_trouble(State(network): State<Arc<Network>>, Json(trouble): Json<Option<Trouble>>) {
    *network.trouble.lock() = trouble;
}

async fn intercept(
    State(network): State<Arc<Network>>,
    ConnectInfo(client): ConnectInfo<SocketAddr>,
    request: Request,
    next: Next,
) -> Response {
    let line = format!("{} {}", request.method(), request.uri());
    let mut response = match network.receive(&line, json!({"http": line, "client_port": client.port()})).await {
        Some(Kind::Stall) => std::future::pending().await,
        Some(Kind::Updating) => StatusCode::SERVICE_UNAVAILABLE.into_response(),
        Some(Kind::Drop) => Body::from_stream(stream::iter([broken()])).into_response(),
        Some(Kind::Cut) => cut_short(next.run(request).await).await,
        Some(Kind::Forget) if !request.method().is_safe() => StatusCode::OK.into_response(),
        Some(Kind::Forget) | None => next.run(request).await,
    };
    response.headers_mut().insert(SIMULATED_HEADER, HeaderValue::from_static("true"));
    response
}

async fn cut_short(response: Response) -> Response {
    let whole = axum::body::to_bytes(response.into_body(), usize::MAX).await.unwrap_or_default();
    // The pause lets the first half leave before the connection is torn down.
    let end = stream::once(tokio::time::sleep(Duration::from_millis(5))).map(|()| broken());
    let half = stream::iter([Ok(whole.slice(..whole.len() / 2))]).chain(end);
    ([(header::CONTENT_LENGTH, whole.len().max(1))], Body::from_stream(half)).into_response()
}

/// An error in a body makes the server close the connection.
fn broken() -> io::Result<Bytes> {
    Err(io::ErrorKind::ConnectionAborted.into())
}
