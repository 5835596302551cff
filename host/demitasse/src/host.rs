//! Everything that outlives one call. Making it connects to nothing and compiles nothing.

use std::io;
use std::sync::Arc;

use anyhow::Result;
use tokio::runtime::Handle;

use crate::components::Components;
use crate::inference::Inference;
use crate::journal::Journal;
use crate::library::Library;
use crate::machine::Machine;
use crate::roasting::Roasting;
use crate::sandbox::Sandbox;
use demitasse_settings::Settings;
use demitasse_store::{Audit, Database, privacy};

pub struct Host {
    pub settings: Settings,
    pub runtime: Handle,
    pub sandbox: Sandbox,
    pub components: Components,
    pub audit: Audit,
    pub machine: Machine,
    pub library: Library,
    pub journal: Journal,
    pub roasting: Roasting,
    pub inference: Inference,
}

impl Host {
    pub fn new(settings: Settings, runtime: Handle) -> Result<Arc<Self>> {
        Ok(Arc::new(Self {
            sandbox: Sandbox::new(&settings)?,
            components: Components::new(),
            audit: Audit::new(&settings.data),
            machine: Machine::new(&settings.data),
            library: Library::new(&settings.data),
            journal: Journal::new(&settings),
            roasting: Roasting::new(),
            inference: Inference::default(),
            settings,
            runtime,
        }))
    }

    pub fn databases(&self) -> impl Iterator<Item = &Database> {
        let own = [&self.library.database, self.journal.history.database(), self.audit.database()];
        own.into_iter().chain(self.machine.databases())
    }

    /// Makes the data folder if need be, and leaves it and its databases to their owner alone.
    pub fn make_data_private(&self) -> io::Result<()> {
        privacy::protect(&self.settings.home, self.databases().flat_map(Database::files))
    }
}
