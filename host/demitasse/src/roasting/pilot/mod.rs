//! The pilot of one session. `planning` makes its plan, `flight` asks the component each second, and `arming` is how
//! a person lets it steer. Whether it may steer is the policy's to know, so that a takeover cannot race a proposal.

mod arming;
mod flight;
mod planning;

use std::sync::Arc;

use parking_lot::Mutex;
use serde::Serialize;
use serde_json::json;

pub use arming::Step;
pub use flight::{tick, watch};
pub use planning::Wish;

use super::keeper::alert;
use super::policy::Verdict;
use super::request::no_active_session;
use super::session::Session;
use super::timeline::{DROP, figures};
use super::{Caller, Levels, Request, submit};
use crate::host::Host;
use crate::pure::pilot::LONGEST_REASON;
use demitasse_contract::figures::{Figure, Group, Value};
use demitasse_contract::roast_sessions::PilotRequest;
use demitasse_contract::roast_sessions::RoasterError;
use flight::Flight;
use planning::Route;

#[derive(Default)]
pub struct Pilot {
    /// The plan last shown at a terminal, and its ticket. Held while the plan is changed or armed, so that no
    /// other plan can come between the two.
    offer: Mutex<Option<(String, Arc<Route>)>>,
    flight: Mutex<Option<Arc<Flight>>>,
}

/// The pilot's keys in a state.
#[derive(Serialize)]
pub struct Status {
    pilot_state: &'static str,
    pilot_heat_level_percent: Option<u8>,
    pilot_fan_level_percent: Option<u8>,
    pilot_reason: Option<String>,
}

impl Default for Status {
    fn default() -> Self {
        Self { pilot_state: "off", pilot_heat_level_percent: None, pilot_fan_level_percent: None, pilot_reason: None }
    }
}

impl Pilot {
    pub fn has_plan(&self) -> bool {
        self.flight().is_some()
    }

    fn flight(&self) -> Option<Arc<Flight>> {
        self.flight.lock().clone()
    }
}

impl Session {
    fn is_piloted(&self) -> bool {
        self.device.lock().is_piloted
    }

    fn can_be_flown(&self) -> bool {
        let timeline = self.timeline.lock();
        !self.cold && timeline.is_active() && !timeline.closed && timeline.mark(DROP).is_none()
    }
}

pub fn status(session: &Session) -> Status {
    let Some(flight) = session.pilot.flight().filter(|_| session.can_be_flown()) else { return Status::default() };
    if let Some(failure) = flight.failure.get() {
        return Status { pilot_state: "failed", pilot_reason: Some(failure.clone()), ..Status::default() };
    }
    let latest = flight.latest.lock().clone();
    Status {
        pilot_state: if session.is_piloted() { "armed" } else { "advising" },
        pilot_heat_level_percent: latest.as_ref().map(|proposal| proposal.heat),
        pilot_fan_level_percent: latest.as_ref().map(|proposal| proposal.fan),
        pilot_reason: latest.map(|proposal| proposal.reason),
    }
}

/// All that a tool can ask.
pub fn answer(caller: &Caller, request: PilotRequest) -> Result<Vec<Group>, RoasterError> {
    let host = &caller.call.host;
    let mut groups = Vec::new();
    let mut add = |name: &str, figures| groups.push(Group { name: name.into(), figures, annotations: Vec::new() });
    match request {
        PilotRequest::Status => {}
        PilotRequest::Plan((session_id, targets)) => {
            let session = under_way(host)?;
            let number = |figure: Figure| Some((figure.name, figure.value.to_json().as_f64()?));
            let wish = Wish { session_id, log: None, targets: targets.into_iter().filter_map(number).collect() };
            advise_by(caller, &session, wish.route(host, &session)?)?;
        }
        PilotRequest::Advise((heat, fan, reason)) => {
            let levels = Levels { heat, fan, reason: format!("{reason:.LONGEST_REASON$}") };
            add("advice", submit(caller, Request::Advise(levels))?.outcome);
        }
        PilotRequest::Disarm => drop(submit(caller, Request::Disarm)?),
    }
    let session = host.roasting.latest();
    add("pilot", figures(json!(session.as_deref().map(status).unwrap_or_default())));
    if let Some(flight) = session.and_then(|session| session.pilot.flight()) {
        let warning = |text: &String| Figure { name: "warning".into(), value: Value::Text(text.clone()) };
        add("proposal", flight.latest.lock().iter().flat_map(|proposal| proposal.figures.clone()).collect());
        add("plan", flight.route.figures());
        add("warnings", flight.route.plan.warnings.iter().map(warning).collect());
    }
    Ok(groups)
}

fn under_way(host: &Host) -> Result<Arc<Session>, RoasterError> {
    let session = host.roasting.latest().ok_or_else(|| RoasterError::NoSession(no_active_session(None)))?;
    let refusal = || RoasterError::Rejected("The pilot needs a roast that has begun and has not been dropped.".into());
    session.can_be_flown().then_some(session).ok_or_else(refusal)
}

/// Changes the plan of a pilot that is not armed.
fn advise_by(caller: &Caller, session: &Arc<Session>, route: Arc<Route>) -> Result<(), RoasterError> {
    let _turn = session.pilot.offer.lock();
    if session.is_piloted() {
        let reason = "The pilot is armed for another plan. Disarm it first; a person must then arm it again.";
        caller.audit("plan".into(), Some(session), (Verdict::Reject, reason));
        return Err(RoasterError::Rejected(reason.into()));
    }
    let summary = route.summary();
    caller.audit("plan".into(), Some(session), (Verdict::Allow, &summary));
    alert(&caller.call.host, Some(session), (Verdict::Allow, "pilot_advising", &summary));
    *session.pilot.flight.lock() = Some(Flight::along(route));
    Ok(())
}
