//! Profile writes. The firmware answers each alike whether or not it made the change, so each is read back.

use std::time::Duration;

use serde_json::Value;

use super::Gaggimate;
use super::request::Request;
use super::words::outline;
use crate::device::outline::differences;
use crate::device::{Device, SafeProfile, StoredProfile, not_done, unanswered, unconfirmed};
use crate::outcome::Outcome;
use demitasse_contract::machines::MachineError;

const FAVOURITE_PATIENCE: Duration = Duration::from_millis(1200);

impl Gaggimate {
    /// A profile that the firmware stores differently has passed no check, so it does not stay.
    pub(super) async fn save(
        &self,
        id: &str,
        profile: &SafeProfile,
        replaced: Option<&StoredProfile>,
    ) -> Outcome<StoredProfile> {
        let mut sent = profile.document.clone();
        sent["id"] = id.into();
        self.send(&Request::SaveProfile { profile: &sent }).await?;
        // Only favourites show on the machine's display. Its list may be full, which is no failure.
        if replaced.is_none() {
            let _ = tokio::time::timeout(FAVOURITE_PATIENCE, self.socket.ask(&Request::FavouriteProfile { id })).await;
        }
        let held = self.read_back(id).await?;
        let fault = match held {
            Some(held) if is_same(&held, &sent) => return Ok(self.read_profile(held)),
            None if replaced.is_none() => return Err(not_done("store the profile")),
            None => "lost the profile while saving it".into(),
            Some(held) => {
                let changes = differences(&outline(&sent), &outline(&held)).join("; ");
                let fault = format!("did not store the profile as it was sent (sent → stored: {changes})");
                if replaced.is_some_and(|replaced| is_same(&held, &replaced.document)) {
                    return Err(self.failed_save(&fault, "It is as it was before").await);
                }
                fault
            }
        };
        let remedy = match replaced {
            Some(replaced) if self.put_back(replaced).await.is_ok() => "It was put back as it was before",
            None if self.delete_profile(id).await.is_ok() => "It was deleted again",
            _ => "That could NOT be undone: do not brew with it before you have checked it on the machine",
        };
        Err(self.failed_save(&fault, remedy).await)
    }

    /// A write may have been made although the connection broke. Reading back tells.
    pub(super) async fn send(&self, write: &Request<'_>) -> Outcome<()> {
        match self.socket.ask(write).await {
            Ok(_) | Err(MachineError::Interrupted(_)) => Ok(()),
            Err(error) => Err(unanswered(error)),
        }
    }

    async fn put_back(&self, earlier: &StoredProfile) -> Outcome<()> {
        self.send(&Request::SaveProfile { profile: &earlier.document }).await?;
        let held = self.read_back(&earlier.id).await?;
        held.filter(|held| is_same(held, &earlier.document)).map(drop).ok_or_else(|| not_done("store the profile"))
    }

    async fn failed_save(&self, fault: &str, remedy: &str) -> MachineError {
        let version = self.firmware().await.unwrap_or_else(|| "unknown".into());
        MachineError::Device(format!(
            "The machine (firmware {version}) {fault}. {remedy}. Leave out what this firmware cannot store, or see \
             whether its storage is full."
        ))
    }

    /// `None` if the machine has no such profile.
    pub(super) async fn read_back(&self, id: &str) -> Outcome<Option<Value>> {
        self.profile(id).await.map_err(unconfirmed)
    }
}

fn is_same(one: &Value, other: &Value) -> bool {
    outline(one) == outline(other)
}
