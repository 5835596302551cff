//! The one way by which shots come from the machine. Each is put in the library as it passes.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::task::JoinHandle;

use super::device::Note;
use super::identity::{Fetched, MachineId};
use super::{Outcome, device, identity, storage};
use crate::host::Host;
use crate::library::identity::{Kept, keep};

/// Long enough to analyse a shot, and too short for its number to pass to another.
const SHOWN_LATELY: Duration = Duration::from_secs(1);

/// One shot of one machine.
pub struct Located {
    pub machine: MachineId,
    pub number: u32,
    /// `None` while it is not known, as when the file has no header yet.
    pub start: Option<u32>,
}

/// The shot that a component fetched last. Its notes are usually asked for next.
pub struct Shown {
    pub shot: Located,
    at: Instant,
    /// Under way for a shot not seen before, so that they arrive while it is analysed.
    pub notes: Option<JoinHandle<Outcome<Note>>>,
}

#[derive(Default)]
pub struct JustShown(Mutex<Option<Shown>>);

impl JustShown {
    pub fn take(&self, number: u32) -> Option<Shown> {
        self.0.lock().take_if(|shown| shown.shot.number == number).filter(|shown| shown.at.elapsed() < SHOWN_LATELY)
    }
}

pub async fn index(host: &Host) -> Outcome<Option<Vec<u8>>> {
    device(host)?.shot_index().await
}

/// The library's copy, if the machine's has been cut off. A shot that cannot be stored can still be read.
pub async fn file(host: &Arc<Host>, number: u32) -> Outcome<Vec<u8>> {
    host.machine.just_shown.take(number);
    let fetched = identity(host)?.fetch(number).await.map_err(|error| super::explain_silence(host, error))?;
    let (better, is_new) = try_to_keep(host, &fetched).map_or((None, false), |kept| (kept.better, kept.is_new));
    if let (Ok(machine), Some(stamp), true) = (fetched.machine, fetched.stamp, device(host)?.keeps_notes()) {
        let shared = host.clone();
        let notes = is_new.then(|| host.runtime.spawn(async move { device(&shared)?.notes(number).await }));
        let shot = Located { machine, number, start: Some(stamp.start) };
        *host.machine.just_shown.0.lock() = Some(Shown { shot, at: Instant::now(), notes });
    }
    Ok(better.unwrap_or(fetched.bytes))
}

/// The shot that a number means on the machine now. Fails if there is none.
pub async fn locate(host: &Host, number: u32) -> Outcome<Located> {
    let fetched = identity(host)?.fetch(number).await?;
    try_to_keep(host, &fetched);
    Ok(Located { machine: fetched.machine?, number, start: fetched.stamp.map(|stamp| stamp.start) })
}

/// For a `machine` that has just been recognised. Gives the shot's start too, or `None` if the file has no header.
pub async fn store(host: &Host, machine: &MachineId, number: u32) -> Outcome<Option<(Kept, u32)>> {
    let device = device(host)?;
    let bytes = device.shot_file(number).await?;
    let Some(stamp) = device.shot_stamp(number, &bytes) else { return Ok(None) };
    host.machine.register.add(machine, &[stamp]).map_err(storage)?;
    Ok(Some((keep(host, machine, number, stamp.start, &bytes).map_err(storage)?, stamp.start)))
}

fn try_to_keep(host: &Host, fetched: &Fetched) -> Option<Kept> {
    let stamp = fetched.stamp?;
    let kept = fetched
        .machine
        .clone()
        .and_then(|machine| keep(host, &machine, stamp.number, stamp.start, &fetched.bytes).map_err(storage));
    kept.inspect_err(|error| tracing::error!("shot {} was not stored: {}", stamp.number, error.message())).ok()
}
