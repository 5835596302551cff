//! A roaster whose owner ended without making it safe. A process that can stay with it takes it over. Any other only
//! warns, because a Hottop ejects its beans when its sender falls silent.

use std::path::Path;
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use anyhow::Result;
use demitasse_roaster::Roaster;
use demitasse_settings::Settings;
use notify::{Config, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use super::{Roasting, options, owner};

/// Twice this is well within the second of silence that a Hottop allows.
const LOOK_EVERY: Duration = Duration::from_millis(200);

/// Fails, with what to do, if a roaster has been abandoned and nothing holds it.
pub fn check(settings: &Settings) -> Result<()> {
    options::note_file(settings).check_not_abandoned(|| owner::is_held(&settings.home))
}

/// Holds an abandoned roaster, or says why it cannot. False if there is none.
pub fn take_over(Roasting { roaster, settings, .. }: &Roasting) -> bool {
    let Err(abandoned) = check(settings) else { return false };
    if let Err(error) = roaster.take_over() {
        roaster.warn(format!("{abandoned} It cannot be held from here: {error:#}"));
    }
    true
}

/// Takes over a roaster that is abandoned now, or at any time while this process runs.
pub fn watch(roasting: &Roasting) {
    take_over(roasting);
    if roasting.settings.demo {
        return;
    }
    let (roaster, home) = (roasting.roaster.clone(), roasting.settings.home.clone());
    thread::spawn(move || {
        if let Err(error) = watch_note(&roaster, &home) {
            tracing::warn!("a roaster that another process abandons will not be noticed until a restart: {error:#}");
        }
    });
}

fn watch_note(roaster: &Arc<Roaster>, home: &Path) -> Result<()> {
    let (changed, changes) = mpsc::sync_channel(1);
    let name = roaster.note.path.file_name().unwrap_or_default().to_owned();
    let on_event = move |event: notify::Result<Event>| {
        let is_of_note = |event: Event| event.paths.iter().any(|path| path.ends_with(&name));
        if event.map_or(true, is_of_note) {
            let _ = changed.try_send(());
        }
    };
    // The note is only ever replaced whole, and the databases beside it are written all the time.
    let kinds = EventKindMask::CORE - EventKindMask::MODIFY_DATA;
    let mut watcher = RecommendedWatcher::new(on_event, Config::default().with_event_kinds(kinds))?;
    watcher.watch(home, RecursiveMode::NonRecursive)?;
    loop {
        follow_note(roaster, home);
        changes.recv()?;
    }
}

/// Returns once the roaster needs nothing. A port that cannot be opened is tried until then.
fn follow_note(roaster: &Arc<Roaster>, home: &Path) {
    let mut was_ownerless = false;
    while let Some(note) = roaster.note.in_need() {
        // A note that is not understood outlasts the hold, which must not then begin again.
        if note.flaw.is_some() && roaster.is_connected() {
            return;
        }
        // Only at the second look, since a roaster that is being handed over has no owner for a moment.
        let is_ownerless = !owner::is_held(home);
        if std::mem::replace(&mut was_ownerless, is_ownerless) && is_ownerless {
            let _ = roaster.take_over();
        }
        thread::sleep(LOOK_EVERY);
    }
}
