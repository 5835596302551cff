//! A few memories that are wiped and used again, which spares an instance most of its page faults.
//!
//! Nothing depends on it: a call that finds it full, and a component that does not fit, get new memory instead.

use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use wasmtime::{Enabled, Engine, PoolingAllocationConfig};

use super::compile;

/// Each takes 4 GiB of address space, of which a Raspberry Pi has 512.
const SLOTS: u32 = 16;
const CORE_INSTANCES_PER_SLOT: u32 = 8;
const TABLES_PER_SLOT: u32 = 2;
/// What an instance wrote beyond this goes back to the system.
const RESIDENT_PER_SLOT: usize = 512 << 10;

pub struct Pool {
    pub engine: Engine,
    slots: Arc<Semaphore>,
}

/// Room for one instance, until it is dropped.
pub type Slot = OwnedSemaphorePermit;

impl Pool {
    /// `None` where the system cannot tell which pages were written (all but Linux 6.7 and later) or lacks the room.
    pub fn new() -> Option<Self> {
        let mut pool = PoolingAllocationConfig::new();
        pool.pagemap_scan(Enabled::Yes)
            .linear_memory_keep_resident(RESIDENT_PER_SLOT)
            .table_keep_resident(RESIDENT_PER_SLOT)
            .total_component_instances(SLOTS)
            .max_memories_per_component(1)
            .total_memories(SLOTS)
            .max_core_instances_per_component(CORE_INSTANCES_PER_SLOT)
            .total_core_instances(SLOTS * CORE_INSTANCES_PER_SLOT)
            .max_tables_per_component(TABLES_PER_SLOT)
            .total_tables(SLOTS * TABLES_PER_SLOT);
        let engine = Engine::new(compile::config().allocation_strategy(pool)).ok()?;
        Some(Self { engine, slots: Arc::new(Semaphore::new(SLOTS as usize)) })
    }

    pub fn slot(&self) -> Option<Slot> {
        self.slots.clone().try_acquire_owned().ok()
    }
}
