//! A Gaggiuino Gen 3: everything over HTTP, one request at a time, except replacing a profile.

mod loose;
mod request;
mod safe_profile;
mod status;
mod update;
mod words;

use std::time::{Duration, Instant};

use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

pub use words::outline;

use super::Outcome;
use super::config::{Limits, Link};
use super::device::{Device, Note, Pending, Rules, SafeProfile, Status, StoredProfile, Targets, not_done, unconfirmed};
use super::http::Http;
use super::pacing::{Gate, SharedRead};
use super::stamp::Stamp;
use demitasse_contract::machines::{Machine, MachineError, ProbeStep};
use request::{Read, Write};
use update::Socket;

const ANSWER_LIMIT: usize = 1 << 20;
const MOST_PROFILES: usize = 500;
/// Before each reading back of a write.
const PAUSES_MS: [u64; 5] = [0, 100, 400, 1000, 2000];

pub struct Gaggiuino {
    link: Link,
    http: Http,
    socket: Gate,
    profiles: SharedRead<Vec<StoredProfile>>,
    /// As the latest status gave it.
    firmware: Mutex<Option<String>>,
}

impl Gaggiuino {
    pub fn new(link: Link) -> anyhow::Result<Self> {
        let (http, socket) = (Http::new(&link)?, Gate::new(&link));
        Ok(Self { link, http, socket, profiles: SharedRead::new(), firmware: Mutex::default() })
    }

    /// `None` for a 404.
    async fn read(&self, request: Read) -> Outcome<Option<Value>> {
        let body = self.http.get(&request.path()).await?;
        body.map(|body| json(&body).ok_or_else(|| self.senseless(request))).transpose()
    }

    async fn write(&self, request: Write<'_>) -> Outcome<Option<Vec<u8>>> {
        let (method, path, body) = request.parts();
        self.http.send(method, &path, body).await
    }

    fn senseless(&self, request: Read) -> MachineError {
        let (address, path) = (self.link.address(), request.path());
        MachineError::Device(format!("{address} does not answer {path} as a Gaggiuino Gen 3 does."))
    }

    async fn fetch_status(&self) -> Outcome<Status> {
        let answer = self.read(Read::Status).await?.unwrap_or_default();
        let said = loose::object(&answer);
        *self.firmware.lock() = said["coreVersion"].as_str().map(|version| format!("{version:.60}"));
        status::read(said).ok_or_else(|| self.senseless(Read::Status))
    }

    /// Each profile's id, with its entry in the machine's list.
    async fn listed(&self) -> Outcome<Vec<(u32, Value)>> {
        let entries = match self.read(Read::Profiles).await? {
            Some(Value::Array(entries)) if entries.len() <= MOST_PROFILES => entries,
            _ => return Err(self.senseless(Read::Profiles)),
        };
        let numbered: Option<_> = entries.into_iter().map(|entry| Some((loose::id(&entry["id"])?, entry))).collect();
        numbered.ok_or_else(|| self.senseless(Read::Profiles))
    }

    async fn fetch_profiles(&self) -> Outcome<Vec<StoredProfile>> {
        let mut profiles = Vec::new();
        for (id, entry) in self.listed().await? {
            // Older builds tell the name alone.
            let document = self.contents(id).await?.unwrap_or_else(|| json!({"name": entry["name"]}));
            profiles.push(self.stored(document, id, loose::switch(&entry["selected"]) == Some(true)));
        }
        Ok(profiles)
    }

    async fn contents(&self, id: u32) -> Outcome<Option<Value>> {
        Ok(self.read(Read::Profile(id)).await?.filter(Value::is_object))
    }

    fn stored(&self, mut document: Value, id: u32, selected: bool) -> StoredProfile {
        (document["id"], document["selected"]) = (id.into(), selected.into());
        self.read_profile(document)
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
    async fn create(&self, profile: &SafeProfile) -> Outcome<StoredProfile> {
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

    async fn replace(&self, id: u32, profile: &SafeProfile, earlier: &StoredProfile) -> Outcome<StoredProfile> {
        let mut socket = match self.socket.pass(Socket::open(&self.link)).await {
            Err(MachineError::Unreachable(_)) => return self.recreate(id, profile).await,
            opened => opened?,
        };
        self.socket.pass(socket.replace(id, &profile.document)).await?;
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

    async fn select(&self, id: u32) -> Outcome<()> {
        self.change(Write::Select(id)).await?;
        let is_shown = || async { Ok(self.fetch_status().await?.selected_profile.filter(|it| *it == id.to_string())) };
        soon(is_shown).await?.map(drop).ok_or_else(|| not_done("select the profile"))
    }

    async fn delete(&self, id: u32) -> Outcome<()> {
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

/// Only a shot is long, and as a tree of values JSON can take a hundred times its size.
fn json(answer: &[u8]) -> Option<Value> {
    (answer.len() <= ANSWER_LIMIT).then(|| serde_json::from_slice(answer).ok())?
}

fn number(id: &str) -> Outcome<u32> {
    id.parse().map_err(|_| MachineError::ProfileNotFound(format!("A Gaggiuino has no profile '{id:.64}'.")))
}

fn too_old() -> MachineError {
    MachineError::Refused("This Gaggiuino's firmware cannot give or take a profile's contents. Update it.".into())
}

fn lacks<'a, T: 'a>(what: &'a str) -> Pending<'a, T> {
    Box::pin(async move { Err(MachineError::Refused(format!("A Gaggiuino keeps no {what}."))) })
}

impl Device for Gaggiuino {
    fn describe(&self) -> Machine {
        Machine {
            kind: "gaggiuino".into(),
            address: self.link.address().into(),
            secure: self.link.is_secure(),
            simulated: self.link.simulated || self.http.met_simulator(),
        }
    }

    fn probe(&self) -> BoxFuture<'_, Vec<ProbeStep>> {
        Box::pin(self.http.probe(vec![("http", Box::pin(async { self.fetch_status().await.map(drop) }))]))
    }

    fn status_since(&self, _: Instant) -> Pending<'_, Status> {
        Box::pin(self.fetch_status())
    }

    fn firmware(&self) -> BoxFuture<'_, Option<String>> {
        Box::pin(async { self.firmware.lock().clone() })
    }

    fn last_shot(&self) -> Pending<'_, Option<u32>> {
        Box::pin(async {
            match self.read(Read::LatestShot).await?.filter(|answer| *answer != json!([])) {
                Some(answer) => loose::id(&loose::object(&answer)["lastShotId"])
                    .map(Some)
                    .ok_or_else(|| self.senseless(Read::LatestShot)),
                // Some other server must not pass for an empty history.
                None => self.fetch_status().await.map(|_| Some(0)),
            }
        })
    }

    fn shot_index(&self) -> Pending<'_, Option<Vec<u8>>> {
        lacks("list of its shots")
    }

    fn shot_file(&self, shot: u32) -> Pending<'_, Vec<u8>> {
        Box::pin(async move {
            let file = self.http.get(&Read::Shot(shot).path()).await?;
            file.ok_or_else(|| MachineError::ShotNotFound(format!("The machine has no shot {shot}.")))
        })
    }

    fn shot_stamp(&self, shot: u32, file: &[u8]) -> Option<Stamp> {
        #[derive(Deserialize)]
        struct Times<'a> {
            #[serde(borrow)]
            timestamp: Option<&'a RawValue>,
            duration: Option<&'a RawValue>,
        }
        let Times { timestamp, duration } = serde_json::from_slice(file).ok()?;
        let whole = |raw: Option<&RawValue>| {
            raw.and_then(|raw| loose::number(&json(raw.get().as_bytes())?)).unwrap_or(0.0) as u32
        };
        Some(Stamp { number: shot, start: whole(timestamp), length: whole(duration) })
    }

    fn index_stamps(&self, _: &[u8]) -> Outcome<Vec<Stamp>> {
        Ok(Vec::new())
    }

    fn numbers_profiles(&self) -> bool {
        true
    }

    fn read_profile(&self, document: Value) -> StoredProfile {
        let id = loose::id(&document["id"]).map(|id| id.to_string()).unwrap_or_default();
        let label = document["name"].as_str().unwrap_or_default().to_owned();
        StoredProfile { id, label, selected: document["selected"] == true, document }
    }

    fn make_safe(&self, document: &Value, _: Option<&Value>, rules: &Rules) -> Outcome<SafeProfile> {
        safe_profile::rebuild(document, rules).map_err(MachineError::Invalid)
    }

    fn profiles(&self) -> Pending<'_, Vec<StoredProfile>> {
        Box::pin(self.profiles.get(self.fetch_profiles()))
    }

    /// Its status does not tell what was dialled from what the profile holds.
    fn targets_of(&self, _: &Value) -> Targets {
        Targets::default()
    }

    fn dialled(&self, document: &Value, _: Targets) -> Value {
        document.clone()
    }

    fn forgets_selection(&self) -> bool {
        true
    }

    fn save_profile<'a>(
        &'a self,
        id: &'a str,
        profile: &'a SafeProfile,
        replaced: Option<&'a StoredProfile>,
    ) -> Pending<'a, StoredProfile> {
        Box::pin(async move {
            match replaced {
                Some(earlier) => self.replace(number(id)?, profile, earlier).await,
                None => self.create(profile).await,
            }
        })
    }

    fn select_profile<'a>(&'a self, id: &'a str) -> Pending<'a, ()> {
        Box::pin(async move { self.select(number(id)?).await })
    }

    fn delete_profile<'a>(&'a self, id: &'a str) -> Pending<'a, ()> {
        Box::pin(async move { self.delete(number(id)?).await })
    }

    fn keeps_notes(&self) -> bool {
        false
    }

    fn notes(&self, _: u32) -> Pending<'_, Note> {
        Box::pin(async { Ok(Note::new()) })
    }

    fn save_notes<'a>(&'a self, _: u32, _: &'a Note) -> Pending<'a, ()> {
        lacks("notes")
    }
}
