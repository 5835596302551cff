//! Reloads the components folder when it, something in it or the config file with its grants changes.

use std::ffi::OsStr;
use std::path::Path;
use std::sync::{Arc, mpsc};
use std::time::Duration;
use std::{fs, thread};

use anyhow::Result;
use notify::{Event, RecursiveMode, Watcher};

use crate::host::Host;

/// A copy arrives as many events, so wait for a pause; but not for ever, if they keep coming.
const PAUSE: Duration = Duration::from_millis(20);
const MOST_EVENTS_SKIPPED: usize = 25;

pub fn watch(host: &Arc<Host>) {
    let host = host.clone();
    thread::spawn(move || {
        if let Err(error) = follow(&host) {
            tracing::warn!("changes to installed components will need a restart: {error:#}");
        }
    });
}

fn follow(host: &Arc<Host>) -> Result<()> {
    let folder = host.settings.components_folder();
    fs::create_dir_all(&folder)?;
    let (changed, changes) = mpsc::sync_channel(1);
    let config_file = std::path::absolute(&host.settings.config_file)?;
    // By name, because some systems report a path with its links resolved.
    let names = [&folder, &config_file].map(|path| path.file_name().map(OsStr::to_owned).unwrap_or_default());
    let matters = move |path: &Path| path.iter().rev().take(2).any(|part| names.iter().any(|name| name == part));
    let mut watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
        let is_elsewhere = |event: &Event| !event.need_rescan() && !event.paths.iter().any(|path| matters(path));
        // Reloading reads the files, which must not set off another reload.
        if !event.is_ok_and(|event| event.kind.is_access() || is_elsewhere(&event)) {
            let _ = changed.try_send(());
        }
    })?;
    for parent in [folder.parent(), config_file.parent()].into_iter().flatten() {
        watcher.watch(parent, RecursiveMode::NonRecursive)?;
    }
    loop {
        // Each round, because the folder may have been deleted and made again.
        let _ = watcher.unwatch(&folder);
        let _ = watcher.watch(&folder, RecursiveMode::NonRecursive);
        // This also catches what changed before the watch began.
        super::reload(host);
        changes.recv()?;
        (0..MOST_EVENTS_SKIPPED).find(|_| changes.recv_timeout(PAUSE).is_err());
    }
}
