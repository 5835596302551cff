//! Keeps many callers from overwhelming a microcontroller.

use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};

use super::Link;
use crate::outcome::Outcome;
use demitasse_contract::machines::MachineError;

const BACK_OFF_MS: [u64; 3] = [100, 400, 1200];

/// Lets a few requests through at a time, each under the time-out.
pub struct Gate {
    link: Link,
    turns: Semaphore,
    /// When a request last timed out, unless one has been answered since.
    silent_at: Mutex<Option<Instant>>,
}

impl Gate {
    pub fn new(link: &Link) -> Self {
        Self { link: link.clone(), turns: Semaphore::new(link.kind.requests_at_once), silent_at: Mutex::new(None) }
    }

    pub async fn pass<T>(&self, request: impl Future<Output = Outcome<T>>) -> Outcome<T> {
        let queued = Instant::now();
        let _turn = self.turns.acquire().await;
        // Those in the queue share a time-out, or the last of twenty would wait for minutes.
        let gave_up = self.silent_at.lock().is_some_and(|silent| silent > queued);
        if !gave_up {
            let answer = timeout(self.link.timeout, request).await;
            *self.silent_at.lock() = answer.is_err().then(Instant::now);
            if let Ok(outcome) = answer {
                return outcome;
            }
        }
        let (address, seconds) = (self.link.address(), self.link.timeout.as_secs_f64());
        Err(MachineError::Timeout(format!("The machine at {address} did not answer within {seconds} s.")))
    }
}

/// Repeats a read whose connection broke. Never for a write, whose checks would be stale.
pub async fn retrying<T, F: Future<Output = Outcome<T>>>(read: impl Fn() -> F) -> Outcome<T> {
    for pause in BACK_OFF_MS {
        match read().await {
            Err(MachineError::Interrupted(_)) => {}
            outcome => return outcome,
        }
        sleep(Duration::from_millis(pause)).await;
    }
    read().await
}

/// One read that serves every caller who asked before it began, so no answer is older than its question.
#[derive(Default)]
pub struct SharedRead<T>(tokio::sync::Mutex<Option<(Instant, Outcome<T>)>>);

impl<T: Clone> SharedRead<T> {
    pub async fn get(&self, read: impl Future<Output = Outcome<T>>) -> Outcome<T> {
        let asked = Instant::now();
        let mut latest = self.0.lock().await;
        match &*latest {
            Some((began, outcome)) if *began > asked => outcome.clone(),
            _ => latest.insert((Instant::now(), read.await)).1.clone(),
        }
    }
}
