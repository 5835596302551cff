//! The firmware's HTTP routes.

use std::io::Write;

use axum::extract::{Path, State, WebSocketUpgrade};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use flate2::write::GzEncoder;
use serde_json::{Value, json};

use super::{Simulator, socket};

pub fn routes() -> Router<Simulator> {
    Router::new()
        .route("/ws", get(upgrade))
        .route("/api/status", get(status))
        .route("/api/history/{file}", get(history))
        .fallback(async || page())
}

async fn upgrade(State(simulator): State<Simulator>, upgrade: WebSocketUpgrade) -> Response {
    upgrade.max_message_size(64 << 10).on_upgrade(|stream| socket::attend(simulator, stream))
}

async fn status(State(simulator): State<Simulator>) -> Json<Value> {
    let state = simulator.state();
    let target = state.target_temperature();
    Json(json!({"mode": state.condition.mode, "tt": target, "ct": target}))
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
