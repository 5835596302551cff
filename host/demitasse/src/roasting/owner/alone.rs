//! Without Unix sockets no other process can reach a roast. A lock tells them that it has an owner.

use std::fs::{self, File, TryLockError};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use futures_util::stream::BoxStream;
use rmcp::model::JsonObject;
use tokio::runtime::Handle;

use super::status::Status;
use crate::host::Host;
use crate::tools::Answer;

const LOCK: &str = "roaster.lock";

pub struct Claim {
    _lock: File,
}

pub fn is_held(data: &Path) -> bool {
    File::open(data.join(LOCK)).is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

pub fn claim(host: &Arc<Host>, _: &Handle) -> Result<Claim> {
    fs::create_dir_all(&host.settings.data)?;
    let lock = File::options().create(true).write(true).truncate(false).open(host.settings.data.join(LOCK))?;
    lock.try_lock().context("Another Demitasse process holds the roaster. Try again once it has let go")?;
    Ok(Claim { _lock: lock })
}

pub async fn status(host: &Host, _: Duration) -> Option<Result<Status>> {
    is_held(&host.settings.data).then(|| Err(anyhow::anyhow!("on this system only `serve --web` can show its roast")))
}

pub async fn ask_to_hand_over(_: &Host) -> Option<Result<(), String>> {
    None
}

pub async fn ask(_: &Host, _: &str, _: &JsonObject, _: Duration) -> Option<Result<Answer>> {
    None
}

pub async fn follow(_: &Host) -> Option<BoxStream<'static, serde_json::Value>> {
    None
}

pub async fn arm(_: &Host, _: super::pilot::Step) -> Option<Result<serde_json::Value>> {
    Some(Err(anyhow::anyhow!("the pilot cannot be armed on this system; set heat and fan by its advice instead")))
}
