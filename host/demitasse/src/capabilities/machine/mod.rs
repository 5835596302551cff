//! The espresso machine, as four grants. The rules are in [`crate::machine`].

mod read;
mod write;

use super::{Capability, linking};
use crate::host::Host;
use crate::machine::{self, Outcome};
use crate::sandbox::Guest;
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
    fn ask_machine<T>(&self, request: impl Future<Output = Outcome<T>>) -> Answer<T> {
        self.wait_for(async {
            let answer = request.await?;
            machine::notes::deliver_now(&self.call.host).await;
            Ok(answer)
        })
    }

    /// For work that writes: once begun it runs to its end, even past the guest's deadline.
    fn finish_on_machine<T: Send + 'static>(
        &self,
        work: impl AsyncFnOnce(&Host) -> Outcome<T> + Send + 'static,
    ) -> Answer<T> {
        Ok(self.wait_for(async { machine::detached(&self.call.host, work).await })??)
    }
}
