//! The espresso machine behind its capabilities, and the rules that hold whatever a component sends.

mod checking;
pub mod config;
mod device;
pub mod drafts;
mod gaggimate;
mod gaggiuino;
mod http;
pub mod notes;
mod outline;
mod pacing;
pub mod profiles;
pub mod shots;
pub mod text;

use std::fs::{self, File, TryLockError};
use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use anyhow::Result;

pub use device::Device;

use crate::contract::machines::MachineError;
use crate::host::Host;
use crate::simulators;
use crate::store::{Database, Write};
use config::{Kind, Link, Target};

pub type Outcome<T> = Result<T, MachineError>;

pub struct Machine {
    device: OnceLock<Outcome<Box<dyn Device>>>,
    notes: notes::Notebook,
    drafts: drafts::Book,
    just_shown: shots::JustShown,
}

impl Machine {
    pub fn new(data: &Path) -> Self {
        Self {
            device: OnceLock::new(),
            notes: notes::Notebook::new(data),
            drafts: drafts::Book::new(data),
            just_shown: Default::default(),
        }
    }

    pub fn databases(&self) -> [&Database; 2] {
        [&self.notes.database, self.drafts.database()]
    }
}

/// Starts what a long-running front door needs in the background.
pub fn start(host: &Arc<Host>) {
    host.runtime.spawn(notes::keep_delivering(host.clone()));
}

/// The machine that the settings name or, under `--demo`, a simulator that starts now. Connects to nothing.
pub fn device(host: &Host) -> Outcome<&dyn Device> {
    device_or(host, None)
}

/// The machine that a draft is for. A terminal seldom has the settings that the MCP client gave the server,
/// so where they name no machine, the draft does.
fn device_for<'a>(host: &'a Host, target: &Target) -> Outcome<&'a dyn Device> {
    let device = device_or(host, Some(target))?;
    let named = Target::of(&host.settings, &device.describe()).map_err(misconfigured)?;
    if named != *target {
        return Err(MachineError::Refused(format!("The draft is for {target}, and the settings name {named}.")));
    }
    Ok(device)
}

fn device_or<'a>(host: &'a Host, fallback: Option<&Target>) -> Outcome<&'a dyn Device> {
    let choose = || -> Result<Box<dyn Device>> {
        let kind = Kind::named(&host.settings)?.or(fallback.map(|target| target.kind)).unwrap_or(Kind::Gaggimate);
        let link = if host.settings.demo {
            let start = match kind {
                Kind::Gaggimate => simulators::gaggimate::start_demo,
                Kind::Gaggiuino => simulators::gaggiuino::start_demo,
            };
            Link::simulated(start(&host.runtime)?, kind)?
        } else {
            Link::read(&host.settings, kind, fallback.and_then(|target| target.origin.as_deref()))?
        };
        Ok(match kind {
            Kind::Gaggimate => Box::new(gaggimate::Gaggimate::new(link)?),
            Kind::Gaggiuino => Box::new(gaggiuino::Gaggiuino::new(link)?),
        })
    };
    host.machine.device.get_or_init(|| choose().map_err(misconfigured)).as_deref().map_err(Clone::clone)
}

impl Kind {
    fn outline(self, document: &serde_json::Value) -> Vec<outline::Part> {
        match self {
            Self::Gaggimate => gaggimate::outline(document),
            Self::Gaggiuino => gaggiuino::outline(document),
        }
    }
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
    let began = Instant::now();
    while began.elapsed() < PATIENCE {
        if let Some(turn) = try_turn(host, subject)? {
            return Ok(turn);
        }
        tokio::time::sleep(Duration::from_millis(5)).await;
    }
    Err(MachineError::Timeout(format!("Other writes of {subject} are still waiting for the machine.")))
}

fn try_turn(host: &Host, subject: &str) -> Outcome<Option<File>> {
    let data = &host.settings.data;
    let file = fs::create_dir_all(data).and_then(|()| File::create(data.join(format!(".{subject}.lock"))));
    let file = file.map_err(storage)?;
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(storage(error)),
    }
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

    /// For the terminal.
    pub fn into_report(self) -> anyhow::Error {
        anyhow::anyhow!("{}", self.message())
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
