//! The owner's half of `demitasse roast arm`. It is reached over the owner's socket and by no tool.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::flight::Flight;
use super::{Wish, advise_by, under_way};
use crate::host::Host;
use crate::roasting::{Caller, Request, submit};
use crate::sandbox::Call;
use demitasse_contract::roast_sessions::RoasterError;
use demitasse_contract::to_object;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    /// Makes a plan, or with an empty wish takes the pilot's own, and describes it with a ticket.
    Offer(Wish),
    /// A ticket works once, in the session and for the plan that it was given with.
    Accept { ticket: String, arm: bool },
}

impl Step {
    pub fn take(self, host: &Arc<Host>) -> Result<Json, RoasterError> {
        let session = under_way(host)?;
        match self {
            Self::Offer(wish) => {
                let own = session.pilot.flight().filter(|_| wish == Wish::default());
                let route = own.map_or_else(|| wish.route(host, &session), |flight| Ok(flight.route.clone()))?;
                let ticket = format!("{:032x}", fastrand::u128(..));
                let offer = json!({
                    "ticket": ticket, "session_id": session.id, "simulated": session.simulated,
                    "plan": to_object(&route.figures()), "warnings": route.plan.warnings,
                });
                *session.pilot.offer.lock() = Some((ticket, route));
                Ok(offer)
            }
            Self::Accept { ticket, arm } => {
                let caller = Caller::new(&Call::with_catalog(host, session.catalog.clone(), "roast arm"), "terminal");
                let mut turn = session.pilot.offer.lock();
                let Some((_, route)) = turn.take_if(|(offered, _)| *offered == ticket) else {
                    let reason = "Another roast or another plan came in between. Run the command again.";
                    return Err(RoasterError::Rejected(reason.into()));
                };
                if arm {
                    *session.pilot.flight.lock() = Some(Flight::along(route.clone()));
                    submit(&caller, Request::Arm { session_id: session.id.clone(), plan: route.summary() })?;
                } else {
                    drop(turn);
                    advise_by(&caller, &session, route)?;
                }
                Ok(Json::Null)
            }
        }
    }
}
