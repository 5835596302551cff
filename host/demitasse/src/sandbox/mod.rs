//! Runs components: a fresh instance for each call, under a memory cap and a deadline.
//! Everything here blocks, so call it off the async threads.

mod call;
pub mod compile;
mod export;
mod fault;
mod guest;
mod link;
mod log;
mod ticker;
mod wasi;

use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::Duration;

use anyhow::Result;
use wasmtime::Engine;

pub use call::{Call, Running};
pub use export::{Export, Function};
pub use fault::Fault;
pub use guest::Guest;
pub use link::Linked;

use crate::components::Component;
use demitasse_settings::Settings;
use ticker::Ticker;

/// For a component that can only compute.
const COMPUTING_TIME: Duration = Duration::from_secs(5);
/// For one that may wait on a device or the disk.
const WAITING_TIME: Duration = Duration::from_secs(30);

pub struct Sandbox {
    cache: PathBuf,
    time_limit: Option<Duration>,
    started: OnceLock<Started>,
}

/// Made for the first instance, since listing tools needs none of it.
struct Started {
    engine: Engine,
    ticker: Ticker,
}

impl Sandbox {
    pub fn new(settings: &Settings) -> Result<Self> {
        Ok(Self {
            cache: settings.path("DEMITASSE_CACHE").unwrap_or_else(|| settings.home.join("cache")),
            time_limit: settings.parse("DEMITASSE_DEADLINE_MS")?.map(|ms: u32| Duration::from_millis(ms.into())),
            started: OnceLock::new(),
        })
    }

    pub fn cache_folder(&self) -> &PathBuf {
        &self.cache
    }

    pub fn time_limit(&self, component: &Component) -> Duration {
        self.time_limit.unwrap_or(if component.grants.is_empty() { COMPUTING_TIME } else { WAITING_TIME })
    }

    /// The machine code for `wasm`, from the cache if it is there.
    pub fn compiled(&self, wasm: &[u8], hash: &str) -> Result<wasmtime::component::Component> {
        compile::cached(&self.started().engine, &self.cache, wasm, hash)
    }

    fn started(&self) -> &Started {
        self.started.get_or_init(|| {
            let engine = compile::engine();
            Started { ticker: Ticker::start(engine.clone()), engine }
        })
    }
}
