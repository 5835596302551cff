//! The host's side of one instance: who it is, how long it may still run, and what it can reach.

use std::any::Any;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use wasmtime::{Engine, Store, UpdateDeadline};

use super::Call;
use super::limits::{HANDLE_LIMIT, Memory, TRANSFER_LIMIT};
use super::log::GuestLog;
use super::wasi::Wasi;
use crate::catalog::Component;

/// What a capability knows of the instance that calls it.
pub struct Guest {
    pub call: Call,
    pub component: Arc<Component>,
    pub(super) deadline: Mutex<Instant>,
}

impl Guest {
    /// For running another component within this one's deadline. A replacement that imports an interface reaches the
    /// built-ins alone, so calls cannot go round.
    pub fn nested_call(&self) -> Call {
        let is_pure = !self.component.pure_exports.is_empty();
        let catalog = if is_pure { self.call.built_in() } else { &self.call.catalog }.clone();
        Call { catalog, caller_deadline: Some(*self.deadline.lock()), ..self.call.clone() }
    }

    pub fn time_left(&self) -> Duration {
        self.deadline.lock().saturating_duration_since(Instant::now())
    }

    /// Fails, and so traps the guest, once the deadline has passed.
    pub fn in_time(&self) -> wasmtime::Result<()> {
        if self.time_left().is_zero() { Err(self.too_late()) } else { Ok(()) }
    }

    /// Waits for `work` no longer than the deadline allows. What must not be cut short is spawned first.
    pub fn wait_for<T>(&self, work: impl Future<Output = T>) -> wasmtime::Result<T> {
        self.in_time()?;
        let deadline = *self.deadline.lock();
        let limited = async { tokio::time::timeout_at(deadline.into(), work).await };
        self.call.runner.runtime.block_on(limited).map_err(|_| self.too_late())
    }

    fn too_late(&self) -> wasmtime::Error {
        wasmtime::format_err!("it ran past its deadline of {:?}", self.call.time_limit(&self.component))
    }
}

/// The data of an instance's store.
pub struct GuestState {
    pub(super) guest: Arc<Guest>,
    pub(super) log: GuestLog,
    pub(super) wasi: Option<Box<Wasi>>,
    pub(super) access: Box<dyn Any + Send>,
    memory: Memory,
}

impl GuestState {
    pub(super) fn store(engine: &Engine, call: Call, component: Arc<Component>) -> Store<Self> {
        let (log, memory) = (GuestLog::new(&component.name), Memory::new(component.clone()));
        let guest = Arc::new(Guest { call, component, deadline: Instant::now().into() });
        let access = (guest.call.runner.make_access)(&guest);
        let mut store = Store::new(engine, Self { guest, log, wasi: None, access, memory });
        store.limiter(|state| &mut state.memory);
        store.set_hostcall_fuel(TRANSFER_LIMIT);
        store.set_max_component_handles(HANDLE_LIMIT);
        store.epoch_deadline_callback(|store| store.data().guest.in_time().map(|()| UpdateDeadline::Continue(1)));
        store
    }

    /// What the embedding's `make_access` made for this guest.
    pub fn access<Access: Any>(&mut self) -> &mut Access {
        self.access.downcast_mut().expect("a sandbox makes one type of access")
    }
}
