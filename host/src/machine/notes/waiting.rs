//! Sends the notes that were written while the machine was off.

use std::sync::Arc;
use std::time::Duration;

use super::catch_up;
use crate::contract::machines::MachineError;
use crate::host::Host;
use crate::machine::{Outcome, detached, shots, storage, take_turn};

const FIRST_RETRY: Duration = Duration::from_secs(1);
const SLOWEST_RETRY: Duration = Duration::from_secs(30);
/// How long another call is held up for the sake of waiting notes.
const DELIVERY_PATIENCE: Duration = Duration::from_secs(3);

async fn deliver_waiting(host: &Host) -> Outcome<()> {
    let notebook = &host.machine.notes;
    let _only_one = notebook.delivering.lock().await;
    for waiting in notebook.waiting().map_err(storage)? {
        let reason = match shots::start(host, waiting.shot).await {
            Ok(start) if waiting.is_about(start) => match catch_up(host, waiting.shot, start).await {
                // One note that the machine will not take must not hold up the others.
                Ok(_) | Err(MachineError::Device(_) | MachineError::Invalid(_)) => continue,
                Err(error) => return Err(error),
            },
            Ok(_) => "the machine has since given this number to another shot.",
            Err(MachineError::ShotNotFound(_)) => "the machine has no such shot.",
            Err(error) => return Err(error),
        };
        let _turn = take_turn(host, "notes").await?;
        let current = notebook.waiting().map_err(storage)?.into_iter().find(|record| record.row == waiting.row);
        if let Some(mut record) = current {
            record.give_up(reason);
            notebook.save(&mut record).map_err(storage)?;
        }
    }
    Ok(())
}

fn any_waiting(host: &Host) -> bool {
    host.machine.notes.waiting().is_ok_and(|waiting| !waiting.is_empty())
}

/// The machine has just answered. A one-shot command ends with its call, so the call waits a little.
pub async fn deliver_now(host: &Arc<Host>) {
    if any_waiting(host) {
        let _ = tokio::time::timeout(DELIVERY_PATIENCE, detached(host, deliver_waiting)).await;
    }
}

/// Tries again, ever more slowly, while notes wait. With none waiting it sleeps.
pub async fn keep_delivering(host: Arc<Host>) {
    loop {
        let mut pause = FIRST_RETRY;
        while detached(&host, async |host| any_waiting(host)).await.unwrap_or(false) {
            tokio::time::sleep(pause).await;
            if let Ok(Err(error)) = detached(&host, deliver_waiting).await {
                tracing::debug!("notes are still waiting: {}", error.message());
            }
            pause = SLOWEST_RETRY.min(pause * 2);
        }
        host.machine.notes.queued.notified().await;
    }
}
