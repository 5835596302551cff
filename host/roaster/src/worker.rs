//! A queue of jobs that may block, on a thread that sleeps when there are none.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{OnceLock, mpsc};
use std::time::Duration;

type Job = Box<dyn FnOnce() + Send>;

#[derive(Default)]
pub struct Worker(OnceLock<mpsc::Sender<Job>>);

impl Worker {
    pub fn run(&self, job: impl FnOnce() + Send + 'static) {
        let queue = self.0.get_or_init(|| {
            let (queue, jobs) = mpsc::channel::<Job>();
            std::thread::spawn(|| jobs.into_iter().for_each(|job| drop(catch_unwind(AssertUnwindSafe(job)))));
            queue
        });
        let _ = queue.send(Box::new(job));
    }

    /// Waits for the jobs queued so far, but no longer than `timeout`.
    pub fn wait(&self, timeout: Duration) {
        if self.0.get().is_some() {
            let (done, is_done) = mpsc::channel::<()>();
            self.run(|| drop(done));
            let _ = is_done.recv_timeout(timeout);
        }
    }
}
