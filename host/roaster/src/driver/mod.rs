//! What a make of roaster must provide. A driver only translates: freshness, confirmation and cadence are checked
//! here, in the same way for every make.

mod monitor;
pub mod serial;

use std::io;
use std::time::Duration;

use anyhow::Result;
pub use monitor::Traffic;
pub(crate) use monitor::{Monitor, STALE_AFTER};
use serde::{Deserialize, Serialize};

use crate::policy::Controls;

pub const USUAL_INTERVAL_S: f64 = 0.3;

/// The command loop calls it, so no method may wait.
pub trait Driver: Send {
    /// The statuses that have arrived since the last call.
    fn receive(&mut self) -> io::Result<Vec<Status>>;

    fn send(&mut self, controls: Controls) -> io::Result<()>;

    /// How many statuses have arrived damaged.
    fn damaged(&self) -> u64 {
        0
    }

    /// Nobody can pour beans into the mock, so marking the charge does.
    fn beans_marked(&mut self) {}
}

/// A make of roaster.
pub struct Model {
    /// The value of `roaster.driver` that chooses it.
    pub name: &'static str,
    /// What people call it.
    pub title: &'static str,
    /// False for the mock, which has no port and can be left at any moment.
    pub is_real: bool,
    /// The least time between two commands.
    pub shortest_gap: Duration,
    pub command_bytes: usize,
    /// What the roaster reports once it obeys these controls. Its fan, for one, may have only ten steps.
    pub rounded: fn(Controls) -> Controls,
    pub open: fn(&Connection) -> Result<Box<dyn Driver>>,
}

/// How to reach one roaster.
#[derive(Clone)]
pub struct Connection {
    pub model: &'static Model,
    /// Empty only for the mock.
    pub port: String,
    pub baudrate: u32,
    pub unit: Unit,
    /// Between repeats of an unchanged command.
    pub interval_s: f64,
    /// The mock's speed, and the bean temperature at which it pours its own beans.
    pub mock: Option<(u8, Option<f64>)>,
}

impl Connection {
    pub fn named_port(&self) -> Option<&str> {
        (!self.port.is_empty()).then_some(&self.port)
    }

    pub(crate) fn reaches_same_roaster(&self, other: &Self) -> bool {
        let identity = |it: &Self| (it.model.name, it.port.clone(), it.baudrate, it.unit, it.mock);
        identity(self) == identity(other)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Unit {
    Celsius,
    Fahrenheit,
    /// The first of the two in which a status makes sense.
    Auto,
}

/// What a roaster says of itself. Temperatures are in its own unit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Status {
    pub controls: Controls,
    pub bean: f64,
    pub environment: f64,
    pub simulation: Option<Simulation>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Simulation {
    /// Simulated seconds in a real one.
    pub speed: u8,
    pub cracking: bool,
}
