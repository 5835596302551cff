//! The one-second loop: each new sample goes to `roast-pilot` on a worker, and what it proposes goes to the policy.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::planning::Route;
use crate::host::Host;
use crate::pure::pilot::STEER;
use crate::roasting::control::Moment;
use crate::roasting::keeper::alert;
use crate::roasting::policy::{Source, Verdict};
use crate::roasting::session::Session;
use crate::roasting::timeline::{CHARGE, FIRST_CRACK};
use crate::roasting::{Caller, Levels, Request, post, post_hold};
use crate::sandbox::Call;
use demitasse_contract::roast_plans::{Cue, Proposal, Situation};

/// Whatever the sandbox's deadline is, and wherever the worker is stuck.
const PATIENCE: Duration = Duration::from_secs(3);
/// On the roast's clock.
const REPEAT_DROP_CUE_S: f64 = 15.0;

/// The following of one plan.
pub struct Flight {
    pub route: Arc<Route>,
    pub latest: Mutex<Option<Proposal>>,
    /// The component is not asked again after this.
    pub failure: OnceLock<String>,
    has_cut_heat: AtomicBool,
    busy_since: Mutex<Option<Instant>>,
    /// The last cue that was passed on, and when.
    cued: Mutex<Option<(Cue, f64)>>,
}

/// Called by the keeper at each sample. It never waits: a busy pilot gets the next one instead.
pub fn tick(host: &Arc<Host>, session: &Arc<Session>) {
    let Some(flight) = session.pilot.flight().filter(|flight| flight.failure.get().is_none()) else { return };
    if !session.can_be_flown() || flight.busy_since.lock().is_some() {
        return;
    }
    *flight.busy_since.lock() = Some(Instant::now());
    let (caller, session) = (caller(host, session), session.clone());
    host.roasting.piloting.run(move || {
        flight.fly(&caller, &session);
        *flight.busy_since.lock() = None;
    });
}

/// Called by the keeper at each report of the command loop.
pub fn watch(host: &Arc<Host>, session: &Arc<Session>, before: &Moment, now: &Moment) {
    let Some(flight) = session.pilot.flight() else { return };
    let tell = |code, message: &str| alert(host, Some(session), (Verdict::Allow, code, message));
    match (before.is_piloted, now.is_piloted) {
        (false, true) => tell("pilot_armed", "A person armed the pilot. set_heat or set_fan takes over from it."),
        (true, false) if !now.controls.door => {
            let (heat, fan) = (now.controls.heat, now.controls.fan);
            tell(
                "pilot_disarmed",
                &format!("The pilot no longer steers. Heat is set to {heat}% and the fan to {fan}%."),
            );
        }
        _ => {}
    }
    if flight.failure.get().is_none() && flight.busy_since.lock().is_some_and(|since| since.elapsed() > PATIENCE) {
        flight.fail(host, session, format!("The pilot gave no answer in {PATIENCE:?}."));
    }
    if now.is_piloted && flight.failure.get().is_some() {
        flight.cut_heat(caller(host, session));
    }
}

fn caller(host: &Arc<Host>, session: &Session) -> Caller {
    let component = session.catalog.provider("roast-pilot").map_or("host", |component| &component.name);
    let call = Call::with_catalog(host, session.catalog.clone(), "pilot");
    Caller { call, component: component.to_owned(), source: Source::Pilot }
}

fn situation(session: &Session) -> Option<Situation> {
    let controls = session.device.lock().controls;
    let timeline = session.timeline.lock();
    let (sample, marked) = (timeline.samples.last()?, |kind| timeline.mark(kind).map(|event| event.time_s));
    Some(Situation {
        now_s: sample.time_s,
        bean_c: sample.reading.bean_c,
        env_c: sample.reading.env_c,
        heat: controls.heat,
        fan: controls.fan,
        charge_s: marked(CHARGE),
        first_crack_s: marked(FIRST_CRACK),
    })
}

impl Flight {
    pub fn along(route: Arc<Route>) -> Arc<Self> {
        let (latest, has_cut_heat, busy_since, cued) = Default::default();
        Arc::new(Self { route, latest, failure: OnceLock::new(), has_cut_heat, busy_since, cued })
    }

    fn fly(&self, caller: &Caller, session: &Arc<Session>) {
        let Some(now) = situation(session) else { return };
        let last = self.latest.lock().clone();
        let advised = last.as_ref().map(|last| (last.heat, last.fan));
        let memory = last.map(|last| last.memory).unwrap_or_default();
        let proposal = match caller.call.run(&STEER, (self.route.plan.clone(), now, memory)) {
            Ok(proposal) => proposal,
            Err(fault) => return self.fail(&caller.call.host, session, fault.to_string()),
        };
        if self.failure.get().is_some() || !self.is_current(session) || !session.can_be_flown() {
            return;
        }
        let (wanted, reason) = ((proposal.heat, proposal.fan), proposal.reason.clone());
        let levels = Levels { heat: wanted.0.into(), fan: wanted.1.into(), reason };
        let request = match session.is_piloted() {
            true => (wanted != (now.heat, now.fan)).then_some(Request::Steer(levels)),
            false => (Some(wanted) != advised).then_some(Request::Advise(levels)),
        };
        if let Some(request) = request {
            // The verdict is logged. Waiting for it lets the next tick see the levels that are in force.
            let _ = post(caller, &request).recv();
        }
        self.pass_on_cue(&caller.call.host, session, &proposal, now.now_s);
        *self.latest.lock() = Some(proposal);
    }

    fn pass_on_cue(&self, host: &Arc<Host>, session: &Arc<Session>, proposal: &Proposal, now_s: f64) {
        let Some(cue) = proposal.cue else { return };
        // A probe that hovers at the charge temperature is worth one alert. Beans that wait for their drop are baking.
        let (code, repeat_s) = match cue {
            Cue::ChargeNow => ("charge_now", f64::INFINITY),
            Cue::DropNow => ("drop_now", REPEAT_DROP_CUE_S),
        };
        let mut cued = self.cued.lock();
        if cued.is_some_and(|(last, at_s)| last == cue && now_s - at_s < repeat_s) {
            return;
        }
        *cued = Some((cue, now_s));
        alert(host, Some(session), (Verdict::Allow, code, &proposal.reason));
    }

    fn fail(&self, host: &Arc<Host>, session: &Arc<Session>, cause: String) {
        if self.failure.set(cause.clone()).is_ok() && self.is_current(session) {
            alert(host, Some(session), (Verdict::Allow, "pilot_failed", &cause));
        }
    }

    /// The policy ignores this if a person has taken over meanwhile.
    fn cut_heat(&self, caller: Caller) {
        if let Some(cause) = self.failure.get().filter(|_| !self.has_cut_heat.swap(true, Ordering::SeqCst)) {
            post_hold(caller, cause);
        }
    }

    fn is_current(&self, session: &Session) -> bool {
        session.pilot.flight().is_some_and(|current| std::ptr::eq(&*current, self))
    }
}
