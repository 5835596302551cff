//! Profile writes. Each is read back.

use std::time::Duration;

use demitasse_contract::machines::MachineError;
use serde_json::Value;

use super::request::Write;
use super::update::Socket;
use super::words::outline;
use super::{Gaggiuino, json, loose, number, safe_profile};
use crate::device::limits::Limits;
use crate::device::{Rules, SafeProfile, StoredProfile, not_done, unanswered, unconfirmed};
use crate::outcome::Outcome;

/// Before each reading back of a write.
const PAUSES_MS: [u64; 5] = [0, 100, 400, 1000, 2000];

impl Gaggiuino {
    async fn write(&self, request: Write<'_>) -> Outcome<Option<Vec<u8>>> {
        let (method, path, body) = request.parts();
        self.http.send(method, &path, body).await.map_err(unanswered)
    }

    /// The profile on the machine, if it is `sent`. The firmware stores what it cannot read as 0, and says nothing.
    async fn read_back(&self, id: u32, sent: &SafeProfile) -> Outcome<Option<Value>> {
        let is_same = |held: &Value| {
            let held = safe_profile::rebuild(held, &Rules { limits: Limits::WIDEST, mark: "" });
            held.is_ok_and(|held| held.clamps.is_empty() && held.document == sent.document)
        };
        Ok(self.contents(id).await?.filter(is_same))
    }

    /// Never repeated, because each request makes a profile.
    pub(super) async fn create(&self, profile: &SafeProfile) -> Outcome<StoredProfile> {
        let before = self.listed().await?;
        let answer = self.write(Write::Create(&profile.document)).await?.ok_or_else(too_old)?;
        let id = json(&answer).and_then(|answer| loose::id(&loose::object(&answer)["id"]));
        let id = id.filter(|id| before.iter().all(|(taken, _)| taken != id));
        let id = id.ok_or_else(|| MachineError::Device("The machine did not say what it stored.".into()))?;
        if let Some(held) = self.read_back(id, profile).await.map_err(unconfirmed)? {
            return Ok(self.stored(held, id, false));
        }
        // It has passed no check, and each retry would add another.
        self.delete(id).await.map_err(|error| {
            let message = format!("The machine's new profile {id} is not what was sent. Delete it there.");
            MachineError::Device(format!("{message} {}", error.message()))
        })?;
        Err(MachineError::Device(
            "The machine stored something other than was sent, so that was deleted again. A shorter name may help."
                .into(),
        ))
    }

    pub(super) async fn replace(
        &self,
        id: u32,
        profile: &SafeProfile,
        earlier: &StoredProfile,
    ) -> Outcome<StoredProfile> {
        let mut socket = match self.socket.pass(Socket::open(&self.http.link)).await {
            Err(MachineError::Unreachable(_)) => return self.recreate(id, profile).await,
            opened => opened?,
        };
        self.socket.pass(socket.replace(id, &profile.document)).await.map_err(unanswered)?;
        let held = soon(|| self.read_back(id, profile)).await?;
        let held = match held {
            Some(held) => Ok(held),
            None => Err(self.put_back(&mut socket, id, earlier).await),
        };
        let _ = tokio::time::timeout(Duration::from_secs(1), socket.close()).await;
        let (held, status) = (held?, self.fetch_status().await.map_err(unconfirmed)?);
        let selected = status.selected_profile == Some(id.to_string());
        if selected && status.shot_running {
            return Err(MachineError::Device("It was saved as a shot began. Select it again afterwards.".into()));
        }
        // The machine brews from a copy of the selected profile, which selecting renews.
        if selected {
            self.select(id).await?;
        }
        Ok(self.stored(held, id, selected))
    }

    /// After an update that the machine stored differently, and that has therefore passed no check.
    async fn put_back(&self, socket: &mut Socket<'_>, id: u32, earlier: &StoredProfile) -> MachineError {
        let is_earlier = |held: &Value| outline(held) == outline(&earlier.document);
        let sent = self.socket.pass(socket.replace(id, &earlier.document)).await;
        let is_back = sent.is_ok()
            && matches!(soon(|| async { Ok(self.contents(id).await?.filter(is_earlier)) }).await, Ok(Some(_)));
        let state =
            if is_back { "It is as it was before" } else { "Do not brew with it before you have checked it there" };
        MachineError::Device(format!("What the machine stored as profile {id} was not what was sent. {state}."))
    }

    /// Replaces over HTTP alone, as when browser tabs hold all three sockets. The old profile goes last.
    async fn recreate(&self, id: u32, profile: &SafeProfile) -> Outcome<StoredProfile> {
        let new = self.create(profile).await?;
        let (new_id, status) = (number(&new.id)?, self.fetch_status().await?);
        if status.shot_running {
            let message = format!("It was saved as profile {new_id} as a shot began, so profile {id} is still there.");
            return Err(MachineError::Device(message));
        }
        let selected = status.selected_profile == Some(id.to_string());
        if selected {
            self.select(new_id).await?;
        }
        self.delete(id).await?;
        Ok(self.stored(new.document, new_id, selected))
    }

    pub(super) async fn select(&self, id: u32) -> Outcome<()> {
        self.change(Write::Select(id)).await?;
        let is_shown = || async { Ok(self.fetch_status().await?.selected_profile.filter(|it| *it == id.to_string())) };
        soon(is_shown).await?.map(drop).ok_or_else(|| not_done("select the profile"))
    }

    pub(super) async fn delete(&self, id: u32) -> Outcome<()> {
        self.change(Write::Delete(id)).await?;
        let is_gone = || async { Ok(self.listed().await?.iter().all(|(listed, _)| *listed != id).then_some(())) };
        soon(is_gone).await?.ok_or_else(|| not_done("delete the profile"))
    }

    async fn change(&self, request: Write<'_>) -> Outcome<()> {
        let gone = || MachineError::ProfileNotFound("The machine no longer has that profile.".into());
        self.write(request).await?.map(drop).ok_or_else(gone)
    }
}

/// Reads back until `look` finds a write, which the machine may take a moment to make.
async fn soon<T, F: Future<Output = Outcome<Option<T>>>>(look: impl Fn() -> F) -> Outcome<Option<T>> {
    for pause in PAUSES_MS.map(Duration::from_millis) {
        tokio::time::sleep(pause).await;
        if let Some(found) = look().await.map_err(unconfirmed)? {
            return Ok(Some(found));
        }
    }
    Ok(None)
}

fn too_old() -> MachineError {
    MachineError::Refused("This Gaggiuino's firmware cannot give or take a profile's contents. Update it.".into())
}
