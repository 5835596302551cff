//! The one way by which shots and their index come from the machine.

use super::{Outcome, device};
use crate::host::Host;

pub async fn index(host: &Host) -> Outcome<Option<Vec<u8>>> {
    device(host)?.shot_index().await
}

pub async fn file(host: &Host, shot: u32) -> Outcome<Vec<u8>> {
    device(host)?.shot_file(shot).await
}

/// Fails if there is no such shot; `None` if it has no header yet.
pub async fn start(host: &Host, shot: u32) -> Outcome<Option<u32>> {
    Ok(device(host)?.shot_start(&file(host, shot).await?))
}
