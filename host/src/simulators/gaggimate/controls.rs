//! The routes under `/simulator`: what a person would do at the machine, and a view of the wire.

use axum::extract::State;
use axum::http::StatusCode;
use axum::routing::{get, post};
use axum::{Json, Router};
use serde_json::{Value, json};

use super::history::History;
use super::{Pull, Simulator};

pub fn routes() -> Router<Simulator> {
    Router::new()
        .route("/shot", post(shot))
        .route("/finish", post(async |State(simulator): State<Simulator>| simulator.state().finish_shot()))
        .route("/reset", post(reset))
        .route("/request", post(request))
        .route("/wire", get(wire))
}

async fn shot(State(simulator): State<Simulator>, Json(pull): Json<Pull>) -> Result<Json<Value>, (StatusCode, String)> {
    let id = simulator.pull(&pull).map_err(|error| (StatusCode::BAD_REQUEST, format!("{error:#}")))?;
    Ok(Json(json!({"id": id})))
}

/// As after flashing: no shots, no notes, and numbers start again.
async fn reset(State(simulator): State<Simulator>) {
    let mut state = simulator.state();
    state.history = History::default();
    state.notes.clear();
}

/// A WebSocket request as the machine's own web page would make it: not logged, and never troubled.
async fn request(State(simulator): State<Simulator>, Json(request): Json<Value>) -> Json<Option<Value>> {
    Json(simulator.state().answer(&request))
}

async fn wire(State(simulator): State<Simulator>) -> Json<Value> {
    let state = simulator.state();
    let open = state.sockets.iter().filter(|socket| !socket.is_closed()).count();
    Json(
        json!({"requests": *simulator.network.wire.lock(), "sockets_open": open, "sockets_opened": state.sockets_opened}),
    )
}
