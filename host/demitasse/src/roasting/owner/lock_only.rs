//! Without Unix sockets no other process can reach a roast. A lock tells them that it has an owner.

use std::fs::{self, File, TryLockError};
use std::path::Path;

use anyhow::{Context, Result};
use tokio::runtime::Handle;

use super::{Answerer, HELD_BY_ANOTHER};

const LOCK: &str = "roaster.lock";

pub type Stream = tokio::io::Empty;

pub fn is_held(data: &Path) -> bool {
    File::open(data.join(LOCK)).is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

pub fn claim(data: &Path, _: &Handle, _: Option<Answerer>) -> Result<File> {
    fs::create_dir_all(data)?;
    let lock = File::options().create(true).write(true).truncate(false).open(data.join(LOCK))?;
    lock.try_lock().map(|()| lock).context(HELD_BY_ANOTHER)
}

pub async fn connect(_: &Path) -> Option<Stream> {
    None
}
