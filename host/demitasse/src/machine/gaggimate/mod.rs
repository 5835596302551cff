//! A GaggiMate: shots over HTTP, everything else over its WebSocket.

mod dial;
mod request;
mod safe_profile;
mod socket;
mod stamps;
mod status;
mod words;
mod writes;

use std::time::Instant;

use futures_util::future::BoxFuture;
use serde_json::Value;

pub use words::outline;

use super::Outcome;
use super::config::Link;
use super::device::{Device, Note, Pending, Rules, SafeProfile, Status, StoredProfile, Targets};
use super::http::Http;
use super::pacing::{SharedRead, retrying};
use super::stamp::Stamp;
use demitasse_contract::machines::{Machine, MachineError, ProbeStep};
use request::Request;
use socket::Socket;

pub struct Gaggimate {
    link: Link,
    http: Http,
    socket: Socket,
    index: SharedRead<Option<Vec<u8>>>,
    profiles: SharedRead<Vec<StoredProfile>>,
}

impl Gaggimate {
    pub fn new(link: Link) -> anyhow::Result<Self> {
        let (http, socket) = (Http::new(&link)?, Socket::new(&link));
        Ok(Self { link, http, socket, index: SharedRead::new(), profiles: SharedRead::new() })
    }

    /// The firmware answers a request that it does not know with an empty reply, which is no success.
    async fn ask_for(&self, key: &str, request: &Request<'_>) -> Outcome<Value> {
        self.socket.ask(request).await?.remove(key).ok_or_else(|| senseless(key))
    }

    async fn fetch_index(&self) -> Outcome<Option<Vec<u8>>> {
        let index = self.http.get("/api/history/index.bin").await?;
        if !index.as_deref().is_some_and(is_web_page) {
            return Ok(index);
        }
        // A router or a printer answers with a page too, and must not pass for an empty history.
        let status = self.http.get("/api/status").await?.and_then(|body| serde_json::from_slice::<Value>(&body).ok());
        status.and_then(|status| status.get("mode").map(|_| None)).ok_or_else(|| {
            MachineError::Device(format!("{} answers with a web page: it is not a GaggiMate.", self.link.address()))
        })
    }

    async fn notes_under(&self, id: &str) -> Outcome<Note> {
        let request = Request::GetNotes { id };
        match retrying(|| self.ask_for("notes", &request)).await? {
            Value::Object(note) => Ok(note),
            Value::Null => Ok(Note::new()),
            _ => Err(senseless("notes")),
        }
    }
}

fn senseless(key: &str) -> MachineError {
    MachineError::Device(format!("The machine's reply has no usable '{key}'. Its firmware may be too old."))
}

/// The firmware answers for a missing file with its gzipped web page and status 200.
fn is_web_page(body: &[u8]) -> bool {
    body.starts_with(b"\x1f\x8b") || body.trim_ascii_start().starts_with(b"<")
}

impl Device for Gaggimate {
    fn describe(&self) -> Machine {
        Machine {
            kind: "gaggimate".into(),
            address: self.link.address().into(),
            secure: self.link.is_secure(),
            simulated: self.link.simulated || self.http.met_simulator() || self.socket.met_simulator(),
        }
    }

    fn probe(&self) -> BoxFuture<'_, Vec<ProbeStep>> {
        let http: Pending<()> = Box::pin(async { self.shot_index().await.map(drop) });
        let websocket: Pending<()> = Box::pin(async { self.profiles().await.map(drop) });
        Box::pin(self.http.probe(vec![("http", http), ("websocket", websocket)]))
    }

    fn status_since(&self, since: Instant) -> Pending<'_, Status> {
        Box::pin(retrying(move || self.socket.status(since)))
    }

    fn firmware(&self) -> BoxFuture<'_, Option<String>> {
        Box::pin(self.socket.firmware())
    }

    fn last_shot(&self) -> Pending<'_, Option<u32>> {
        Box::pin(async { Ok(None) })
    }

    fn shot_index(&self) -> Pending<'_, Option<Vec<u8>>> {
        Box::pin(self.index.get(self.fetch_index()))
    }

    fn shot_file(&self, shot: u32) -> Pending<'_, Vec<u8>> {
        Box::pin(async move {
            let file = self.http.get(&format!("/api/history/{shot:06}.slog")).await?;
            file.filter(|file| !is_web_page(file))
                .ok_or_else(|| MachineError::ShotNotFound(format!("The machine has no shot {shot}.")))
        })
    }

    fn shot_stamp(&self, shot: u32, file: &[u8]) -> Option<Stamp> {
        stamps::of_log(shot, file)
    }

    fn index_stamps(&self, index: &[u8]) -> Outcome<Vec<Stamp>> {
        stamps::of_index(index)
    }

    fn numbers_profiles(&self) -> bool {
        false
    }

    fn read_profile(&self, document: Value) -> StoredProfile {
        let text = |key: &str| document[key].as_str().unwrap_or_default().to_owned();
        StoredProfile { id: text("id"), label: text("label"), selected: document["selected"] == true, document }
    }

    fn make_safe(&self, document: &Value, stored: Option<&Value>, rules: &Rules) -> Outcome<SafeProfile> {
        safe_profile::rebuild(document, stored, rules).map_err(MachineError::Invalid)
    }

    fn profiles(&self) -> Pending<'_, Vec<StoredProfile>> {
        Box::pin(self.profiles.get(async {
            let Value::Array(documents) = retrying(|| self.ask_for("profiles", &Request::ListProfiles)).await? else {
                return Err(senseless("profiles"));
            };
            Ok(documents.into_iter().map(|document| self.read_profile(document)).collect())
        }))
    }

    fn targets_of(&self, document: &Value) -> Targets {
        dial::targets_of(document)
    }

    fn dialled(&self, document: &Value, targets: Targets) -> Value {
        dial::dialled(document, targets)
    }

    fn forgets_selection(&self) -> bool {
        false
    }

    fn save_profile<'a>(
        &'a self,
        id: &'a str,
        profile: &'a SafeProfile,
        replaced: Option<&'a StoredProfile>,
    ) -> Pending<'a, StoredProfile> {
        Box::pin(self.save(id, profile, replaced))
    }

    fn select_profile<'a>(&'a self, id: &'a str) -> Pending<'a, ()> {
        Box::pin(self.select(id))
    }

    fn delete_profile<'a>(&'a self, id: &'a str) -> Pending<'a, ()> {
        Box::pin(self.delete(id))
    }

    fn keeps_notes(&self) -> bool {
        true
    }

    /// The web page keeps notes under the plain number; some tools have left them under the padded one.
    fn notes(&self, shot: u32) -> Pending<'_, Note> {
        Box::pin(async move {
            let ids = [shot.to_string(), format!("{shot:06}")];
            match tokio::join!(self.notes_under(&ids[0]), self.notes_under(&ids[1])) {
                (Ok(note), padded) if note.is_empty() => padded,
                (plain, _) => plain,
            }
        })
    }

    fn save_notes<'a>(&'a self, shot: u32, note: &'a Note) -> Pending<'a, ()> {
        Box::pin(
            async move { self.socket.ask(&Request::SaveNotes { id: &shot.to_string(), notes: note }).await.map(drop) },
        )
    }
}
