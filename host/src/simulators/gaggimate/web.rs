//! The firmware's HTTP routes.

use std::io::{self, Write};
use std::net::SocketAddr;
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::extract::{ConnectInfo, Path, Request, State, WebSocketUpgrade};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use flate2::write::GzEncoder;
use futures_util::{StreamExt, stream};
use serde_json::{Value, json};

use super::trouble::Kind;
use super::{SIMULATED_HEADER, Simulator, socket};

pub fn routes(simulator: &Simulator) -> Router<Simulator> {
    Router::new()
        .route("/ws", get(upgrade))
        .route("/api/status", get(status))
        .route("/api/history/{file}", get(history))
        .fallback(async || page())
        .layer(middleware::from_fn_with_state(simulator.clone(), intercept))
}

async fn upgrade(State(simulator): State<Simulator>, upgrade: WebSocketUpgrade) -> Response {
    upgrade.max_message_size(64 << 10).on_upgrade(|stream| socket::attend(simulator, stream))
}

async fn status(State(simulator): State<Simulator>) -> Json<Value> {
    let target = simulator.state().target_temperature();
    Json(json!({"mode": 1, "tt": target, "ct": target}))
}

async fn history(State(simulator): State<Simulator>, Path(file): Path<String>) -> Response {
    let state = simulator.state();
    let found = match file.split_once('.') {
        Some(("index", "bin")) => {
            Some(state.history.index().ok_or((StatusCode::NOT_FOUND, "Index not found")).into_response())
        }
        Some((id, "slog")) if id.len() == 6 => {
            let shot = id.parse().ok().and_then(|id| state.history.shots.get(&id));
            shot.filter(|shot| !shot.entry.deleted).map(|shot| shot.file.clone().into_response())
        }
        Some((id, "json")) => state.notes.get(id).map(|note| Json(note).into_response()),
        _ => None,
    };
    found.unwrap_or_else(page)
}

/// What the firmware sends, with status 200, for whatever it does not have.
fn page() -> Response {
    let mut packed = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    let page = packed.write_all(b"<!doctype html><title>GaggiMate</title><p>This machine is simulated.");
    let page = page.and_then(|()| packed.finish()).expect("memory takes any write");
    ([(header::CONTENT_TYPE, "text/html"), (header::CONTENT_ENCODING, "gzip")], page).into_response()
}

async fn intercept(
    State(simulator): State<Simulator>,
    ConnectInfo(client): ConnectInfo<SocketAddr>,
    request: Request,
    next: Next,
) -> Response {
    let line = format!("{} {}", request.method(), request.uri());
    let mut response = match simulator.receive(&line, json!({"http": line, "client_port": client.port()})).await {
        Some(Kind::Stall) => std::future::pending().await,
        Some(Kind::Updating) => StatusCode::SERVICE_UNAVAILABLE.into_response(),
        Some(Kind::Drop) => Body::from_stream(stream::iter([broken()])).into_response(),
        Some(Kind::Cut) => cut_short(next.run(request).await).await,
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
