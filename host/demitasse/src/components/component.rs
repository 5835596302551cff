//! One component: its bytes, what it says of itself, and what it was granted.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use rmcp::model::Tool;
use tokio::sync::Semaphore;

use super::description::Description;
use crate::capabilities::Capability;
use crate::sandbox::Linked;

/// Further calls wait their turn. Each component has its own queue, so one cannot hold up another.
const CALLS_AT_ONCE: usize = 32;
/// Fewer, so that a pile of calls that wait for an event leaves room to turn the heat down.
const CALLS_AT_ONCE_PER_TOOL: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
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

pub struct Component {
    pub name: String,
    pub origin: Origin,
    /// SHA-256 of the file as it was given, in hex.
    pub hash: String,
    /// A component, or a core module that carries its WIT.
    pub wasm: Cow<'static, [u8]>,
    pub description: Description,
    pub grants: Vec<String>,
    /// In bytes, over all of its instances.
    pub memory_used: AtomicUsize,
    pub linked: Linked,
    turns: Arc<Semaphore>,
    tool_turns: HashMap<String, Arc<Semaphore>>,
}

impl Component {
    /// A component with no grants.
    pub(super) fn new(
        name: &str,
        origin: Origin,
        hash: &str,
        wasm: Cow<'static, [u8]>,
        description: Description,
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
            grants: Vec::new(),
            turns: Arc::new(Semaphore::new(CALLS_AT_ONCE)),
            linked: Linked::default(),
        }
    }

    pub fn holds(&self, capability: &Capability) -> bool {
        capability.allows.is_none() || self.grants.iter().any(|grant| grant == capability.interface)
    }

    /// Waits until one of its own tools may run, and holds that place until the result is dropped.
    pub async fn turn(&self, tool: &str) -> impl Send + use<> {
        (self.tool_turns[tool].clone().acquire_owned().await, self.turns.clone().acquire_owned().await)
    }

    pub fn short_hash(&self) -> &str {
        &self.hash[..12]
    }
}
