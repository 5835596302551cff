//! What everything that works beside a session is given.

use std::sync::Arc;

use demitasse_roaster::{Caller, Marking, Request, Roaster, Session};

use super::options::Options;
use demitasse_sandbox::Call;

#[derive(Clone)]
pub struct Context {
    pub roaster: Arc<Roaster>,
    pub session: Arc<Session>,
    pub options: Arc<Options>,
    /// Reaches the components that the session began with, whatever is swapped meanwhile.
    pub call: Call,
}

impl Context {
    pub fn notify(&self, code: &'static str, message: &str) {
        self.roaster.notify(&self.session, code, message);
    }

    /// This and [`Self::mark_soon`] use a thread of their own, since an observer must not wait for the roaster.
    pub fn hold_heat_soon(&self, caller: Caller, cause: &str) {
        let (roaster, cause) = (self.roaster.clone(), cause.to_owned());
        std::thread::spawn(move || roaster.hold_heat(&caller, &cause));
    }

    pub fn mark_soon(&self, detector: &'static str, marking: Marking) {
        let roaster = self.roaster.clone();
        std::thread::spawn(move || roaster.submit(&Caller::automatic(detector), &Request::Mark(marking)));
    }
}
