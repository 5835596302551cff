//! Automatic charge: `roast-metrics` looks at the latest samples, away from the command loop.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;
use serde_json::json;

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

pub fn look(host: &Arc<Host>, session: &Arc<Session>) {
    let is_wanted = session.options.auto_t0 && session.timeline.lock().phase() == "pre_roast";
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
