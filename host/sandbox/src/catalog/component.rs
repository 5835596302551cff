//! One component: its bytes, what it says of itself, and what it was granted.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use demitasse_settings::Area;
use rmcp::model::Tool;
use tokio::sync::Semaphore;

use super::description::Description;

/// Further calls wait their turn. Each component has its own queue, so one cannot hold up another.
const CALLS_AT_ONCE: usize = 32;
/// Fewer, so that a pile of calls that wait for an event leaves room to turn the heat down.
const CALLS_AT_ONCE_PER_TOOL: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Origin {
    BuiltIn,
    Installed,
}

impl fmt::Display for Origin {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::BuiltIn => "built-in",
            Self::Installed => "installed",
        })
    }
}

/// A capability that a component cannot run without being granted.
pub struct Ask {
    pub interface: &'static str,
    pub allows: &'static str,
    pub(crate) area: Option<Area>,
}

pub struct Component {
    pub name: String,
    pub origin: Origin,
    /// SHA-256 of the file as it was given, in hex.
    pub hash: String,
    /// A component, or a core module that carries its WIT.
    pub wasm: Cow<'static, [u8]>,
    pub description: Description,
    pub asks: Vec<Ask>,
    pub grants: Vec<String>,
    /// Those of its exports that any component may call.
    pub pure_exports: Vec<String>,
    /// In bytes, over all of its instances.
    pub(crate) memory_used: AtomicUsize,
    turns: Arc<Semaphore>,
    tool_turns: HashMap<String, Arc<Semaphore>>,
}

impl Component {
    /// A component with no grants.
    pub(crate) fn new(
        name: &str,
        origin: Origin,
        hash: &str,
        wasm: Cow<'static, [u8]>,
        description: Description,
        asks: Vec<Ask>,
        pure_exports: Vec<String>,
    ) -> Self {
        let queue = |tool: &Tool| (tool.name.to_string(), Arc::new(Semaphore::new(CALLS_AT_ONCE_PER_TOOL)));
        Self {
            tool_turns: description.tools.iter().map(queue).collect(),
            memory_used: AtomicUsize::new(0),
            name: name.to_owned(),
            origin,
            hash: hash.to_owned(),
            wasm,
            description,
            asks,
            grants: Vec::new(),
            pure_exports,
            turns: Arc::new(Semaphore::new(CALLS_AT_ONCE)),
        }
    }

    pub fn holds(&self, interface: &str) -> bool {
        self.grants.iter().any(|grant| grant == interface)
    }

    /// What it asks for and does not hold.
    pub fn ungranted(&self) -> impl Iterator<Item = &'static str> {
        self.asks.iter().map(|ask| ask.interface).filter(|interface| !self.holds(interface))
    }

    pub fn area(&self) -> Option<Area> {
        self.asks.iter().filter_map(|ask| ask.area).max()
    }

    /// Waits until one of its own tools may run, and holds that place until the result is dropped.
    pub async fn turn(&self, tool: &str) -> impl Send + use<> {
        (self.tool_turns[tool].clone().acquire_owned().await, self.turns.clone().acquire_owned().await)
    }

    pub fn short_hash(&self) -> &str {
        &self.hash[..12]
    }
}
