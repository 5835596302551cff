//! Interrupts running guests every few milliseconds so that they check their deadlines.
//! While nothing runs the thread sleeps, so an idle server uses no CPU.

use std::sync::Arc;
use std::thread::{self, Thread};
use std::time::Duration;

use wasmtime::Engine;

const TICK: Duration = Duration::from_millis(10);

pub struct Ticker {
    thread: Thread,
    leases: Arc<()>,
}

/// The ticker runs while any of these exists.
pub struct Lease(#[expect(dead_code, reason = "it counts by existing")] Arc<()>);

impl Ticker {
    pub fn start(engine: Engine) -> Self {
        let leases = Arc::new(());
        let watched = Arc::downgrade(&leases);
        let thread = thread::spawn(move || {
            loop {
                thread::sleep(TICK);
                engine.increment_epoch();
                if watched.strong_count() <= 1 {
                    thread::park();
                }
            }
        });
        Self { thread: thread.thread().clone(), leases }
    }

    pub fn lease(&self) -> Lease {
        let lease = Lease(self.leases.clone());
        self.thread.unpark();
        lease
    }
}
