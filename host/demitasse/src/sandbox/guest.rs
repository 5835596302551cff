//! The host's side of one instance: who it is, what it may still use, and what it has asked for so far.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use wasmtime::{Engine, ResourceLimiter, Store, UpdateDeadline, bail, ensure};

use super::Call;
use super::log::GuestLog;
use super::wasi::Wasi;
use crate::capabilities::documents;
use crate::components::Component;
use demitasse_machines::{Located, Visit};
use demitasse_store::Author;

/// Over all of an instance's memories and tables.
const MEMORY_LIMIT: usize = 256 << 20;
/// Over all of a component's instances, so that many calls at once cannot exhaust the computer.
const SHARED_MEMORY_LIMIT: usize = 1 << 30;
/// For one result, or the arguments of one call to the host.
pub(super) const TRANSFER_LIMIT: usize = 32 << 20;
const CORE_INSTANCE_LIMIT: usize = 64;
const MEMORY_COUNT_LIMIT: usize = 4;
pub(super) const HANDLE_LIMIT: usize = 1024;

/// Capabilities are implemented on this type.
pub struct Guest {
    pub call: Call,
    pub component: Arc<Component>,
    pub documents: documents::Session,
    pub visit: Arc<Visit>,
    pub fetched: Option<Located>,
    pub roaster_commands: usize,
    pub(super) deadline: Instant,
    pub(super) log: GuestLog,
    pub(super) wasi: Option<Box<Wasi>>,
    memory_used: usize,
}

impl Guest {
    pub(super) fn store(engine: &Engine, call: Call, component: Arc<Component>) -> Store<Self> {
        let guest = Self {
            log: GuestLog::new(&component.name),
            documents: documents::Session::default(),
            visit: Arc::new(Visit::begin(call.host.espresso.machine.clone())),
            fetched: None,
            roaster_commands: 0,
            deadline: Instant::now(),
            wasi: None,
            memory_used: 0,
            call,
            component,
        };
        let mut store = Store::new(engine, guest);
        store.limiter(|guest| guest);
        store.set_hostcall_fuel(TRANSFER_LIMIT);
        store.set_max_component_handles(HANDLE_LIMIT);
        store.epoch_deadline_callback(|store| store.data().in_time().map(|()| UpdateDeadline::Continue(1)));
        store
    }

    pub fn time_left(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }

    /// Fails, and so traps the guest, once the deadline has passed.
    pub fn in_time(&self) -> wasmtime::Result<()> {
        if self.time_left().is_zero() { Err(self.too_late()) } else { Ok(()) }
    }

    /// Waits for `work` no longer than the deadline allows. What must not be cut short is spawned first.
    pub fn wait_for<T>(&self, work: impl Future<Output = T>) -> wasmtime::Result<T> {
        self.in_time()?;
        let limited = async { tokio::time::timeout_at(self.deadline.into(), work).await };
        self.call.host.runtime.block_on(limited).map_err(|_| self.too_late())
    }

    /// Records a write that this guest asked for.
    pub fn audit(&self, action: &str, target: &str, verdict: &str) {
        self.author().record(action, target, verdict);
    }

    pub fn author(&self) -> Author {
        self.call.host.audit.author(&self.component.name, &self.call.tool)
    }

    pub(super) fn too_late(&self) -> wasmtime::Error {
        wasmtime::format_err!("it ran past its deadline of {:?}", self.call.host.sandbox.time_limit(&self.component))
    }

    fn grow(&mut self, bytes: usize) -> wasmtime::Result<bool> {
        let room = MEMORY_LIMIT - self.memory_used;
        ensure!(bytes <= room, "it asked for more than its {} MiB of memory", MEMORY_LIMIT >> 20);
        self.memory_used += bytes;
        let shared = self.component.memory_used.fetch_add(bytes, Relaxed) + bytes;
        ensure!(
            shared <= SHARED_MEMORY_LIMIT,
            "its calls together asked for more than {} MiB of memory",
            SHARED_MEMORY_LIMIT >> 20
        );
        Ok(true)
    }
}

impl Drop for Guest {
    fn drop(&mut self) {
        self.component.memory_used.fetch_sub(self.memory_used, Relaxed);
    }
}

impl ResourceLimiter for Guest {
    fn memory_growing(&mut self, current: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        self.grow(desired - current)
    }

    fn table_growing(&mut self, current: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        self.grow((desired - current).saturating_mul(size_of::<usize>()))
    }

    fn memory_grow_failed(&mut self, error: wasmtime::Error) -> wasmtime::Result<()> {
        bail!("it could not get more memory: {error}")
    }

    fn instances(&self) -> usize {
        CORE_INSTANCE_LIMIT
    }

    fn memories(&self) -> usize {
        MEMORY_COUNT_LIMIT
    }
}
