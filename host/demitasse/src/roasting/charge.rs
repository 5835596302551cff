//! Automatic charge: `roast-metrics` looks at the latest samples, away from the command loop. It also does for a
//! pilot with a plan, which would otherwise preheat the beans of somebody who forgot the mark.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;
use serde_json::json;

use super::control::Moment;
use super::session::Session;
use super::timeline::{CHARGE, figures};
use super::{Caller, Mark, Request, When, hold_heat, submit};
use crate::host::Host;
use crate::pure::roasts::WATCH_CHARGE;
use crate::sandbox::Call;

/// What `watch-charge` needs before the samples that are new to it.
const CONTEXT_S: f64 = 180.0;

#[derive(Default)]
pub struct ChargeWatch {
    /// Stays set after a failure, so that a looping component is not started again every second.
    is_busy: AtomicBool,
    looked_until_s: Mutex<f64>,
}

fn awaits_charge(session: &Session) -> bool {
    session.timeline.lock().phase() == "pre_roast"
}

/// The search passes over a shallow dip that follows a cut in heat, and an armed pilot cuts the heat just before the
/// pour. So while it steers, a pour that the policy sees is the charge too, unless the fan is at full,
/// which can cool an empty drum as fast.
pub fn watch_pour(host: &Arc<Host>, session: &Arc<Session>, before: &Moment, now: &Moment) {
    let is_new = now.is_piloted && now.controls.fan < 100 && before.poured_ago_s.is_none();
    let Some(ago_s) = now.poured_ago_s.filter(|_| is_new && awaits_charge(session)) else { return };
    let when = When::At((session.timeline.lock().now_s - ago_s).max(0.0));
    let mark = Mark { kind: CHARGE, when, payload: figures(json!({"source": "auto_t0"})) };
    let caller = Caller::automatic(Call::with_catalog(host, session.catalog.clone(), "auto_t0"));
    // Not on the search's worker, which a component can hold up.
    std::thread::spawn(move || submit(&caller, Request::Mark(mark)));
}

pub fn look(host: &Arc<Host>, session: &Arc<Session>) {
    let is_wanted = (session.options.auto_t0 || session.pilot.has_plan()) && awaits_charge(session);
    if !is_wanted || session.charge_watch.is_busy.swap(true, Ordering::SeqCst) {
        return;
    }
    let (call, session) = (Call::with_catalog(host, session.catalog.clone(), "auto_t0"), session.clone());
    host.roasting.detection.run(move || {
        let mut looked_until_s = session.charge_watch.looked_until_s.lock();
        let roast = session.roast(*looked_until_s - CONTEXT_S);
        *looked_until_s = roast.time_s.last().copied().unwrap_or_default();
        match call.run(&WATCH_CHARGE, (roast,)) {
            Ok(watch) => {
                *session.t0_status.lock() = watch.status;
                if let Some(charge) = watch.charge.filter(|_| !session.timeline.lock().closed) {
                    let mark = Mark { kind: CHARGE, when: When::At(charge.time_s), payload: charge.payload };
                    let _ = submit(&Caller::automatic(call), Request::Mark(mark));
                }
                session.charge_watch.is_busy.store(false, Ordering::SeqCst);
            }
            Err(fault) => {
                let reason = format!("{fault} Call mark_beans_added at the pour.");
                *session.t0_status.lock() = figures(json!({"status": "unavailable", "reason": reason}));
                hold_heat(call, &reason);
            }
        }
    });
}
