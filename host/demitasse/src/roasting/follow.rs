//! Waiting for a session's next event, and following it as it goes.

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value as Json, json};
use tokio::sync::watch;

use super::request::no_active_session;
use super::timeline::{COMMAND, Cursor, Timeline, WINDOW, event_json};
use super::view::device;
use crate::host::Host;
use demitasse_contract::roast_sessions::RoasterError;
use demitasse_contract::roast_sessions::{Crossing, Waited};

pub async fn wait(
    host: &Host,
    cursor: Option<u32>,
    crossing: Option<Crossing>,
    timeout: Duration,
) -> Result<Waited, RoasterError> {
    let mut changes = host.roasting.changes.subscribe();
    let session = host.roasting.latest().ok_or_else(|| RoasterError::NoSession(no_active_session(None)))?;
    let from = cursor.map_or_else(|| session.timeline.lock().events.len(), |cursor| cursor as usize);
    let deadline = tokio::time::Instant::now() + timeout;
    let mut is_late = false;
    loop {
        {
            let timeline = session.timeline.lock();
            let events: Vec<_> = timeline
                .events
                .iter()
                .skip(from)
                .filter(|event| ![COMMAND, WINDOW].contains(&&*event.kind))
                .cloned()
                .collect();
            let has_passed = crossing.is_some_and(|crossing| has_passed(&timeline, crossing));
            let reasons = [
                (!events.is_empty(), "event"),
                (has_passed, "temperature"),
                (timeline.closed, "ended"),
                (is_late, "timeout"),
            ];
            if let Some((_, reason)) = reasons.into_iter().find(|(holds, _)| *holds) {
                return Ok(Waited { reason: reason.into(), events, cursor: timeline.events.len() as u32 });
            }
        }
        is_late = tokio::time::timeout_at(deadline, changes.changed()).await.is_err();
    }
}

fn has_passed(timeline: &Timeline, Crossing { bean_c, rising, from_s }: Crossing) -> bool {
    let last = timeline.samples.last().filter(|last| last.time_s >= from_s);
    last.is_some_and(|last| if rising { last.reading.bean_c >= bean_c } else { last.reading.bean_c <= bean_c })
}

/// Follows the latest session of this process from its beginning, and each later one.
pub struct Follower {
    host: Arc<Host>,
    changes: watch::Receiver<()>,
    place: Option<(String, Cursor)>,
}

impl Follower {
    pub fn new(host: &Arc<Host>) -> Self {
        let mut changes = host.roasting.changes.subscribe();
        changes.mark_changed();
        Self { host: host.clone(), changes, place: None }
    }

    /// Waits for a change, and gives the state with the samples and events that are new.
    pub async fn next(&mut self) -> Json {
        let session = loop {
            let _ = self.changes.changed().await;
            if let Some(session) = self.host.roasting.latest() {
                break session;
            }
        };
        self.place.take_if(|(id, _)| *id != session.id);
        let (_, cursor) = self.place.get_or_insert_with(|| (session.id.clone(), Cursor::default()));
        let timeline = session.timeline.lock();
        let ((samples, events), phase, closed) = (timeline.since(cursor), timeline.phase(), timeline.closed);
        drop(timeline);
        let moment = *session.device.lock();
        json!({
            "session_id": session.id,
            "phase": phase,
            "closed": closed,
            "device_state": device(&session, &moment),
            "samples": samples.into_iter().map(|sample| sample.to_json()).collect::<Vec<_>>(),
            "events": events.iter().map(event_json).collect::<Vec<_>>(),
        })
    }
}
