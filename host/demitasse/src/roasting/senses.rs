//! The microphone and the ambient sensor of a session. They work on their own; here their news joins the timeline.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use parking_lot::Mutex;
use serde_json::{Value as Json, json};

use super::keeper::alert;
use super::policy::Verdict;
use super::session::Session;
use super::timeline::{self, CHARGE, FIRST_CRACK, WINDOW, figures};
use super::{Caller, Mark, Request, When, submit};
use crate::ambient::{Ambient, AmbientSettings};
use crate::audio::listener::{Clock, Heard, Kind, Listener, Progress, Roast};
use crate::audio::settings::ListeningSettings;
use crate::host::Host;
use crate::sandbox::Call;
use demitasse_contract::figures::Figure;

/// Each is `None` if it is switched off. A setting that cannot be used costs that sense alone.
pub struct Senses {
    listener: Option<Result<Listener>>,
    ambient: Option<Result<Ambient>>,
    /// What was wrong with the listening and with the recording when the person was last told.
    troubles: Mutex<[Option<String>; 2]>,
}

impl Senses {
    pub fn start(host: &Arc<Host>, session: &Arc<Session>) -> Self {
        let (options, owner) = (&session.options, Arc::downgrade(session));
        let clock: Clock = Arc::new(move || owner.upgrade().map_or(0.0, |session| session.timeline.lock().now_s));
        let listen = || {
            let (id, log_dir, label) = (session.id.clone(), options.log_dir.clone(), session.label.clone());
            let roast = Roast { id, log_dir, label, clock: clock.clone() };
            Listener::start(&call(host, session), ListeningSettings::read(&options.config)?, roast)
        };
        let sense = || Ambient::start(host, AmbientSettings::read(&options.config)?, clock.clone());
        Self {
            listener: (options.first_crack_mode == "audio").then(listen),
            ambient: (options.ambient_mode != "disabled").then(sense),
            troubles: Mutex::default(),
        }
    }

    /// The keys of the `first_crack`, `recording` or `ambient` status.
    pub fn status(&self, subject: &str) -> Vec<Figure> {
        let unavailable = |error: &anyhow::Error| json!({"status": "unavailable", "reason": format!("{error:#}")});
        figures(match (subject, &self.listener, &self.ambient) {
            ("first_crack", Some(Ok(listener)), _) => json!(listener.status()),
            ("recording", Some(Ok(listener)), _) => return recording(listener),
            ("ambient", _, Some(Ok(ambient))) => json!(ambient.status()),
            ("first_crack", Some(Err(error)), _) | ("ambient", _, Some(Err(error))) => unavailable(error),
            _ => Json::Null,
        })
    }

    /// Waits at most `patience` for the recordings to be whole.
    pub fn stop(&self, patience: Duration) {
        self.ambient.iter().flatten().for_each(Ambient::stop);
        self.listener.iter().flatten().for_each(|listener| listener.stop(patience));
    }

    /// Somebody who counts on being told of first crack must hear that they will not be.
    fn tell_new_troubles(&self, host: &Arc<Host>, session: &Arc<Session>) {
        let now = match &self.listener {
            None => return,
            Some(Err(error)) => [Some(format!("{error:#}")), None],
            Some(Ok(listener)) => listener.status().troubles(),
        };
        let before = std::mem::replace(&mut *self.troubles.lock(), now.clone());
        let subjects =
            [("not_listening", "First crack may be missed"), ("not_recording", "Audio is not being recorded")];
        for (((code, effect), now), before) in subjects.into_iter().zip(now).zip(before) {
            if let (Some(cause), None) = (now, before) {
                alert(host, Some(session), (Verdict::Allow, code, &format!("{effect}: {cause}")));
            }
        }
    }
}

/// Called by the keeper after everything that it notes. It never waits.
pub fn tend(host: &Arc<Host>, session: &Arc<Session>) {
    let Some(senses) = session.senses.get() else { return };
    let timeline = session.timeline.lock();
    let is_active = timeline.is_active();
    let progress = Progress {
        roasting: is_active && timeline.phase() == "roasting",
        bean_temp_c: timeline.samples.last().map(|sample| sample.reading.bean_c),
        charge_s: timeline.mark(CHARGE).map(|event| event.time_s),
        first_crack_s: timeline.mark(FIRST_CRACK).map(|event| event.time_s),
    };
    drop(timeline);
    let heard = senses.listener.iter().flatten().flat_map(|listener| listener.exchange(progress)).collect::<Vec<_>>();
    if !is_active {
        return senses.stop(Duration::ZERO);
    }
    senses.tell_new_troubles(host, session);
    for heard in heard.into_iter().filter(|_| progress.roasting) {
        let is_last = heard.kind == Kind::Confirmed;
        note(host, session, heard);
        if is_last {
            break;
        }
    }
}

fn note(host: &Arc<Host>, session: &Arc<Session>, Heard { kind, at_s, payload }: Heard) {
    let payload = figures(payload.into());
    match kind {
        Kind::Window => session.timeline.lock().events.push(timeline::event(WINDOW, at_s, payload)),
        Kind::Candidate => {
            let message = format!("Pops like first crack began at {at_s:.1} s. If you heard them too, mark it.");
            alert(host, Some(session), (Verdict::Allow, "first_crack_candidate", &message));
        }
        Kind::Confirmed => {
            let (caller, session) = (Caller::automatic(call(host, session)), session.clone());
            host.roasting.detection.run(move || {
                let timeline = session.timeline.lock();
                let bounds = timeline.mark(CHARGE).filter(|_| !timeline.closed).map(|it| (it.time_s, timeline.now_s));
                drop(timeline);
                // The onset is rounded, and the charge may have been corrected since.
                if let Some(at_s) = bounds.map(|(charge_s, now_s)| at_s.max(charge_s).min(now_s)) {
                    let _ = submit(&caller, Request::Mark(Mark { kind: FIRST_CRACK, when: When::At(at_s), payload }));
                }
            });
        }
    }
}

/// For each file, its path under the name of its role, and then its size if it exists.
fn recording(listener: &Listener) -> Vec<Figure> {
    let Some(recorded) = listener.recorded() else { return Vec::new() };
    let file = |(role, path): (&str, std::path::PathBuf)| json!({role: path.to_string_lossy(), "size_bytes": path.metadata().ok().map(|found| found.len())});
    recorded.files.into_iter().map(file).flat_map(figures).collect()
}

fn call(host: &Arc<Host>, session: &Session) -> Call {
    Call::with_catalog(host, session.catalog.clone(), "first_crack_detector")
}
