//! Sends the notes that were written while the machine was off.

use std::sync::Arc;
use std::time::Duration;

use super::catch_up;
use crate::host::Host;
use crate::machine::identity::{Ground, Presumed};
use crate::machine::{Outcome, detached, identity, presumed, shots, storage, take_turn};
use demitasse_contract::machines::MachineError;

const FIRST_RETRY: Duration = Duration::from_secs(1);
const SLOWEST_RETRY: Duration = Duration::from_secs(30);
/// How long another call is held up for the sake of waiting notes.
const DELIVERY_PATIENCE: Duration = Duration::from_secs(3);

async fn deliver_waiting(host: &Host) -> Outcome<()> {
    let notebook = &host.machine.notes;
    let _only_one = notebook.delivering.lock().await;
    if !any_waiting(host) {
        return Ok(());
    }
    let machine = identity(host)?.recognise().await?;
    for waiting in notebook.waiting().map_err(storage)?.into_iter().filter(|record| record.may_be_on(&machine)) {
        let reason = match shots::locate(host, waiting.shot).await {
            // A file with no header cannot show that the shot is this machine's.
            Ok(shot) if shot.start.is_none() && waiting.machine.is_none() && waiting.shot_start.is_some() => continue,
            Ok(shot) if waiting.is_about(&shot) => match catch_up(host, &shot).await {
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
            record.give_up_on(&machine, reason);
            notebook.save(&mut record).map_err(storage)?;
        }
    }
    Ok(())
}

/// Notes for other machines cost this one nothing. At a new address, any of them may answer.
fn any_waiting(host: &Host) -> bool {
    let waiting = host.machine.notes.waiting().unwrap_or_default();
    let is_due = |presumed: Presumed| {
        presumed.ground != Ground::SeenHere
            || presumed.machine().is_ok_and(|machine| waiting.iter().any(|record| record.may_be_on(machine)))
    };
    !waiting.is_empty() && presumed(host).is_ok_and(is_due)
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
