//! A shot that a person pulls on a simulated espresso machine.

use anyhow::{Error, Result};
use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::routing::{MethodRouter, post};
use serde::Deserialize;
use serde_json::json;

use super::brew::{Brew, fault};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Pull {
    pub fault: Option<String>,
    /// Steps from dialled in; positive is coarser.
    pub grind: f32,
    pub no_scale: bool,
    /// Pressure left in the group from the run before.
    pub trapped_bar: Option<f32>,
    /// It keeps running until it is told to finish.
    pub hold: bool,
}

impl Pull {
    /// One seed, so one coffee: only the profile and the grind change the shot.
    pub fn brew(&self) -> Result<Brew> {
        let fault = self.fault.as_deref().map(fault::parse).transpose().map_err(Error::msg)?;
        Ok(Brew { grind: self.grind, scale: !self.no_scale, trapped_bar: self.trapped_bar, fault, ..Brew::new(4) })
    }
}

/// The control `/shot`, for a machine that pulls one with `pull` and gives its number.
pub fn control<Machine: Clone + Send + Sync + 'static>(
    pull: fn(&Machine, &Pull) -> Result<u32>,
) -> MethodRouter<Machine> {
    post(move |State(machine): State<Machine>, Json(wanted): Json<Pull>| async move {
        let pulled = tokio::task::spawn_blocking(move || pull(&machine, &wanted)).await;
        match pulled.unwrap_or_else(|panic| Err(panic.into())) {
            Ok(id) => Ok(Json(json!({"id": id}))),
            Err(error) => Err((StatusCode::BAD_REQUEST, format!("{error:#}"))),
        }
    })
}
