//! The espresso machine behind its capabilities, and the rules that hold whatever a component sends.

mod config;
mod device;
mod gaggimate;
mod http;
pub mod notes;
mod pacing;
pub mod profiles;
pub mod shots;

use std::fs::{self, File, TryLockError};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use anyhow::Result;

pub use device::Device;

use crate::contract::machines::MachineError;
use crate::host::Host;
use crate::settings::Settings;
use crate::simulators;
use crate::store::Write;

pub type Outcome<T> = Result<T, MachineError>;

pub struct Machine {
    device: OnceLock<Outcome<Box<dyn Device>>>,
    notes: notes::Notebook,
}

impl Machine {
    pub fn new(settings: &Settings) -> Result<Self> {
        Ok(Self { device: OnceLock::new(), notes: notes::Notebook::new(&settings.data) })
    }
}

/// Starts what a long-running front door needs in the background.
pub fn start(host: &Arc<Host>) {
    host.runtime.spawn(notes::keep_delivering(host.clone()));
}

/// The machine that the settings name or, under `--demo`, a simulator that starts now. Connects to nothing.
pub fn device(host: &Host) -> Outcome<&dyn Device> {
    let choose = || -> Result<Box<dyn Device>> {
        let link = if host.settings.demo {
            config::Link::simulated(simulators::gaggimate::start_demo(&host.runtime)?)?
        } else {
            config::Link::read(&host.settings)?
        };
        Ok(Box::new(gaggimate::Gaggimate::new(link)?))
    };
    host.machine.device.get_or_init(|| choose().map_err(misconfigured)).as_deref().map_err(Clone::clone)
}

/// On whose account a write is made.
pub struct Author {
    pub component: String,
    pub tool: String,
}

impl Author {
    fn audit(&self, host: &Host, action: &str, target: &str, verdict: &str) {
        host.audit.record(&Write { component: &self.component, tool: &self.tool, action, target, verdict });
    }
}

/// Runs `work` to its end whether or not anyone still waits, on a thread where it may block on the disk.
pub fn detached<T: Send + 'static>(
    host: &Arc<Host>,
    work: impl AsyncFnOnce(&Host) -> T + Send + 'static,
) -> tokio::task::JoinHandle<T> {
    let shared = host.clone();
    host.runtime.spawn_blocking(move || shared.runtime.block_on(work(&shared)))
}

/// The right to read, change and write back `subject`, among all the processes that share the data folder.
async fn take_turn(host: &Host, subject: &str) -> Outcome<File> {
    const PATIENCE: Duration = Duration::from_secs(25);
    let data = &host.settings.data;
    let file = fs::create_dir_all(data).and_then(|()| File::create(data.join(format!(".{subject}.lock"))));
    let (file, began) = (file.map_err(storage)?, Instant::now());
    while began.elapsed() < PATIENCE {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::WouldBlock) => tokio::time::sleep(Duration::from_millis(5)).await,
            Err(TryLockError::Error(error)) => return Err(storage(error)),
        }
    }
    Err(MachineError::Timeout(format!("Other writes of {subject} are still waiting for the machine.")))
}

fn storage(error: impl Into<anyhow::Error>) -> MachineError {
    MachineError::Storage(format!("The data folder cannot be used: {:#}.", error.into()))
}

fn misconfigured(error: anyhow::Error) -> MachineError {
    MachineError::Misconfigured(format!("{error:#}."))
}

impl MachineError {
    pub fn message(&self) -> &str {
        match self {
            Self::Changed(_) => "The profile has changed since it was read.",
            Self::Misconfigured(message)
            | Self::Unreachable(message)
            | Self::Timeout(message)
            | Self::Interrupted(message)
            | Self::Device(message)
            | Self::ShotNotFound(message)
            | Self::ProfileNotFound(message)
            | Self::Invalid(message)
            | Self::Refused(message)
            | Self::Storage(message) => message,
        }
    }

    /// The audit log's word for a write that ended in this.
    fn verdict(&self) -> String {
        let word = match self {
            Self::Timeout(_) | Self::Interrupted(_) | Self::Unreachable(_) | Self::Device(_) => "fail",
            _ => "reject",
        };
        format!("{word}: {}", self.message())
    }
}
