//! How work on a machine ends.

use demitasse_contract::machines::MachineError;
use tokio::runtime::Handle;

pub type Outcome<T> = Result<T, MachineError>;

/// Runs `work` to its end whether or not anyone still waits, on a thread where it may block on the disk.
pub async fn detached<T: Send + 'static>(work: impl AsyncFnOnce() -> Outcome<T> + Send + 'static) -> Outcome<T> {
    let done = tokio::task::spawn_blocking(move || Handle::current().block_on(work())).await;
    done.unwrap_or_else(|panic| Err(MachineError::Interrupted(format!("Demitasse failed: {panic}."))))
}

pub fn storage(error: impl Into<anyhow::Error>) -> MachineError {
    MachineError::Storage(format!("Stored data is out of reach: {:#}.", error.into()))
}

pub fn misconfigured(error: anyhow::Error) -> MachineError {
    MachineError::Misconfigured(format!("{error:#}."))
}
