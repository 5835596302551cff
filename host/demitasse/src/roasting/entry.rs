//! What a ruling or a trip adds to the timeline, in RoastPilot's events.

use std::sync::Arc;

use serde_json::json;

use super::control::Moment;
use super::policy::{Controls, Doubt, Source, Verdict, heat_outcome};
use super::request::{Levels, Mark, Request, When};
use super::session::Session;
use super::timeline::{self, COMMAND, COOLING_STARTED, COOLING_STOPPED, DROP, FAULT, Timeline, event, figures};
use super::{Caller, Outcome, keeper, live_log, logs, view};
use crate::host::Host;
use demitasse_contract::figures::Figure;
use demitasse_contract::roast_sessions::{Receipt, RoasterError};
use demitasse_contract::roasts::RoastEvent;

const ONLY_SIMULATED: &str = "Only a simulated roaster was told: the settings here name no real one.";
/// Programs written for RoastPilot take a reply with no id for a failure.
const NO_SESSION_ID: &str = "00000000000000000000000000000000";

pub struct Entry {
    /// The latest session. One that is closed takes only corrections.
    pub session: Option<Arc<Session>>,
    /// `None` where the command never reached the loop.
    pub moment: Option<Moment>,
    pub unconfirmed: Option<Doubt>,
}

impl Entry {
    pub fn controls(&self) -> Controls {
        self.moment.map_or(Controls::OFF, |moment| moment.controls)
    }

    pub fn record(&self, caller: &Caller, request: &Request, ruling: (Verdict, &str)) -> Outcome {
        let host = &caller.call.host;
        let reason = match request {
            Request::Hold(reason) | Request::Stop(reason) | Request::Leave { reason, .. } => reason.clone(),
            Request::Arm { plan: reason, .. }
            | Request::Steer(Levels { reason, .. })
            | Request::Advise(Levels { reason, .. }) => {
                format!("{} {reason}", ruling.1)
            }
            _ => ruling.1.to_owned(),
        };
        let failure = self.unconfirmed.map(Doubt::message);
        let logged = format!("{reason} {}", failure.as_deref().unwrap_or_default());
        let (verdict, reason) = (ruling.0, logged.trim());
        caller.audit(request.describe(), self.session.as_deref(), (verdict, reason));
        self.with_open_timeline(|timeline| {
            let command = json!({
                "command": request.describe(), "verdict": verdict.name(), "reason": reason,
                "by": caller.component, "tool": &*caller.call.tool,
            });
            timeline.events.push(event(COMMAND, timeline.now_s, figures(command)));
        });
        if verdict == Verdict::Reject {
            return Err(RoasterError::Rejected(reason.to_owned()));
        }
        let made = match request {
            Request::Begin { .. } | Request::Heat(_) | Request::Fan(_) | Request::HandOver => None,
            Request::Arm { .. } | Request::Disarm | Request::Steer(_) | Request::Advise(_) => None,
            Request::Finalise { .. } => {
                self.session.iter().for_each(|session| drop(session.at_finalising.set(view::status(session))));
                None
            }
            Request::Mark(mark) => self.note_mark(mark, caller.source),
            Request::Drop => failure.is_none().then(|| self.note_drop()),
            Request::StartCooling { .. } => failure.is_none().then(|| self.note_once(COOLING_STARTED)),
            Request::StopCooling { .. } => Some(self.note_once(COOLING_STOPPED)),
            Request::Stop(reason) => Some(self.note_fault(reason)),
            Request::Leave { reason, .. } => self
                .with_open_timeline(|timeline| timeline.is_active())
                .and_then(|is_active| is_active.then(|| self.note_fault(reason))),
            Request::Hold(cause) => {
                let message = format!("{cause} {}", heat_outcome(verdict, self.unconfirmed));
                keeper::alert(host, self.session.as_ref(), (verdict, "heat_held", &message));
                None
            }
        };
        let is_ending = matches!(request, Request::StopCooling { .. } | Request::Finalise { .. });
        let was_open = self.with_open_timeline(|timeline| {
            timeline.closed = is_ending;
            timeline.stopped_s = timeline.stopped_s.or(is_ending.then_some(timeline.now_s));
        });
        if was_open.is_some() || matches!(request, Request::Mark(_)) {
            self.publish(host, is_ending || made.is_some());
        }
        failure.map_or_else(|| Ok(self.receipt(made, ruling)), |message| Err(RoasterError::Unavailable(message)))
    }

    pub fn publish_if_open(&self, host: &Arc<Host>) {
        if self.with_open_timeline(|_| ()).is_some() {
            self.publish(host, true);
        }
    }

    pub fn note_fault(&self, reason: &str) -> RoastEvent {
        let driver = self.session.as_ref().map(|session| session.options.driver);
        let mut payload = self.payload();
        payload.extend(figures(json!({
            "reason": reason, "driver": driver,
            "driver_safety_method": "emergency_stop", "driver_safety_method_called": true,
        })));
        let mut fault = event(FAULT, self.now_s(), payload);
        self.with_open_timeline(|timeline| {
            timeline.stopped_s.get_or_insert(timeline.now_s);
            fault.time_s = timeline.now_s;
            timeline.events.push(fault.clone());
        });
        fault
    }

    pub fn note_drop(&self) -> RoastEvent {
        let dropped = self.note_once(DROP);
        self.note_once(COOLING_STARTED);
        dropped
    }

    /// The event of this kind that stands, which is a new one only if there was none.
    fn note_once(&self, kind: &str) -> RoastEvent {
        let mut payload = self.payload();
        let noted = self.with_open_timeline(|timeline| {
            timeline.mark(kind).cloned().unwrap_or_else(|| {
                if !timeline.is_active() {
                    payload.extend(figures(json!({"recovery_after_fault": true})));
                }
                let new = event(kind, timeline.now_s, payload.clone());
                timeline.events.push(new.clone());
                new
            })
        });
        noted.unwrap_or_else(|| event(kind, self.now_s(), payload))
    }

    fn note_mark(&self, mark: &Mark, source: Source) -> Option<RoastEvent> {
        let mut timeline = self.session.as_ref()?.timeline.lock();
        let mut payload = mark.payload.clone();
        if let Some(standing) = timeline.mark(mark.kind) {
            if mark.yields(source) {
                return Some(standing.clone());
            }
            if mark.kind == DROP {
                payload.extend(standing.payload.iter().filter(|figure| !figure.name.starts_with("corrected")).cloned());
            }
            payload.extend(figures(json!({"corrected_from_monotonic_seconds": standing.time_s})));
        }
        if matches!(mark.when, When::Never) {
            payload.extend(figures(json!({"withdrawn": true})));
        }
        let new = event(mark.kind, mark.when.time_s(timeline.now_s), payload);
        timeline.events.push(new.clone());
        Some(new)
    }

    fn publish(&self, host: &Arc<Host>, has_new_mark: bool) {
        if let Some(session) = &self.session {
            live_log::flush(host, session);
            if has_new_mark && !session.timeline.lock().is_active() {
                logs::export_in_background(host, session);
            }
        }
        host.roasting.changes.send_replace(());
    }

    fn receipt(&self, event: Option<RoastEvent>, (verdict, reason): (Verdict, &str)) -> Receipt {
        let timeline = self.session.as_ref().map(|session| session.timeline.lock());
        let is_only_simulated = self.session.is_none() && self.moment.is_some_and(|moment| moment.is_simulated());
        let reason = if reason.is_empty() && is_only_simulated { ONLY_SIMULATED } else { reason };
        let mut outcome = figures(self.controls().to_json());
        outcome.extend(figures(json!({
            "verdict": verdict.name(),
            "verdict_reason": (!reason.is_empty()).then_some(reason),
            "cooling_runs_on_seconds": self.moment.map_or(0.0, |moment| moment.cooling_s()),
        })));
        let (kind, time_s) = event.as_ref().map_or(("", 0.0), |event| (event.kind.as_str(), event.time_s));
        let phase_alone = timeline::phase_after(if kind == DROP { COOLING_STARTED } else { kind });
        let marks = timeline.iter().flat_map(|timeline| &timeline.events).filter(|event| timeline::is_mark(event));
        Receipt {
            session_id: Some(self.session.as_ref().map_or(NO_SESSION_ID, |session| &session.id).to_owned()),
            phase: timeline.as_ref().map_or(phase_alone, |timeline| timeline.phase()).into(),
            event_at_utc: self
                .session
                .as_ref()
                .map_or_else(|| timeline::utc(timeline::unix_now_s()), |session| session.utc(time_s)),
            event_count: marks.count() as u32,
            outcome,
            event,
        }
    }

    fn payload(&self) -> Vec<Figure> {
        let mut payload = self.controls().to_json();
        if let Some(doubt) = self.unconfirmed {
            payload["driver_error"] = doubt.message().into();
        }
        figures(payload)
    }

    /// For an event that belongs to no open session.
    fn now_s(&self) -> f64 {
        let since = |session: &Arc<Session>| {
            (timeline::unix_now_s() - session.started_unix_s).max(session.timeline.lock().now_s)
        };
        self.session.as_ref().map_or(0.0, since)
    }

    fn with_open_timeline<T>(&self, work: impl FnOnce(&mut Timeline) -> T) -> Option<T> {
        let mut timeline = self.session.as_ref()?.timeline.lock();
        (!timeline.closed).then(|| work(&mut timeline))
    }
}
