//! The one way by which shots come from the machine. Each is put in the library as it passes.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::task::JoinHandle;

use super::device::Note;
use super::{Outcome, device};
use crate::host::Host;
use crate::library::identity::{self, Kept};
use crate::library::{query, unusable};

/// Long enough to analyse a shot, and too short for its number to pass to another.
const SHOWN_LATELY: Duration = Duration::from_secs(1);

/// The shot that a component fetched last. Its notes are usually asked for next.
pub struct Shown {
    shot: u32,
    at: Instant,
    pub start: u32,
    /// Under way for a shot not seen before, so that they arrive while it is stored and analysed.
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
    if let Some(start) = machine.keeps_notes().then(|| machine.shot_start(&bytes)).flatten() {
        let is_known = query::numbered(host, shot).ok().flatten().is_some_and(|stored| stored.has_file);
        let shared = host.clone();
        let notes = (!is_known).then(|| host.runtime.spawn(async move { device(&shared)?.notes(shot).await }));
        *host.machine.just_shown.0.lock() = Some(Shown { shot, at: Instant::now(), start, notes });
    }
    Ok(best_copy(host, shot, bytes))
}

fn best_copy(host: &Host, shot: u32, bytes: Vec<u8>) -> Vec<u8> {
    let kept = keep(host, shot, &bytes).inspect_err(|error| tracing::error!("shot {shot}: {}", error.message()));
    kept.ok().flatten().and_then(|kept| kept.better).unwrap_or(bytes)
}

/// `None` if the file has no header.
pub async fn store(host: &Host, shot: u32) -> Outcome<Option<Kept>> {
    keep(host, shot, &device(host)?.shot_file(shot).await?)
}

/// Fails if there is no such shot; `None` if it has no header yet.
pub async fn start(host: &Host, shot: u32) -> Outcome<Option<u32>> {
    let device = device(host)?;
    Ok(device.shot_start(&best_copy(host, shot, device.shot_file(shot).await?)))
}

fn keep(host: &Host, shot: u32, bytes: &[u8]) -> Outcome<Option<Kept>> {
    let start = device(host)?.shot_start(bytes);
    start.map(|start| identity::keep(host, shot, start, bytes)).transpose().map_err(unusable)
}
