//! `roaster-in-use.json`, which is there for as long as anything may be running on a real roaster. It names the port,
//! because a terminal seldom has the variables and the working folder that a client gave the server.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::json;

use super::config::RoastConfig;
use super::control::Moment;
use super::options::{HOTTOP, Options};
use super::policy::{COOLING_S, Controls, Inheritance};
use super::timeline::unix_now_s;
use crate::host::Host;
use demitasse_settings::{self as settings, Settings};
use demitasse_store::{Newer, files};

pub const FILE_NAME: &str = "roaster-in-use.json";
const VERSION: u64 = 1;
const DISK_PATIENCE: Duration = Duration::from_secs(2);

pub struct Note {
    pub file: PathBuf,
    pub roaster: Option<Arc<Options>>,
    /// Nothing, if only the fans of a cool roaster were left on.
    pub inheritance: Inheritance,
    /// Why the file is not understood. It is then left as it is, and the worst is assumed of the roaster.
    pub flaw: Option<String>,
}

#[derive(Deserialize)]
struct Stored {
    /// The roaster reported its heat off, and had no hot beans in its drum.
    #[serde(default)]
    left_safe: bool,
    #[serde(default)]
    cooling_until_unix_s: f64,
}

fn file(settings: &Settings) -> PathBuf {
    settings.home.join(FILE_NAME)
}

impl Note {
    /// The note that this process may act on. A demo never touches a real roaster.
    pub fn read(settings: &Settings) -> Option<Self> {
        if settings.demo { None } else { Self::read_even_in_demo(settings) }
    }

    pub fn read_even_in_demo(settings: &Settings) -> Option<Self> {
        let file = Some(file(settings)).filter(|file| file.exists())?;
        // It has the shape of RoastPilot's settings, and JSON is YAML.
        let roaster = RoastConfig::of_file(&file).and_then(|config| Options::check(config, settings));
        let roaster = roaster.ok().filter(|options| options.driver == HOTTOP).map(Arc::new);
        let (inheritance, flaw) = match inheritance(&file) {
            Ok(inheritance) => (inheritance, None),
            Err(_) if !file.exists() => return None,
            Err(error) => (
                Inheritance { needs_holding: true, cooling_s: 0.0 },
                Some(format!("The note of the roaster cannot be used: {error}.")),
            ),
        };
        Some(Self { file, roaster, inheritance, flaw })
    }
}

fn inheritance(file: &Path) -> Result<Inheritance> {
    let damaged = || format!("{} is damaged", file.display());
    let note: serde_json::Value = serde_json::from_str(&settings::read_text(file)?).with_context(damaged)?;
    Newer::refuse(file, note["version"].as_u64().with_context(damaged)?, VERSION)?;
    let Stored { left_safe, cooling_until_unix_s } = serde_json::from_value(note).with_context(damaged)?;
    Ok(Inheritance {
        needs_holding: !left_safe,
        cooling_s: (cooling_until_unix_s - unix_now_s()).clamp(0.0, COOLING_S),
    })
}

/// Keeps the note true for one connection to a real roaster.
pub struct NoteWriter {
    host: Arc<Host>,
    roaster: Arc<Options>,
    /// The latest, once the roaster has been both heard and commanded.
    last: Option<Moment>,
}

impl NoteWriter {
    pub fn new(host: Arc<Host>, roaster: Arc<Options>) -> Self {
        Self { host, roaster, last: None }
    }

    /// Until the port is closed in good order, the note says that the roaster needs holding.
    pub fn follow(&mut self, moment: Moment) {
        if moment.facts.writes == 0 || moment.facts.last.is_none() {
            return;
        }
        let before = self.last.replace(moment);
        if before.is_none_or(|before| moment.bequest.cooling_s > before.bequest.cooling_s) {
            self.write(Inheritance { needs_holding: true, ..moment.bequest });
        }
    }

    /// It waits for the disk, so that the next owner finds the note as it should be.
    pub fn close(self) {
        let Some(last) = self.last else { return };
        let is_confirmed = last.doubt.is_none() && last.reported == last.controls;
        let bequest = Inheritance { needs_holding: last.bequest.needs_holding || !is_confirmed, ..last.bequest };
        if bequest.is_nothing() && last.controls == Controls::OFF {
            let file = file(&self.host.settings);
            self.host.roasting.disk.run(move || drop(std::fs::remove_file(file)));
        } else {
            self.write(bequest);
        }
        self.host.roasting.disk.settle(DISK_PATIENCE);
    }

    fn write(&self, Inheritance { needs_holding, cooling_s }: Inheritance) {
        let Options { port, baudrate, temperature_unit, .. } = &*self.roaster;
        let note = json!({
            "version": VERSION,
            "roaster": {"driver": HOTTOP, "port": port, "baudrate": baudrate, "temperature_unit": temperature_unit},
            "left_safe": !needs_holding,
            "cooling_until_unix_s": if cooling_s > 0.0 { unix_now_s() + cooling_s } else { 0.0 },
        });
        let host = self.host.clone();
        self.host.roasting.disk.run(move || {
            if let Err(error) = files::replace(&file(&host.settings), note.to_string().as_bytes()) {
                host.roasting.warn(format!("{error:#}. If this process is killed, no other will know of the roaster"));
            }
        });
    }
}
