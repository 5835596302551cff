//! The one way by which shots come from the machine. Each is put in the library as it passes.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::task::JoinHandle;

use super::device::Note;
use super::{Outcome, device};
use crate::host::Host;
use crate::library::identity::{self, Kept};
use crate::library::unusable;

/// Long enough to analyse a shot, and too short for its number to pass to another.
const SHOWN_LATELY: Duration = Duration::from_secs(1);

/// The shot that a component fetched last. Its notes are usually asked for next.
pub struct Shown {
    shot: u32,
    at: Instant,
    pub start: u32,
    /// Under way for a shot not seen before, so that they arrive while it is analysed.
    pub notes: Option<JoinHandle<Outcome<Note>>>,
}

#[derive(Default)]
pub struct JustShown(Mutex<Option<Shown>>);

impl JustShown {
    pub fn take(&self, shot: u32) -> Option<Shown> {
        self.0.lock().take_if(|shown| shown.shot == shot).filter(|shown| shown.at.elapsed() < SHOWN_LATELY)
    }
}

pub async fn index(host: &Host) -> Outcome<Option<Vec<u8>>> {
    device(host)?.shot_index().await
}

/// The library's copy, if the machine's has been cut off. A full disk does not keep a shot from being read.
pub async fn file(host: &Arc<Host>, shot: u32) -> Outcome<Vec<u8>> {
    let machine = device(host)?;
    host.machine.just_shown.take(shot);
    let bytes = machine.shot_file(shot).await?;
    let Some(start) = machine.shot_start(&bytes) else { return Ok(bytes) };
    let (best, is_new) = best_copy(host, shot, start, bytes);
    if machine.keeps_notes() {
        let shared = host.clone();
        let notes = is_new.then(|| host.runtime.spawn(async move { device(&shared)?.notes(shot).await }));
        *host.machine.just_shown.0.lock() = Some(Shown { shot, at: Instant::now(), start, notes });
    }
    Ok(best)
}

/// With whether the library had no file for it.
fn best_copy(host: &Host, shot: u32, start: u32, bytes: Vec<u8>) -> (Vec<u8>, bool) {
    match identity::keep(host, shot, start, &bytes) {
        Ok(kept) => (kept.better.unwrap_or(bytes), kept.is_new),
        Err(error) => {
            tracing::error!("shot {shot}: {}", unusable(error).message());
            (bytes, false)
        }
    }
}

/// `None` if the file has no header.
pub async fn store(host: &Host, shot: u32) -> Outcome<Option<Kept>> {
    let machine = device(host)?;
    let bytes = machine.shot_file(shot).await?;
    machine.shot_start(&bytes).map(|start| identity::keep(host, shot, start, &bytes)).transpose().map_err(unusable)
}

/// Fails if there is no such shot; `None` if it has no header yet.
pub async fn start(host: &Host, shot: u32) -> Outcome<Option<u32>> {
    let machine = device(host)?;
    let bytes = machine.shot_file(shot).await?;
    Ok(machine.shot_start(&bytes).and_then(|start| machine.shot_start(&best_copy(host, shot, start, bytes).0)))
}
