//! The shots on the simulated machine.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use bytes::Bytes;
use jiff::Timestamp;
use serde_json::Value;

use super::Firmware;
use crate::brew::{self, Brew, IndexEntry, Model, Recording, Sample};
use crate::pull::Pull;
use demitasse_contract::shot_runs::Fault;
use demitasse_store::files;

const DAY_S: u32 = 86_400;
/// The firmware discards a run that is no longer than this, and uses its number again.
const LONGEST_DISCARDED_MS: u32 = 7500;
/// The history that the simulator starts with: one run a day, by profile and fault.
const WEEK: [(&str, Option<Fault>); 6] = [
    ("flat-9", Some(Fault::Gusher)),
    ("lever", None),
    ("bloom", None),
    ("flat-9", None),
    ("flat-9", Some(Fault::Channel(18.0))),
    ("backflush", None),
];

#[derive(Clone)]
pub struct Shot {
    pub entry: IndexEntry,
    pub file: Bytes,
}

struct Running {
    id: u32,
    recording: Recording,
    began: Instant,
}

#[derive(Default)]
pub struct History {
    pub shots: BTreeMap<u32, Shot>,
    running: Option<Running>,
}

impl History {
    pub fn of_a_week(model: &dyn Model, firmware: Firmware) -> Result<Self> {
        let (profiles, mut history) = (brew::profiles(), Self::default());
        // The same all day, so that one command's notes still fit the next command's shots.
        let first_morning = (now() / DAY_S - WEEK.len() as u32) * DAY_S + 8 * 3600;
        for (id, (profile, fault)) in (1..).zip(WEEK) {
            let profile = profiles.iter().find(|known| known["id"] == profile).context("a demo profile is missing")?;
            let recording = Brew { fault, ..Brew::new(id.into()) }.run(model, profile)?;
            history.store(id, &recording, first_morning + (id - 1) * DAY_S, firmware);
        }
        Ok(history)
    }

    /// A shot ground so fine that its time runs out, an hour after the last run.
    pub fn add_slow_shot(&mut self, model: &dyn Model, profile: &Value, firmware: Firmware) -> Result<()> {
        let (_, last) = self.shots.last_key_value().context("the history is empty")?;
        let recording = Pull { grind: -10.5, ..Pull::default() }.brew()?.run(model, profile)?;
        self.store(self.next_id(), &recording, last.entry.started_at_unix_s + 3600, firmware);
        Ok(())
    }

    pub fn from_folder(folder: &Path) -> Result<Self> {
        let entries = std::fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))?;
        let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
        paths.retain(|path| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("slog")));
        paths.sort();
        ensure!(!paths.is_empty(), "{} holds no .slog file", folder.display());
        let (mut history, mut unnumbered) = (Self::default(), Vec::new());
        for path in paths {
            let file = Bytes::from(files::read_at_most(&path, 16)?);
            let stem = path.file_stem().unwrap_or_default().to_string_lossy();
            let number = stem.rsplit(|letter: char| !letter.is_ascii_digit()).next().and_then(|end| end.parse().ok());
            match number.filter(|id| *id < 1_000_000 && !history.shots.contains_key(id)) {
                Some(id) => drop(history.shots.insert(id, Shot { entry: entry_from_header(id, &file), file })),
                None => unnumbered.push(Shot { entry: entry_from_header(0, &file), file }),
            }
        }
        unnumbered.into_iter().for_each(|shot| history.append(shot));
        Ok(history)
    }

    pub fn resize(&mut self, count: usize) {
        let shots: Vec<_> = self.shots.values().cloned().collect();
        if let Some(first_cut) = shots.get(count) {
            self.shots.split_off(&first_cut.entry.id);
        }
        shots.iter().cycle().take(count.saturating_sub(shots.len())).for_each(|shot| self.append(shot.clone()));
    }

    fn append(&mut self, mut shot: Shot) {
        shot.entry.id = self.next_id();
        self.shots.insert(shot.entry.id, shot);
    }

    fn next_id(&self) -> u32 {
        self.shots.last_key_value().map_or(1, |(id, _)| id + 1)
    }

    fn store(&mut self, id: u32, recording: &Recording, started: u32, firmware: Firmware) {
        let version = if firmware == Firmware::Old { 5 } else { 8 };
        let shot = Shot { entry: recording.index_entry(id, started), file: recording.slog(version, started).into() };
        self.shots.insert(id, shot);
    }

    /// A running shot is listed as not completed, and its file is empty.
    pub fn begin(&mut self, recording: Recording) -> Result<u32> {
        ensure!(self.running.is_none(), "a shot is running already");
        let id = self.next_id();
        let entry = IndexEntry { completed: false, duration_ms: 0, weight_g: 0.0, ..recording.index_entry(id, now()) };
        self.shots.insert(id, Shot { entry, file: Bytes::new() });
        self.running = Some(Running { id, recording, began: Instant::now() });
        Ok(id)
    }

    pub fn finish(&mut self, firmware: Firmware) -> Option<u32> {
        let Running { id, recording, .. } = self.running.take()?;
        let started = self.shots.remove(&id)?.entry.started_at_unix_s;
        if recording.duration_ms <= LONGEST_DISCARDED_MS {
            return None;
        }
        self.store(id, &recording, started, firmware);
        Some(id)
    }

    /// The instruments, while a shot runs.
    pub fn live(&self) -> Option<Sample> {
        let Running { recording, began, .. } = self.running.as_ref()?;
        let elapsed_ms = began.elapsed().as_millis();
        let sample = recording.samples.iter().find(|sample| u128::from(sample.time_ms) >= elapsed_ms);
        Some(sample.or(recording.samples.last()).copied().unwrap_or_default())
    }

    pub fn index(&self) -> Option<Vec<u8>> {
        let entries: Vec<_> = self.shots.values().map(|shot| shot.entry.clone()).collect();
        (!entries.is_empty()).then(|| brew::index_bin(&entries, self.next_id()))
    }
}

fn now() -> u32 {
    Timestamp::now().as_second() as u32
}

/// As the firmware's rebuild of the index does.
fn entry_from_header(id: u32, file: &[u8]) -> IndexEntry {
    let field = |at: usize, size: usize| file.get(at..at + size).unwrap_or_default();
    let number = |at, size| field(at, size).iter().rev().fold(0, |number, byte| number << 8 | u32::from(*byte));
    let text = |at, size| String::from_utf8_lossy(field(at, size)).split('\0').next().unwrap_or_default().to_owned();
    IndexEntry {
        id,
        duration_ms: number(20, 4),
        started_at_unix_s: number(24, 4),
        profile_id: text(28, 32),
        profile_name: text(60, 48),
        weight_g: number(108, 2) as f32 / 10.0,
        completed: true,
        ..IndexEntry::default()
    }
}
