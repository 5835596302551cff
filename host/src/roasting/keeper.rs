//! Writes down what the command loop reports, and answers whoever asked. It has a thread of its own,
//! so that the loop never waits for a reader of the timeline.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender};
use std::time::Duration;

use serde_json::json;

use super::attendance::Watch;
use super::control::{Moment, News};
use super::entry::Entry;
use super::options::Options;
use super::policy::{Controls, Verdict};
use super::request::Request;
use super::senses::{self, Senses};
use super::session::Session;
use super::timeline::{self, ALERT, Sample, figures};
use super::{Caller, Outcome, abandoned, charge, live_log, pilot};
use crate::host::Host;
use crate::sandbox::Call;

/// The timeline is sampled at least this often, whatever the log on disk keeps.
const SAMPLE_EVERY_S: f64 = 1.0;

pub struct Errand {
    pub caller: Caller,
    pub request: Request,
    pub reply: Sender<Outcome>,
}

pub struct Keeper {
    host: Arc<Host>,
    options: Arc<Options>,
    /// This connection's latest session, and when it began on the loop's clock.
    session: Option<(Arc<Session>, f64)>,
    attendance: Watch,
    door_was_open: bool,
}

impl Keeper {
    pub fn new(host: Arc<Host>, options: Arc<Options>) -> Self {
        Self { host, options, session: None, attendance: Watch::default(), door_was_open: false }
    }

    pub fn run(mut self, reports: Receiver<(Moment, News<Errand>)>) {
        let mut was_reached = false;
        for (moment, news) in reports {
            was_reached = moment.facts.connected && moment.facts.writes > 0;
            self.take(moment, news);
            self.session.iter().for_each(|(session, _)| senses::tend(&self.host, session));
        }
        if was_reached {
            abandoned::forget(&self.host, &self.options);
        }
        // The port is closed, so a session that is still open has nothing left to wait for.
        if let Some((session, _)) = &self.session {
            session.timeline.lock().closed = true;
            session.device.lock().facts.connected = false;
            session.stop_senses(Duration::ZERO);
            live_log::flush(&self.host, session);
        }
        self.host.roasting.changes.send_replace(());
    }

    fn take(&mut self, moment: Moment, news: News<Errand>) {
        if let News::Ruled(Errand { caller, request: Request::Begin { cold }, .. }, (Verdict::Allow, _)) = &news {
            self.begin(*cold, caller, moment);
        }
        self.sample(moment);
        let door_opened = !std::mem::replace(&mut self.door_was_open, moment.controls.door) && moment.controls.door;
        let entry = Entry { session: self.host.roasting.latest(), moment: Some(moment), door_opened };
        match news {
            News::Tick if !door_opened => {}
            News::Tick => entry.note_door(&self.host),
            News::Alert(alert) => self.announce(&entry, alert.describe()),
            News::Panicked => {
                let message = "The command loop failed. The roaster is sent the drop state; go to it.";
                self.announce(&entry, (Verdict::EmergencyStop, "panic", message));
            }
            News::Ruled(errand, ruling) => {
                drop(errand.reply.send(entry.record(&errand.caller, &errand.request, ruling)))
            }
        }
    }

    fn begin(&mut self, cold: bool, caller: &Caller, moment: Moment) {
        let roasting = &self.host.roasting;
        let (options, catalog) = (self.options.clone(), caller.call.catalog.clone());
        let session = Arc::new(Session::new(cold, options, catalog, roasting.label.lock().take(), moment));
        abandoned::note(&self.host, &self.options);
        session.senses.get_or_init(|| Senses::start(&self.host, &session));
        *roasting.latest.lock() = Some(session.clone());
        // Compiled now, because a client that leaves allows only seconds for the last export.
        let call = caller.call.clone();
        roasting.exports.run(move || drop(call.start_provider("roast-formats")));
        for warning in &self.options.config.warnings {
            alert(&self.host, Some(&session), (Verdict::Allow, "unknown_setting", warning));
        }
        (self.session, self.attendance) = (Some((session, moment.now_s)), Watch::default());
    }

    fn sample(&mut self, moment: Moment) {
        let Some((session, began_s)) = &self.session else { return };
        let before = std::mem::replace(&mut *session.device.lock(), moment);
        pilot::watch(&self.host, session, &before, &moment);
        self.attendance.look(&self.host, session, moment.may_heat());
        let mut timeline = session.timeline.lock();
        if timeline.closed {
            return;
        }
        let time_s = moment.now_s - began_s;
        timeline.now_s = time_s;
        let slot = |time_s: f64| (time_s / SAMPLE_EVERY_S.min(self.options.sample_interval_s)).floor();
        let is_due = timeline.samples.last().is_none_or(|last| slot(last.time_s) < slot(time_s));
        if let (true, Ok(reading)) = (is_due, moment.sight) {
            timeline.samples.push(Sample { time_s, reading, controls: moment.controls });
            drop(timeline);
            live_log::flush(&self.host, session);
            charge::look(&self.host, session);
            pilot::tick(&self.host, session);
            self.host.roasting.changes.send_replace(());
        }
    }

    fn announce(&self, entry: &Entry, (verdict, code, message): (Verdict, &str, &str)) {
        alert(&self.host, entry.session.as_ref(), (verdict, code, message));
        if verdict != Verdict::Allow {
            let Controls { heat, fan, door, .. } = entry.controls();
            let action = format!("heat {heat}, fan {fan}, door {}", if door { "open" } else { "shut" });
            Caller::automatic(Call::new(&self.host, code)).audit(action, entry.session.as_deref(), (verdict, message));
        }
        if verdict == Verdict::EmergencyStop {
            entry.note_fault(&format!("{code}: {message}"));
        }
        entry.note_door(&self.host);
    }
}

/// Tells the person: on the timeline, where a waiting tool sees it, and in our log.
pub fn alert(host: &Arc<Host>, session: Option<&Arc<Session>>, (verdict, code, message): (Verdict, &str, &str)) {
    if let Some(session) = session {
        let payload = figures(json!({"code": code, "verdict": verdict.name(), "message": message}));
        let mut timeline = session.timeline.lock();
        if !timeline.closed {
            let event = timeline::event(ALERT, timeline.now_s, payload);
            timeline.events.push(event);
        }
    }
    host.roasting.changes.send_replace(());
    let message = message.to_owned();
    host.roasting.log_lines.run(move || tracing::warn!("{message}"));
}
