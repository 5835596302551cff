//! The owner's socket, in a folder that only the user can enter. A lock on that folder is the claim on the roaster.

use std::fs::{self, DirBuilder, File, TryLockError};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};
use tokio::net::UnixListener;
use tokio::runtime::Handle;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::{Answerer, HELD_BY_ANOTHER};

const SOCKET: &str = "owner.sock";
/// A socket's path must fit in 104 bytes on macOS and 108 on Linux.
const LONGEST_PATH: usize = 100;
/// [`is_held`] takes the lock for an instant.
const LOCK_TRIES: usize = 20;
const BETWEEN_TRIES: Duration = Duration::from_millis(5);

pub type Stream = tokio::net::UnixStream;

/// The right to the roaster, for as long as it is held.
pub struct Claim {
    socket: PathBuf,
    _serving: DropGuard,
    _lock: File,
}

impl Drop for Claim {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.socket);
    }
}

/// A path that is too long goes to `/tmp`, not `TMPDIR`, which an MCP client and a terminal may set differently.
fn folder(data: &Path) -> Result<PathBuf> {
    let data = data.canonicalize()?;
    let inside = data.join("roaster");
    if inside.join(SOCKET).as_os_str().len() <= LONGEST_PATH {
        return Ok(inside);
    }
    Ok(format!("/tmp/demitasse-{:.24}", hex::encode(Sha256::digest(data.as_os_str().as_bytes()))).into())
}

fn check_private(folder: &Path, data: &Path) -> Result<()> {
    let found = fs::symlink_metadata(folder)?;
    let is_private = found.is_dir() && found.uid() == fs::metadata(data)?.uid() && found.mode() & 0o077 == 0;
    ensure!(is_private, "{} must be a folder that only you can enter; remove it", folder.display());
    Ok(())
}

/// Whether a living process, this one included, has the claim.
pub fn is_held(data: &Path) -> bool {
    let lock = folder(data).and_then(|folder| Ok(File::open(folder)?));
    lock.is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

pub fn claim(data: &Path, runtime: &Handle, answerer: Option<Answerer>) -> Result<Claim> {
    let make_folder = || -> Result<PathBuf> {
        fs::create_dir_all(data)?;
        let folder = folder(data)?;
        DirBuilder::new().recursive(true).mode(0o700).create(&folder)?;
        check_private(&folder, data).map(|()| folder)
    };
    let folder = make_folder().with_context(|| format!("Cannot make the roaster's socket for {}", data.display()))?;
    let lock = File::open(&folder)?;
    let is_locked = (0..LOCK_TRIES).any(|_| lock.try_lock().inspect_err(|_| std::thread::sleep(BETWEEN_TRIES)).is_ok());
    ensure!(is_locked, HELD_BY_ANOTHER);

    let socket = folder.join(SOCKET);
    let _ = fs::remove_file(&socket);
    let _inside = runtime.enter();
    let listener = UnixListener::bind(&socket).with_context(|| format!("Cannot make {}", socket.display()))?;
    let let_go = CancellationToken::new();
    let serving = let_go.clone().drop_guard();
    runtime.spawn(async move {
        while let Some(accepted) = let_go.run_until_cancelled(listener.accept()).await {
            match (accepted, &answerer) {
                (Ok((stream, _)), Some(answer)) => drop(tokio::spawn(answer(stream, let_go.clone()))),
                _ => tokio::time::sleep(Duration::from_millis(50)).await,
            }
        }
    });
    Ok(Claim { socket, _serving: serving, _lock: lock })
}

pub async fn connect(data: &Path) -> Option<Stream> {
    let folder = folder(data).ok()?;
    check_private(&folder, data).ok()?;
    Stream::connect(folder.join(SOCKET)).await.ok()
}
