//! Waiting for a session's next event, and following it as it goes.

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value as Json, json};
use tokio::sync::watch;

use super::request::no_active_session;
use super::timeline::{CHARGE, COMMAND, Cursor, DROP, Timeline, WINDOW, event_json};
use super::view::device;
use crate::contract::roast_sessions::RoasterError;
use crate::contract::roast_timeline::Waited;
use crate::host::Host;

/// How long after a charge the probe still shows the empty drum.
const CHARGING_S: f64 = 60.0;

pub async fn wait(
    host: &Host,
    cursor: Option<u32>,
    bean_c: Option<f64>,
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
            let has_passed = bean_c.is_some_and(|target_c| has_passed(&timeline, target_c));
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

/// Downwards once the beans are out, else upwards. A probe that is still falling after the charge has passed nothing.
fn has_passed(timeline: &Timeline, target_c: f64) -> bool {
    let Some(last) = timeline.samples.last() else { return false };
    if timeline.mark(DROP).is_some() {
        return last.reading.bean_c <= target_c;
    }
    let is_charging = timeline.mark(CHARGE).is_some_and(|charge| last.time_s - charge.time_s < CHARGING_S);
    last.reading.bean_c >= target_c && !is_charging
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
