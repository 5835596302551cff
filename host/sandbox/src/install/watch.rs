//! Reloads the components folder when it, something in it or the config file with its grants changes.

use std::ffi::OsStr;
use std::path::Path;
use std::sync::{Arc, mpsc};
use std::time::Duration;
use std::{fs, thread};

use anyhow::Result;
use notify::{Config, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use super::Sandbox;

/// A copy arrives as many events, so wait for a pause; but not for ever, if they keep coming.
const PAUSE: Duration = Duration::from_millis(20);
const MOST_EVENTS_SKIPPED: usize = 25;

impl Sandbox {
    pub fn watch(self: &Arc<Self>) {
        let sandbox = self.clone();
        thread::spawn(move || {
            if let Err(error) = follow(&sandbox) {
                tracing::warn!("changes to installed components will need a restart: {error:#}");
            }
        });
    }
}

fn follow(sandbox: &Sandbox) -> Result<()> {
    let folder = sandbox.settings.components_folder();
    fs::create_dir_all(&folder)?;
    let (changed, changes) = mpsc::sync_channel(1);
    let config_file = std::path::absolute(&sandbox.settings.config_file)?;
    // By name, because some systems report a path with its links resolved.
    let names = [&folder, &config_file].map(|path| path.file_name().map(OsStr::to_owned).unwrap_or_default());
    let matters = move |path: &Path| path.iter().rev().take(2).any(|part| names.iter().any(|name| name == part));
    let on_event = move |event: notify::Result<Event>| {
        if !event.is_ok_and(|event| !event.need_rescan() && !event.paths.iter().any(|path| matters(path))) {
            let _ = changed.try_send(());
        }
    };
    let mut watcher = RecommendedWatcher::new(on_event, Config::default().with_event_kinds(changes_worth_a_look()))?;
    for parent in [folder.parent(), config_file.parent()].into_iter().flatten() {
        watcher.watch(parent, RecursiveMode::NonRecursive)?;
    }
    loop {
        // Each round, because the folder may have been deleted and made again.
        let _ = watcher.unwatch(&folder);
        let _ = watcher.watch(&folder, RecursiveMode::NonRecursive);
        // This also catches what changed before the watch began.
        sandbox.reload();
        changes.recv()?;
        (0..MOST_EVENTS_SKIPPED).find(|_| changes.recv_timeout(PAUSE).is_err());
    }
}

/// Never reads, since reloading reads. Where the system tells when a written file is closed, not each write either:
/// the databases are in a watched folder.
fn changes_worth_a_look() -> EventKindMask {
    match cfg!(target_os = "linux") {
        true => (EventKindMask::CORE - EventKindMask::MODIFY_DATA) | EventKindMask::ACCESS_CLOSE,
        false => EventKindMask::CORE,
    }
}
