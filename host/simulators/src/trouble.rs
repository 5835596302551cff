//! Ways in which a small device on Wi-Fi lets a client down.

use serde::Deserialize;

#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// The connection closes before the request is carried out.
    Drop,
    /// No answer ever comes.
    Stall,
    /// The request is carried out, and the connection closes halfway through the answer.
    Cut,
    /// The firmware is being updated.
    Updating,
    /// A write is answered with `Ok` and not made, as when the storage is full.
    Forget,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Trouble {
    /// Taken in turn.
    kinds: Vec<Kind>,
    /// Only requests whose path or name contains this.
    #[serde(default)]
    on: String,
    /// Only every so many of those.
    every: Option<usize>,
    /// How often in all; without it, until further notice.
    times: Option<usize>,
    #[serde(skip)]
    matched: usize,
}

impl Trouble {
    pub fn silences_status(&self) -> bool {
        self.on == "evt:status"
    }

    pub fn strike(&mut self, request: &str) -> Option<Kind> {
        if !request.contains(&self.on) {
            return None;
        }
        self.matched += 1;
        let every = self.every.unwrap_or(1).max(1);
        let strikes = self.matched / every;
        if !self.matched.is_multiple_of(every) || self.times.is_some_and(|times| strikes > times) {
            return None;
        }
        Some(self.kinds[(strikes - 1).checked_rem(self.kinds.len())?])
    }
}
