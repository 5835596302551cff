//! Whether the roast still has a client, when that comes over HTTP and so has no pipe to close.
//! The front door reports each request as a [`Visit`]. The keeper, which no client can hold up, cuts the heat.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::keeper::alert;
use super::policy::{Limits, Verdict};
use super::session::Session;
use super::{Caller, post_hold};
use crate::host::Host;
use crate::sandbox::Call;

/// Clients are told to reopen a stream after 3 s, and the official ones try twice.
const TO_RECONNECT: Duration = Duration::from_secs(10);
/// Hanging up is also how a stateless client cancels a call, which a person does in order to say something.
const AFTER_BROKEN_CALL: Duration = Duration::from_secs(60);
/// Longer than any one call lasts.
const LONGEST_CALL: Duration = Duration::from_secs(60);
/// No setting waits longer for a client.
const FORGOTTEN_AFTER: Duration = Duration::from_secs(Limits::HIGHEST.unattended_s as u64);

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// It stays open for as long as the client is there.
    Stream,
    RoastTool,
    EndSession,
    Other,
}

/// The clients that may write, by session or else by name.
#[derive(Default)]
pub struct Attendance(Mutex<HashMap<String, Client>>);

struct Client {
    came: Instant,
    seen: Instant,
    open_requests: usize,
    has_streamed: bool,
    roast_calls: usize,
    last_roast_call: Option<Instant>,
    /// How long it has to come back, after a sign that it has gone.
    grace: Option<Duration>,
}

impl Client {
    fn new(now: Instant) -> Self {
        Self {
            came: now,
            seen: now,
            open_requests: 0,
            has_streamed: false,
            roast_calls: 0,
            last_roast_call: None,
            grace: None,
        }
    }

    fn arrive(&mut self, purpose: Purpose, now: Instant) {
        self.open_requests += 1;
        self.grace = None;
        self.has_streamed |= purpose == Purpose::Stream;
        if purpose == Purpose::RoastTool {
            self.roast_calls += 1;
            self.last_roast_call = Some(now);
        }
    }

    fn depart(&mut self, purpose: Purpose, has_hung_up: bool, now: Instant) {
        self.open_requests -= 1;
        self.seen = now;
        let grace = match purpose {
            Purpose::EndSession => Some(TO_RECONNECT),
            Purpose::Stream if has_hung_up => Some(TO_RECONNECT),
            Purpose::RoastTool if has_hung_up => Some(AFTER_BROKEN_CALL),
            _ => None,
        };
        self.grace = self.grace.into_iter().chain(grace).min();
    }

    fn is_present(&self, longest_silence: Duration, now: Instant) -> bool {
        // Some clients open a session for each call, so its end says nothing.
        let was_one_call = self.roast_calls < 2 && self.seen - self.came < LONGEST_CALL;
        let patience = self.grace.filter(|_| !was_one_call).map_or(longest_silence, |grace| grace.min(longest_silence));
        self.open_requests > 0 || now - self.seen < patience
    }

    /// The call that begins a roast comes a little before it.
    fn attends(&self, session: &Session) -> bool {
        self.last_roast_call.is_some_and(|called| called + LONGEST_CALL >= session.began)
    }
}

/// One request, from its arrival to its end. Dropping it unfinished means that the client hung up.
pub struct Visit {
    host: Arc<Host>,
    client: String,
    purpose: Purpose,
    is_finished: bool,
}

impl Visit {
    pub fn begin(host: &Arc<Host>, client: String, purpose: Purpose) -> Self {
        let (mut clients, now) = (host.roasting.attendance.0.lock(), Instant::now());
        clients.retain(|_, known| known.open_requests > 0 || now - known.seen < FORGOTTEN_AFTER);
        clients.entry(client.clone()).or_insert_with(|| Client::new(now)).arrive(purpose, now);
        Self { host: host.clone(), client, purpose, is_finished: false }
    }

    pub fn finish(&mut self) {
        self.is_finished = true;
    }
}

impl Drop for Visit {
    fn drop(&mut self) {
        if let Some(client) = self.host.roasting.attendance.0.lock().get_mut(&self.client) {
            client.depart(self.purpose, !self.is_finished, Instant::now());
        }
    }
}

/// The keeper's side, for one session.
#[derive(Default)]
pub struct Watch {
    is_cutting: bool,
    has_explained: bool,
}

impl Watch {
    /// It looks at every report with heat, so a command that outlives its client is caught too.
    pub fn look(&mut self, host: &Arc<Host>, session: &Arc<Session>, may_heat: bool) {
        self.is_cutting &= may_heat;
        if !may_heat || self.is_cutting {
            return;
        }
        let (clients, now) = (host.roasting.attendance.0.lock(), Instant::now());
        let attending: Vec<_> = clients.values().filter(|client| client.attends(session)).collect();
        if attending.is_empty() {
            return;
        }
        let longest_silence = session.options.client_silence;
        self.is_cutting = !attending.iter().any(|client| client.is_present(longest_silence, now));
        let has_streamed = attending.iter().any(|client| client.has_streamed);
        drop(clients);

        if self.is_cutting {
            post_hold(Caller::automatic(Call::new(host, "client_gone")), "The client went away.");
        } else if !has_streamed && !std::mem::replace(&mut self.has_explained, true) {
            let message = format!(
                "This client keeps no stream open, so heat goes off after {:.0} s without a call. \
                wait_for_roast_event counts as one.",
                longest_silence.as_secs_f64()
            );
            alert(host, Some(session), (Verdict::Allow, "keep_calling", &message));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Purpose::{EndSession, Other, RoastTool, Stream};
    use super::*;

    /// A request's purpose, the seconds at which it began and ended, and whether the client hung up.
    type Exchange = (Purpose, u64, u64, bool);
    const TWO_CALLS: [Exchange; 2] = [(RoastTool, 1, 2, false), (RoastTool, 3, 4, false)];

    /// The first second at which the client counts as gone.
    fn gone_at(exchanges: &[Exchange]) -> u64 {
        let start = Instant::now();
        let mut client = Client::new(start);
        let is_gone = |second: &u64| {
            let now = start + Duration::from_secs(*second);
            for &(purpose, began, ended, has_hung_up) in exchanges {
                if began == *second {
                    client.arrive(purpose, now);
                } else if ended == *second {
                    client.depart(purpose, has_hung_up, now);
                }
            }
            !client.is_present(Duration::from_secs(300), now)
        };
        (0..).find(is_gone).unwrap()
    }

    #[test]
    fn each_way_of_going_is_noticed_when_the_safety_page_says() {
        let cases: [(&str, &[Exchange], u64); 8] = [
            ("no stream", &[], 304),
            ("a quiet stream that breaks", &[(Stream, 0, 900, true)], 910),
            ("a stream that is reopened", &[(Stream, 0, 20, true), (Stream, 26, 900, true)], 910),
            ("a stream that is given up for calls", &[(Stream, 0, 20, true), (Other, 25, 26, false)], 326),
            ("a resumed reply that ends as it should", &[(Stream, 5, 20, false)], 320),
            ("a session that is ended", &[(EndSession, 20, 21, false)], 31),
            ("a call that breaks off", &[(RoastTool, 10, 20, true)], 80),
            ("a stream and a call that break", &[(Stream, 0, 20, true), (RoastTool, 10, 20, true)], 30),
        ];
        for (case, exchanges, second) in cases {
            assert_eq!(gone_at(&[&TWO_CALLS, exchanges].concat()), second, "{case}");
        }
    }

    #[test]
    fn the_end_of_a_session_for_one_call_is_only_silence() {
        assert_eq!(gone_at(&[(Stream, 0, 27, true), (RoastTool, 1, 26, false), (EndSession, 27, 28, false)]), 328);
        assert_eq!(gone_at(&[(Stream, 0, 90, true), (RoastTool, 1, 26, false)]), 100);
    }
}
