//! A shot that a person pulls on a simulated espresso machine.

use anyhow::{Result, anyhow};
use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::routing::{MethodRouter, post};
use serde::Deserialize;
use serde_json::json;

use super::puck::{Fault, Setup};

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
    pub fn setup(&self) -> Result<Setup> {
        let fault = self.fault.as_deref().map(str::parse::<Fault>).transpose().map_err(|error| anyhow!("{error}"))?;
        Ok(Setup { grind: self.grind, scale: !self.no_scale, trapped_bar: self.trapped_bar, fault, ..Setup::new(4) })
    }
}

/// The control `/shot`, for a machine that pulls one with `pull` and gives its number.
pub fn control<Machine: Clone + Send + Sync + 'static>(
    pull: fn(&Machine, &Pull) -> Result<u32>,
) -> MethodRouter<Machine> {
    post(move |State(machine): State<Machine>, Json(wanted): Json<Pull>| async move {
        let id = pull(&machine, &wanted).map_err(|error| (StatusCode::BAD_REQUEST, format!("{error:#}")));
        id.map(|id| Json(json!({"id": id})))
    })
}
