//! The one-second loop: each new sample goes to `roast-pilot` on a worker, and what it proposes goes to the policy.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use demitasse_contract::roast_plans::{Cue, Proposal, Situation};
use demitasse_roaster::policy::{Controls, Source};
use demitasse_roaster::timeline::MarkKind;
use demitasse_roaster::{Caller, Request, Snapshot};
use parking_lot::Mutex;

use super::Pilot;
use super::planning::SourcedPlan;
use demitasse_sandbox::pure::pilot::STEER;

/// This holds whatever the sandbox's deadline is, and wherever the worker is stuck.
const ANSWER_WITHIN: Duration = Duration::from_secs(3);
/// On the roast's clock.
const REPEAT_DROP_CUE_S: f64 = 15.0;

/// The following of one plan.
pub struct Flight {
    pub along: Arc<SourcedPlan>,
    pub latest: Mutex<Option<Proposal>>,
    /// The component is not asked again after this.
    pub failure: OnceLock<String>,
    has_cut_heat: AtomicBool,
    busy_since: Mutex<Option<Instant>>,
    /// The last cue that was passed on, and when.
    cued: Mutex<Option<(Cue, f64)>>,
}

impl Flight {
    pub fn along(along: Arc<SourcedPlan>) -> Arc<Self> {
        let (latest, failure, has_cut_heat, busy_since, cued) = Default::default();
        Arc::new(Self { along, latest, failure, has_cut_heat, busy_since, cued })
    }
}

impl Pilot {
    /// At each sample. It never waits: a busy pilot gets the next one instead.
    pub fn tick(self: &Arc<Self>) {
        let is_ready = |flight: &Arc<Flight>| flight.failure.get().is_none() && flight.busy_since.lock().is_none();
        let Some(flight) = self.flight().filter(|flight| is_ready(flight) && self.can_fly()) else { return };
        *flight.busy_since.lock() = Some(Instant::now());
        let pilot = self.clone();
        self.worker.run(move || {
            pilot.fly(&flight);
            *flight.busy_since.lock() = None;
        });
    }

    /// At each report of the command loop.
    pub fn watch(&self, before: &Snapshot, now: &Snapshot) {
        let Some(flight) = self.flight() else { return };
        let Controls { heat, fan, door, .. } = now.sent;
        if !before.is_piloted && now.is_piloted {
            self.context.notify("pilot_armed", "A person armed the pilot. set_heat or set_fan takes over from it.");
        } else if before.is_piloted && !now.is_piloted && !door {
            let message = format!("The pilot no longer steers. Heat is set to {heat}% and the fan to {fan}%.");
            self.context.notify("pilot_disarmed", &message);
        }
        if flight.busy_since.lock().is_some_and(|since| since.elapsed() > ANSWER_WITHIN) {
            self.fail(&flight, format!("The pilot gave no answer in {ANSWER_WITHIN:?}."));
        }
        // The policy ignores this hold if a person has taken over meanwhile.
        if let Some(cause) =
            flight.failure.get().filter(|_| now.is_piloted && !flight.has_cut_heat.swap(true, Ordering::SeqCst))
        {
            self.context.hold_heat_soon(self.caller(), cause);
        }
    }

    fn fly(&self, flight: &Arc<Flight>) {
        let Some(now) = self.situation() else { return };
        let last = flight.latest.lock().clone();
        let advised = last.as_ref().map(|last| (last.heat, last.fan));
        let memory = last.map(|last| last.memory).unwrap_or_default();
        let proposal = match self.context.call.run(&STEER, (flight.along.plan.clone(), now, memory)) {
            Ok(proposal) => proposal,
            Err(fault) => return self.fail(flight, fault.to_string()),
        };
        if flight.failure.get().is_some() || !self.is_current(flight) || !self.can_fly() {
            return;
        }
        let (heat, fan, reason) = (proposal.heat, proposal.fan, proposal.reason.clone());
        let request = match self.is_armed() {
            true => ((heat, fan) != (now.heat, now.fan)).then(|| Request::Steer(heat.into(), fan.into(), reason)),
            false => (Some((heat, fan)) != advised).then(|| Request::Advise(heat.into(), fan.into(), reason)),
        };
        if let Some(request) = request {
            // The verdict is logged. Waiting for it lets the next tick see the levels that are in force.
            let _ = self.context.roaster.post(&self.caller(), &request).recv();
        }
        self.pass_on_cue(flight, &proposal, now.now_s);
        *flight.latest.lock() = Some(proposal);
    }

    fn situation(&self) -> Option<Situation> {
        let sent = self.context.session.device.lock().sent;
        let timeline = self.context.session.timeline.lock();
        timeline.samples.last().map(|sample| Situation {
            now_s: sample.time_s,
            bean_c: sample.reading.bean_c,
            env_c: sample.reading.env_c,
            heat: sent.heat,
            fan: sent.fan,
            charge_s: timeline.mark_s(MarkKind::Charge),
            first_crack_s: timeline.mark_s(MarkKind::FirstCrack),
        })
    }

    fn pass_on_cue(&self, flight: &Flight, proposal: &Proposal, now_s: f64) {
        let Some(cue) = proposal.cue else { return };
        // The cue to charge is given once. The cue to drop is repeated, because beans that wait for it are baking.
        let (code, repeat_s) = match cue {
            Cue::ChargeNow => ("charge_now", f64::INFINITY),
            Cue::DropNow => ("drop_now", REPEAT_DROP_CUE_S),
        };
        let mut cued = flight.cued.lock();
        if cued.is_none_or(|(last, at_s)| last != cue || now_s - at_s >= repeat_s) {
            *cued = Some((cue, now_s));
            self.context.notify(code, &proposal.reason);
        }
    }

    fn fail(&self, flight: &Arc<Flight>, cause: String) {
        if flight.failure.set(cause.clone()).is_ok() && self.is_current(flight) {
            self.context.notify("pilot_failed", &cause);
        }
    }

    fn is_current(&self, flight: &Arc<Flight>) -> bool {
        self.flight().is_some_and(|current| Arc::ptr_eq(&current, flight))
    }

    fn caller(&self) -> Caller {
        let component = self.context.call.catalog.provider("roast-pilot").map_or("host", |component| &component.name);
        Caller { component: component.into(), tool: "pilot".into(), source: Source::Pilot }
    }
}
