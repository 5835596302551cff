//! The routes under `/simulator`: what a person would do at the machine, and a view of the wire.

use axum::extract::{Path, State};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde_json::{Value, json};

use super::Simulator;
use crate::simulators::pull;

pub fn routes() -> Router<Simulator> {
    let wire = async |State(simulator): State<Simulator>| Json(json!({"requests": *simulator.network.wire.lock()}));
    Router::new()
        .route("/shot", pull::control(Simulator::pull))
        .route("/finish", post(async |State(simulator): State<Simulator>| simulator.state.lock().finish_shot()))
        .route("/reset", post(async |State(simulator): State<Simulator>| simulator.state.lock().shots.clear()))
        .route("/profile/{id}", post(profile))
        .route("/wire", get(wire))
}

async fn profile(
    State(simulator): State<Simulator>,
    Path(id): Path<u32>,
    Json(profile): Json<serde_json::Map<String, Value>>,
) {
    simulator.state.lock().store(id, profile.into());
}
