//! The routes under `/simulator`: what a person would do at the machine, and a view of the wire.

use axum::extract::State;
use axum::routing::{get, post};
use axum::{Json, Router};
use serde_json::{Value, json};

use super::Simulator;
use super::condition::Condition;
use super::history::History;
use crate::pull;

pub fn routes() -> Router<Simulator> {
    Router::new()
        .route("/shot", pull::control(Simulator::pull))
        .route("/finish", post(async |State(simulator): State<Simulator>| simulator.state().finish_shot()))
        .route("/reset", post(reset))
        .route("/condition", post(set_condition))
        .route("/save-as-new", post(save_as_new))
        .route("/request", post(request))
        .route("/wire", get(wire))
}

/// As after flashing: no shots, no notes, and numbers start again.
async fn reset(State(simulator): State<Simulator>) {
    let mut state = simulator.state();
    state.history = History::default();
    state.notes.clear();
}

async fn set_condition(State(simulator): State<Simulator>, Json(condition): Json<Condition>) {
    simulator.state().condition = condition;
}

async fn save_as_new(State(simulator): State<Simulator>) -> Json<Option<Value>> {
    Json(simulator.state().profiles.copy_active())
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
