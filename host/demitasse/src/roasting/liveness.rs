//! Whether the roast still has a client, when that comes over HTTP and so has no pipe to close. The front door
//! reports each [`OpenRequest`], and the [`ClientWatch`], which no client can hold up, cuts the heat.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use demitasse_roaster::Caller;
use demitasse_roaster::policy::Limits;
use parking_lot::Mutex;

use super::context::Context;

/// Clients are told to reopen a stream after 3 s, and the official ones try twice.
const TO_RECONNECT: Duration = Duration::from_secs(10);
/// A stateless client also hangs up to cancel a call, as when a person interrupts the assistant.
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
pub struct Clients(Mutex<HashMap<String, Client>>);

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
        let wait = self.grace.filter(|_| !was_one_call).map_or(longest_silence, |grace| grace.min(longest_silence));
        self.open_requests > 0 || now - self.seen < wait
    }

    /// The call that begins a roast comes a little before it.
    fn has_called_since(&self, began: Instant) -> bool {
        self.last_roast_call.is_some_and(|called| called + LONGEST_CALL >= began)
    }
}

/// One request, from its arrival to its end. Dropping it unfinished means that the client hung up.
pub struct OpenRequest {
    clients: Arc<Clients>,
    client: String,
    purpose: Purpose,
    is_finished: bool,
}

impl OpenRequest {
    pub fn begin(all: &Arc<Clients>, client: String, purpose: Purpose) -> Self {
        let (mut clients, now) = (all.0.lock(), Instant::now());
        clients.retain(|_, known| known.open_requests > 0 || now - known.seen < FORGOTTEN_AFTER);
        clients.entry(client.clone()).or_insert_with(|| Client::new(now)).arrive(purpose, now);
        Self { clients: all.clone(), client, purpose, is_finished: false }
    }

    pub fn finish(&mut self) {
        self.is_finished = true;
    }
}

impl Drop for OpenRequest {
    fn drop(&mut self) {
        if let Some(client) = self.clients.0.lock().get_mut(&self.client) {
            client.depart(self.purpose, !self.is_finished, Instant::now());
        }
    }
}

/// Watches the clients of one session.
pub struct ClientWatch {
    clients: Arc<Clients>,
    began: Instant,
    is_cutting: bool,
    has_explained: bool,
}

impl ClientWatch {
    pub fn new(clients: Arc<Clients>) -> Self {
        Self { clients, began: Instant::now(), is_cutting: false, has_explained: false }
    }

    /// It looks at every report with heat, so a command that outlives its client is caught too.
    pub fn look(&mut self, context: &Context, may_heat: bool) {
        self.is_cutting &= may_heat;
        if !may_heat || self.is_cutting {
            return;
        }
        let (clients, now) = (self.clients.0.lock(), Instant::now());
        let of_this_roast: Vec<_> = clients.values().filter(|client| client.has_called_since(self.began)).collect();
        if of_this_roast.is_empty() {
            return;
        }
        let longest_silence = context.options.client_silence;
        self.is_cutting = !of_this_roast.iter().any(|client| client.is_present(longest_silence, now));
        let has_streamed = of_this_roast.iter().any(|client| client.has_streamed);
        drop(clients);

        if self.is_cutting {
            context.hold_heat_soon(Caller::automatic("client_gone"), "The client went away.");
        } else if !has_streamed && !std::mem::replace(&mut self.has_explained, true) {
            let message = format!(
                "This client keeps no stream open, so heat goes off after {:.0} s without a call. \
                wait_for_roast_event counts as one.",
                longest_silence.as_secs_f64()
            );
            context.notify("keep_calling", &message);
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
