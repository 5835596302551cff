//! A GaggiMate on loopback: real HTTP and WebSocket, with the firmware's quirks and none of our limits.
//! `docs/simulators.md` describes the controls.

mod condition;
mod controls;
mod dial;
mod history;
mod profiles;
mod requests;
mod socket;
mod status;
mod web;

use std::collections::{BTreeMap, VecDeque};
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use parking_lot::{Mutex, MutexGuard};
use serde_json::Value;
use tokio::runtime::Handle;
use tokio::sync::{broadcast, oneshot};

use super::network::{self, Network};
use super::pull::Pull;
use condition::Condition;
use history::History;
use profiles::Profiles;

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub enum Firmware {
    /// Like 1.8.1: version 5 logs and whole status frames
    Old,
    /// Like 1.10: version 8 logs, partial status frames and shot events
    #[default]
    New,
}

#[derive(Default, clap::Args)]
pub struct Options {
    #[command(flatten)]
    network: network::Options,
    #[arg(long, value_enum, default_value_t)]
    firmware: Firmware,
    /// Serve this folder's .slog files as the history, numbered as in their names
    #[arg(long, value_name = "DIR")]
    shots: Option<PathBuf>,
    /// Cut the history to this many shots, or repeat it up to as many
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..=100_000))]
    count: Option<u32>,
    /// Time between status frames [default: 500]
    #[arg(long, value_name = "MS", value_parser = clap::value_parser!(u64).range(1..))]
    status_ms: Option<u64>,
}

#[derive(Clone)]
pub struct Simulator {
    state: Arc<Mutex<State>>,
    status_interval: Duration,
    network: Arc<Network>,
}

struct State {
    firmware: Firmware,
    condition: Condition,
    history: History,
    profiles: Profiles,
    /// By the id as it was sent: `7` and `000007` are different notes.
    notes: BTreeMap<String, Value>,
    /// Oldest first. Dropping one closes its socket.
    sockets: VecDeque<oneshot::Sender<()>>,
    sockets_opened: u64,
    events: broadcast::Sender<Value>,
}

impl Simulator {
    pub fn start(runtime: &Handle, options: &Options) -> Result<(Self, SocketAddr)> {
        let mut history = match &options.shots {
            Some(folder) => History::from_folder(folder)?,
            None => History::of_a_week(options.firmware)?,
        };
        if let Some(count) = options.count {
            history.resize(count as usize);
        }
        let state = State {
            firmware: options.firmware,
            condition: Condition::default(),
            history,
            profiles: Profiles::new(options.firmware),
            notes: BTreeMap::new(),
            sockets: VecDeque::new(),
            sockets_opened: 0,
            events: broadcast::Sender::new(16),
        };
        let simulator = Self {
            state: Arc::new(Mutex::new(state)),
            status_interval: Duration::from_millis(options.status_ms.unwrap_or(500)),
            network: Network::new(&options.network),
        };
        let [firmware, controls] =
            [web::routes(), controls::routes()].map(|routes| routes.with_state(simulator.clone()));
        let address = simulator.network.serve(runtime, firmware, controls)?;
        Ok((simulator, address))
    }

    /// Pulls a shot with the selected profile and returns its number.
    pub fn pull(&self, pull: &Pull) -> Result<u32> {
        let state = &mut *self.state();
        let profile = state.profiles.active.as_ref().context("no profile is selected")?;
        let id = state.history.begin(state.condition.pull(profile, pull, state.firmware)?)?;
        if !pull.hold {
            state.finish_shot();
        }
        Ok(id)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock()
    }
}

impl State {
    fn finish_shot(&mut self) {
        if let (Some(id), Firmware::New) = (self.history.finish(self.firmware), self.firmware) {
            let _ = self.events.send(serde_json::json!({"tp": "evt:history-shot-saved", "id": id}));
        }
    }
}

/// The machine of `--demo`, inside this process.
pub fn start_demo(runtime: &Handle) -> Result<SocketAddr> {
    let (simulator, address) = Simulator::start(runtime, &Options { status_ms: Some(50), ..Options::default() })?;
    // Its remedy is a change of profile, so a new user meets a draft.
    let State { history, profiles, firmware, .. } = &mut *simulator.state();
    history.add_slow_shot(profiles.active.as_ref().context("no profile is selected")?, *firmware)?;
    tracing::debug!("the simulated GaggiMate is at {address}");
    Ok(address)
}
