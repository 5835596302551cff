//! Reloads the components folder when something in it changes.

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
    let mut watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
        // Reloading reads the files, which must not set off another reload.
        if !event.is_ok_and(|event| event.kind.is_access()) {
            let _ = changed.try_send(());
        }
    })?;
    watcher.watch(&folder, RecursiveMode::NonRecursive)?;
    loop {
        // The first round catches what changed before the watch began.
        super::reload(host);
        changes.recv()?;
        (0..MOST_EVENTS_SKIPPED).find(|_| changes.recv_timeout(PAUSE).is_err());
    }
}
