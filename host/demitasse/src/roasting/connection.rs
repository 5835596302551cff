//! Which roaster a request is for. One that was left running comes before the one in the settings.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, anyhow, bail, ensure};

use super::hottop::Driver;
use super::in_use::Note;
use super::options::{HOTTOP, Options};
use super::policy::Inheritance;
use demitasse_settings::Settings;

pub struct Connection {
    pub roaster: Arc<Options>,
    pub driver: Driver,
    pub inheritance: Inheritance,
    /// Not for the mock, and never over a note that is not understood.
    pub keeps_note: bool,
}

/// Fails if a session with these settings would turn its back on a real roaster.
pub fn check_session(settings: &Settings, wanted: &Options) -> Result<()> {
    let Some(note) = Note::read(settings).filter(|note| !note.inheritance.is_nothing()) else { return Ok(()) };
    if let Some(flaw) = note.flaw {
        bail!("{flaw} No session starts until it is deleted, which is safe once the roaster is off and cool.");
    }
    let port = note.roaster.as_ref().and_then(|roaster| roaster.port.as_deref()).unwrap_or_default();
    // An adapter that is plugged in again may get another name.
    let is_same = wanted.driver == HOTTOP && (wanted.port.as_deref() == Some(port) || !Path::new(port).exists());
    ensure!(
        is_same,
        "The roaster on {port} is in use, and the settings here name another. Try again once it has been let go; if \
        it is switched off, delete {}.",
        note.file.display()
    );
    Ok(())
}

impl Connection {
    pub fn for_session(settings: &Settings, options: Arc<Options>) -> Result<Self> {
        let note = Note::read(settings).filter(|_| options.driver == HOTTOP);
        Self::open(options, note.as_ref())
    }

    /// To stop, drop, cool or hold.
    pub fn without_session(settings: &Settings) -> Result<Self> {
        let named = || Options::of_roaster(settings).map(Arc::new);
        let Some(note) = Note::read(settings) else { return Self::open(named()?, None) };
        let mut failure = None;
        for roaster in note.roaster.clone().into_iter().chain(named().ok().filter(|named| named.driver == HOTTOP)) {
            match Self::open(roaster, Some(&note)) {
                Ok(connection) => return Ok(connection),
                Err(error) => failure = failure.or(Some(error)),
            }
        }
        if note.inheritance.is_nothing() {
            // It was left safe, and has been unplugged since.
            let _ = std::fs::remove_file(&note.file);
            return Self::open(named()?, None);
        }
        Err(failure.unwrap_or_else(|| anyhow!("Neither {} nor the settings name a port.", note.file.display())))
    }

    fn open(roaster: Arc<Options>, note: Option<&Note>) -> Result<Self> {
        Ok(Self {
            driver: roaster.connect()?,
            inheritance: note.map(|note| note.inheritance).unwrap_or_default(),
            keeps_note: roaster.driver == HOTTOP && note.is_none_or(|note| note.flaw.is_none()),
            roaster,
        })
    }
}
