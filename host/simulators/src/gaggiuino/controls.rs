//! The routes under `/simulator`: what a person would do at the machine, and a view of the wire.

use axum::extract::{Path, State};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde_json::{Map, Value, json};

use super::{BOOT_PROFILE, Simulator};
use crate::pull;

pub fn routes() -> Router<Simulator> {
    let wire = async |State(simulator): State<Simulator>| Json(json!({"requests": *simulator.network.wire.lock()}));
    Router::new()
        .route("/shot", pull::control(Simulator::pull))
        .route("/finish", post(async |State(simulator): State<Simulator>| simulator.state.lock().finish_shot()))
        .route("/reset", post(reset))
        .route("/last-shot", post(set_last_shot))
        .route("/restart", post(restart))
        .route("/condition", post(set_condition))
        .route("/profile/{id}", post(profile))
        .route("/wire", get(wire))
}

async fn reset(State(simulator): State<Simulator>) {
    let mut state = simulator.state.lock();
    state.shots.clear();
    state.last_shot = 0;
}

async fn set_last_shot(State(simulator): State<Simulator>, Json(id): Json<u32>) {
    simulator.state.lock().last_shot = id;
}

async fn restart(State(simulator): State<Simulator>) {
    simulator.state.lock().select(BOOT_PROFILE);
}

async fn set_condition(State(simulator): State<Simulator>, Json(condition): Json<Map<String, Value>>) {
    simulator.state.lock().condition = condition;
}

async fn profile(State(simulator): State<Simulator>, Path(id): Path<u32>, Json(profile): Json<Map<String, Value>>) {
    simulator.state.lock().store(id, profile.into());
}
