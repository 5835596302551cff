//! A roaster whose owner ended without making it safe. A process that can stay with it takes it over. Any other only
//! warns, because a Hottop ejects its beans when its sender falls silent.

use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use anyhow::{Result, bail};
use notify::{Config, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use super::in_use::{self, Note};
use super::policy::BY_HAND;
use super::{link, owner};
use crate::host::Host;
use demitasse_settings::Settings;

/// Twice this is well within the second of silence that a Hottop allows.
const LOOK_EVERY: Duration = Duration::from_millis(200);

/// The note of a roaster that needs an owner, whether or not it has one.
fn in_need(settings: &Settings) -> Option<Note> {
    Note::read_even_in_demo(settings).filter(|note| !note.inheritance.is_nothing())
}

/// Fails, with what to do, if a roaster has been abandoned and nothing holds it.
pub fn check(settings: &Settings) -> Result<()> {
    let Some(note) = in_need(settings).filter(|_| !owner::is_held(&settings.home)) else { return Ok(()) };
    bail!(
        "THE ROASTER WAS LEFT RUNNING by a process that has ended, and nothing holds it. If its cable works, run \
        `demitasse call emergency_stop`. {BY_HAND} Once it is switched off, delete {}.{}",
        note.file.display(),
        note.flaw.map(|flaw| format!(" {flaw}")).unwrap_or_default()
    )
}

/// Holds an abandoned roaster, or says why it cannot. False if there is none.
pub fn take_over(host: &Arc<Host>) -> bool {
    let Err(abandoned) = check(&host.settings) else { return false };
    if let Err(error) = link::open_to_hold(host) {
        host.roasting.warn(format!("{abandoned} It cannot be held from here: {error:#}"));
    }
    true
}

/// Takes over a roaster that is abandoned now, or at any time while this process runs.
pub fn watch(host: &Arc<Host>) {
    take_over(host);
    if host.settings.demo {
        return;
    }
    let host = host.clone();
    thread::spawn(move || {
        if let Err(error) = keep_watch(&host) {
            tracing::warn!("a roaster that another process abandons will not be noticed until a restart: {error:#}");
        }
    });
}

fn keep_watch(host: &Arc<Host>) -> Result<()> {
    let (changed, changes) = mpsc::sync_channel(1);
    let on_event = move |event: notify::Result<Event>| {
        let is_of_note = |event: Event| event.paths.iter().any(|path| path.ends_with(in_use::FILE_NAME));
        if event.map_or(true, is_of_note) {
            let _ = changed.try_send(());
        }
    };
    // The note is only ever replaced whole, and the databases beside it are written all the time.
    let kinds = EventKindMask::CORE - EventKindMask::MODIFY_DATA;
    let mut watcher = RecommendedWatcher::new(on_event, Config::default().with_event_kinds(kinds))?;
    watcher.watch(&host.settings.home, RecursiveMode::NonRecursive)?;
    loop {
        follow_note(host);
        changes.recv()?;
    }
}

/// Returns once the roaster needs nothing. A port that cannot be opened is tried until then.
fn follow_note(host: &Arc<Host>) {
    let mut was_ownerless = false;
    while let Some(note) = in_need(&host.settings) {
        // A note that is not understood outlasts the hold, which must not then begin again.
        if note.flaw.is_some() && host.roasting.is_owner() {
            return;
        }
        // Only at the second look, since a roaster that is being handed over has no owner for a moment.
        let is_ownerless = !owner::is_held(&host.settings.home);
        if std::mem::replace(&mut was_ownerless, is_ownerless) && is_ownerless {
            let _ = link::open_to_hold(host);
        }
        thread::sleep(LOOK_EVERY);
    }
}
