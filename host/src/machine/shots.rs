//! The one way by which shots come from the machine. Each is put in the library as it passes.

use super::{Outcome, device};
use crate::host::Host;
use crate::library::identity::{self, Kept};
use crate::library::unusable;

pub async fn index(host: &Host) -> Outcome<Option<Vec<u8>>> {
    device(host)?.shot_index().await
}

/// The library's copy, if the machine's has been cut off. A full disk does not keep a shot from being read.
pub async fn file(host: &Host, shot: u32) -> Outcome<Vec<u8>> {
    let bytes = device(host)?.shot_file(shot).await?;
    let kept = keep(host, shot, &bytes).inspect_err(|error| tracing::error!("shot {shot}: {}", error.message()));
    Ok(kept.ok().flatten().and_then(|kept| kept.better).unwrap_or(bytes))
}

/// `None` if the file has no header.
pub async fn store(host: &Host, shot: u32) -> Outcome<Option<Kept>> {
    keep(host, shot, &device(host)?.shot_file(shot).await?)
}

/// Fails if there is no such shot; `None` if it has no header yet.
pub async fn start(host: &Host, shot: u32) -> Outcome<Option<u32>> {
    Ok(device(host)?.shot_start(&file(host, shot).await?))
}

fn keep(host: &Host, shot: u32, bytes: &[u8]) -> Outcome<Option<Kept>> {
    let start = device(host)?.shot_start(bytes);
    start.map(|start| identity::keep(host, shot, start, bytes)).transpose().map_err(unusable)
}
