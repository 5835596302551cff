//! One call's dealings with a machine that may be switched off.

use demitasse_sdk::tool::Failure;

use crate::bindings::library_write;
use crate::bindings::machines::MachineError::{self, Interrupted, Timeout, Unreachable};

type Answer<T> = Result<T, MachineError>;

/// Once the machine has failed to answer, it is not asked again.
#[derive(Default)]
pub struct Contact {
    silence: Option<MachineError>,
    has_answered: bool,
}

impl Contact {
    /// `None` if the machine does not answer.
    pub fn ask<T>(&mut self, request: impl FnOnce() -> Answer<T>) -> Answer<Option<T>> {
        if self.is_silent() {
            return Ok(None);
        }
        match request() {
            Err(silence @ (Unreachable(_) | Timeout(_) | Interrupted(_))) => {
                self.silence = Some(silence);
                Ok(None)
            }
            answer => {
                self.has_answered = true;
                answer.map(Some)
            }
        }
    }

    /// Brings the newest shots into the library. Returns whether the machine answered.
    pub fn catch_up(&mut self, newest: u32) -> Answer<bool> {
        Ok(self.ask(|| library_write::catch_up(newest))?.is_some())
    }

    pub fn is_silent(&self) -> bool {
        self.silence.is_some()
    }

    /// For the reply's `machine_offline`.
    pub fn notice(&self) -> Option<String> {
        let Some(Unreachable(why) | Timeout(why) | Interrupted(why)) = &self.silence else { return None };
        let share = if self.has_answered { "Part of this is" } else { "This is" };
        Some(format!("{why} {share} from the library, so the machine may have newer shots and notes."))
    }

    /// The failure for a shot that the library lacks: the machine's silence, if that is the cause.
    pub fn or(&self, otherwise: impl FnOnce() -> Failure) -> Failure {
        self.silence.clone().map_or_else(otherwise, Into::into)
    }
}
