//! Everything that outlives one call. Making it connects to nothing and compiles nothing.

use std::io;
use std::sync::Arc;

use anyhow::Result;
use tokio::runtime::Handle;

use crate::components::Components;
use crate::inference::Inference;
use crate::journal::Journal;
use crate::roasting::Roasting;
use crate::sandbox::Sandbox;
use demitasse_machines::Espresso;
use demitasse_settings::Settings;
use demitasse_store::{Audit, Database, privacy};

pub struct Host {
    pub settings: Arc<Settings>,
    pub runtime: Handle,
    pub sandbox: Sandbox,
    pub components: Components,
    pub audit: Arc<Audit>,
    pub espresso: Espresso,
    pub journal: Journal,
    pub roasting: Arc<Roasting>,
    pub inference: Inference,
}

impl Host {
    pub fn new(settings: Settings, runtime: Handle) -> Result<Arc<Self>> {
        let (audit, settings, handle) = (Arc::new(Audit::new(&settings.data)), Arc::new(settings), runtime.clone());
        Ok(Arc::new(Self {
            sandbox: Sandbox::new(&settings)?,
            components: Components::new(),
            espresso: Espresso::new(
                &settings,
                &audit,
                Box::new(move |kind| demitasse_simulators::start_demo(kind, &handle)),
            ),
            journal: Journal::new(&settings),
            roasting: Roasting::new(settings.clone(), audit.clone()),
            inference: Inference::default(),
            audit,
            settings,
            runtime,
        }))
    }

    pub fn databases(&self) -> impl Iterator<Item = &Database> {
        self.espresso.databases().into_iter().chain([self.journal.history.database(), self.audit.database()])
    }

    /// Makes the data folder if need be, and leaves it and its databases to their owner alone.
    pub fn make_data_private(&self) -> io::Result<()> {
        privacy::protect(&self.settings.home, self.databases().flat_map(Database::files))
    }
}
