//! Writes down what the command loop reports, and answers whoever asked. It has a thread of its own,
//! so that the loop never waits for a reader of the timeline.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender};
use std::time::Duration;

use serde_json::json;

use super::attendance::Watch;
use super::awake::Awake;
use super::control::{Moment, News, Report};
use super::entry::Entry;
use super::in_use::NoteWriter;
use super::options::{HOTTOP, Options};
use super::policy::{Controls, Doubt, Verdict, heat_outcome, not_confirmed};
use super::request::Request;
use super::senses::{self, Senses};
use super::session::Session;
use super::timeline::{self, ALERT, Sample, figures};
use super::{Caller, Outcome, charge, live_log, pilot};
use crate::host::Host;
use crate::sandbox::Call;

/// The timeline is sampled at least this often, whatever the log on disk keeps.
const SAMPLE_EVERY_S: f64 = 1.0;
const MAY_SLEEP: &str = "this computer cannot be kept awake from here; do not let it sleep while the roaster runs";

pub struct Errand {
    pub caller: Caller,
    pub request: Request,
    pub reply: Sender<Outcome>,
}

pub struct Keeper {
    host: Arc<Host>,
    is_real: bool,
    note: Option<NoteWriter>,
    /// This connection's latest session, and when it began on the loop's clock.
    session: Option<(Arc<Session>, f64)>,
    attendance: Watch,
    has_noted_door: bool,
}

impl Keeper {
    pub fn new(host: Arc<Host>, roaster: Arc<Options>, keeps_note: bool) -> Self {
        Self {
            is_real: roaster.driver == HOTTOP,
            note: keeps_note.then(|| NoteWriter::new(host.clone(), roaster)),
            session: None,
            attendance: Watch::default(),
            has_noted_door: false,
            host,
        }
    }

    pub fn run(mut self, reports: Receiver<Report<Errand>>) {
        let mut awake = self.is_real.then(Awake::begin);
        for report in reports {
            *self.host.roasting.moment.lock() = Some(report.moment);
            self.note.iter_mut().for_each(|note| note.follow(report.moment));
            if awake.take_if(|awake| !awake.holds()).is_some() {
                self.host.roasting.warn(MAY_SLEEP.into());
            }
            self.take(report);
            self.session.iter().for_each(|(session, _)| senses::tend(&self.host, session));
        }
        self.note.into_iter().for_each(NoteWriter::close);
        // The port is closed, so a session that is still open has nothing left to wait for.
        if let Some((session, _)) = &self.session {
            session.timeline.lock().closed = true;
            let mut device = session.device.lock();
            (device.facts.connected, device.bequest) = Default::default();
            drop(device);
            session.stop_senses(Duration::ZERO);
            live_log::flush(&self.host, session);
        }
        self.host.roasting.changes.send_replace(());
    }

    fn take(&mut self, Report { moment, news, unconfirmed }: Report<Errand>) {
        if let News::Ruled(Errand { caller, request: Request::Begin { cold, options }, .. }, (Verdict::Allow, _)) =
            &news
        {
            self.begin(*cold, options, caller, moment);
        }
        self.sample(moment);
        let entry = Entry { session: self.host.roasting.latest(), moment: Some(moment), unconfirmed };
        match news {
            News::Tick => self.watch_door(&entry, moment),
            News::Alert(alert) => match alert.describe() {
                warning @ (Verdict::Allow, ..) => self.announce(&entry, warning),
                (verdict, code, cause) => {
                    self.announce(&entry, (verdict, code, &format!("{cause} {}", heat_outcome(verdict, unconfirmed))))
                }
            },
            News::Panicked => {
                let message = not_confirmed("The command loop failed, and the roaster is sent the drop state");
                self.announce(&entry, (Verdict::EmergencyStop, "panic", &message));
            }
            News::Ruled(errand, ruling) => {
                drop(errand.reply.send(entry.record(&errand.caller, &errand.request, ruling)))
            }
        }
    }

    /// The drop is marked when the roaster reports the open door, however late, and whoever opened it.
    fn watch_door(&mut self, entry: &Entry, moment: Moment) {
        let is_heard = !matches!(moment.doubt, Some(Doubt::Silent | Doubt::PortLost));
        self.has_noted_door &= moment.controls.door;
        if moment.controls.door && moment.reported.door && is_heard && !self.has_noted_door {
            self.has_noted_door = true;
            entry.note_drop();
            entry.publish_if_open(&self.host);
        }
    }

    fn begin(&mut self, cold: bool, options: &Arc<Options>, caller: &Caller, moment: Moment) {
        let (roasting, catalog) = (&self.host.roasting, caller.call.catalog.clone());
        let session = Arc::new(Session::new(cold, options.clone(), catalog, roasting.label.lock().take(), moment));
        session.senses.get_or_init(|| Senses::start(&self.host, &session));
        *roasting.latest.lock() = Some(session.clone());
        // Compiled now, because a client that leaves allows only seconds for the last export.
        let call = caller.call.clone();
        roasting.exports.run(move || drop(call.start_provider("roast-formats")));
        for warning in &options.config.warnings {
            alert(&self.host, Some(&session), (Verdict::Allow, "unknown_setting", warning));
        }
        (self.session, self.attendance) = (Some((session, moment.now_s)), Watch::default());
    }

    fn sample(&mut self, moment: Moment) {
        let Some((session, began_s)) = &self.session else { return };
        let before = std::mem::replace(&mut *session.device.lock(), moment);
        pilot::watch(&self.host, session, &before, &moment);
        charge::watch_pour(&self.host, session, &before, &moment);
        self.attendance.look(&self.host, session, moment.may_heat());
        let mut timeline = session.timeline.lock();
        if timeline.closed {
            return;
        }
        let time_s = moment.now_s - began_s;
        timeline.now_s = time_s;
        let slot = |time_s: f64| (time_s / SAMPLE_EVERY_S.min(session.options.sample_interval_s)).floor();
        let is_due = timeline.samples.last().is_none_or(|last| slot(last.time_s) < slot(time_s));
        if let (true, Ok(reading)) = (is_due, moment.sight) {
            timeline.samples.push(Sample { time_s, reading, controls: moment.reported });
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
        entry.publish_if_open(&self.host);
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
    host.roasting.warn(message.to_owned());
}
