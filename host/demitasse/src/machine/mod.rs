//! The espresso machine behind its capabilities, and the rules that hold whatever a component sends.

mod checking;
pub mod config;
mod device;
pub mod drafts;
mod gaggimate;
mod gaggiuino;
mod http;
pub mod identity;
pub mod notes;
mod outline;
mod pacing;
pub mod profiles;
pub mod shots;
pub mod stamp;
mod text;

use std::fs::{File, TryLockError};
use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

pub use device::Device;

use crate::host::Host;
use crate::simulators;
use config::{Kind, Link, Target};
use demitasse_contract::machines::MachineError;
use demitasse_store::{Database, Write, privacy};
use identity::{Address, Ground, Identity, Presumed, Register};

pub type Outcome<T> = Result<T, MachineError>;

pub struct Machine {
    device: OnceLock<Outcome<Box<dyn Device>>>,
    pub register: Register,
    notes: notes::Notebook,
    drafts: drafts::Book,
    just_shown: shots::JustShown,
}

impl Machine {
    pub fn new(data: &Path) -> Self {
        Self {
            device: OnceLock::new(),
            register: Register::new(data),
            notes: notes::Notebook::new(data),
            drafts: drafts::Book::new(data),
            just_shown: Default::default(),
        }
    }

    pub fn databases(&self) -> [&Database; 3] {
        [&self.register.database, &self.notes.database, self.drafts.database()]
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

/// Finds out which machine the settings mean.
pub fn identity(host: &Host) -> Outcome<Identity<'_>> {
    let device = device(host)?;
    let described = device.describe();
    // Each process starts a demo machine of its own, on any port.
    let at = Address { kind: described.kind, host: if host.settings.demo { "demo".into() } else { described.address } };
    Ok(Identity { register: &host.machine.register, device, at })
}

/// Connects to nothing.
pub fn presumed(host: &Host) -> Outcome<Presumed> {
    identity(host)?.presumed()
}

/// Says whose shots stand in for a machine that does not answer, where that is a guess.
pub fn explain_silence(host: &Host, error: MachineError) -> MachineError {
    match presumed(host) {
        Ok(presumed) => presumed.explain(error),
        Err(_) => error,
    }
}

/// What a draft that is made now is for.
fn target(host: &Host) -> Outcome<Target> {
    let presumed = presumed(host)?;
    let machine = presumed.lineage.into_iter().next().filter(|_| presumed.ground == Ground::SeenHere);
    Target::of(&host.settings, &device(host)?.describe(), machine).map_err(misconfigured)
}

/// The machine that a draft is for. A terminal seldom has the settings that the MCP client gave the server,
/// so where they name no machine, the draft does.
async fn device_for<'a>(host: &'a Host, drafted: &Target) -> Outcome<&'a dyn Device> {
    let (device, named) = (device_or(host, Some(drafted))?, target(host)?);
    // The person has read the draft's address, so another will do only if the machine has been seen there.
    let has_moved = drafted.machine.is_some() && named.machine == drafted.machine;
    if (named.kind, &named.origin) != (drafted.kind, &drafted.origin) && !has_moved {
        return Err(MachineError::Refused(format!(
            "The draft is for {drafted}, and the settings name {named}. If that is its new address, run \
             `demitasse sync` and approve again."
        )));
    }
    match &drafted.machine {
        Some(own) if identity(host)?.recognise().await? != *own => Err(MachineError::Refused(format!(
            "The draft was made for another machine than {named}, or before that was wiped. Ask for a new draft."
        ))),
        _ => Ok(device),
    }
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
    let path = data.join(format!(".{subject}.lock"));
    let file = privacy::create_folder(data).and_then(|()| File::create(&path));
    let file = file.with_context(|| format!("cannot write {}", path.display())).map_err(storage)?;
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(storage(error)),
    }
}

pub fn storage(error: impl Into<anyhow::Error>) -> MachineError {
    MachineError::Storage(format!("Stored data is out of reach: {:#}.", error.into()))
}

fn misconfigured(error: anyhow::Error) -> MachineError {
    MachineError::Misconfigured(format!("{error:#}."))
}
