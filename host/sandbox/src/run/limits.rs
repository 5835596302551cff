//! How much an instance may hold and hand over.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use wasmtime::{ResourceLimiter, bail, ensure};

use crate::catalog::Component;

/// Over all of an instance's memories and tables.
const MEMORY_LIMIT: usize = 256 << 20;
/// Over all of a component's instances, so that many calls at once cannot exhaust the computer.
const SHARED_MEMORY_LIMIT: usize = 1 << 30;
/// For one result, or the arguments of one call to the host.
pub(super) const TRANSFER_LIMIT: usize = 32 << 20;
const CORE_INSTANCE_LIMIT: usize = 64;
const MEMORY_COUNT_LIMIT: usize = 4;
pub(super) const HANDLE_LIMIT: usize = 1024;

/// The memory that one instance has taken.
pub struct Memory {
    component: Arc<Component>,
    used: usize,
}

impl Memory {
    pub fn new(component: Arc<Component>) -> Self {
        Self { component, used: 0 }
    }

    fn grow(&mut self, bytes: usize) -> wasmtime::Result<bool> {
        let room = MEMORY_LIMIT - self.used;
        ensure!(bytes <= room, "it asked for more than its {} MiB of memory", MEMORY_LIMIT >> 20);
        self.used += bytes;
        let shared = self.component.memory_used.fetch_add(bytes, Relaxed) + bytes;
        ensure!(
            shared <= SHARED_MEMORY_LIMIT,
            "its calls together asked for more than {} MiB of memory",
            SHARED_MEMORY_LIMIT >> 20
        );
        Ok(true)
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        self.component.memory_used.fetch_sub(self.used, Relaxed);
    }
}

impl ResourceLimiter for Memory {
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
