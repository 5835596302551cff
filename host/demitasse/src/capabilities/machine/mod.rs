//! The espresso machine, as four grants. The rules are in `demitasse_machines`.

mod read;
mod write;

use super::{Capability, linking};
use crate::sandbox::Guest;
use demitasse_machines::Outcome;
use demitasse_settings::Area;

pub const CAPABILITIES: &[Capability] = &[
    Capability {
        interface: "machine-read",
        allows: Some("read your espresso machine's shots, profiles, notes and live readings"),
        area: Some(Area::Espresso),
        link: linking!(machine_read),
    },
    Capability {
        interface: "profile-write",
        allows: Some("select profiles on your espresso machine, and save and delete those marked [AI]"),
        area: Some(Area::Espresso),
        link: linking!(profile_write),
    },
    Capability {
        interface: "profile-drafts",
        allows: Some("propose changes to your espresso machine's profiles, for you to approve"),
        area: Some(Area::Espresso),
        link: linking!(profile_drafts),
    },
    Capability {
        interface: "notes-write",
        allows: Some("rate your shots and add to their notes"),
        area: Some(Area::Espresso),
        link: linking!(notes_write),
    },
];

/// An `Err` traps the guest; the [`Outcome`] is its to handle.
type Answer<T> = wasmtime::Result<Outcome<T>>;

impl Guest {
    /// Waits for the machine. If it answered, notes that were waiting for it go out too.
    pub(super) fn ask_machine<T>(&self, request: impl Future<Output = Outcome<T>>) -> Answer<T> {
        self.wait_for(async {
            let answer = request.await?;
            self.call.host.espresso.notes.deliver_now().await;
            Ok(answer)
        })
    }
}
