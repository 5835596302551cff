//! Every state that a written profile has been in, as `profile-versions/ID/0001.json`. Each file names its machine.
//! The files that Gaggimate MCP left are read as the beginning of the same history.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use serde::Deserialize;
use serde_json::{Value, json};

use super::owner::shown;
use super::{content, is_plain};
use crate::device::{Device, Kind, StoredProfile};
use crate::drivers;
use crate::identity::MachineId;
use crate::machine::Machine;
use crate::outcome::{Outcome, storage};
use demitasse_contract::machines::{ProfileVersion, VersionAction};
use demitasse_settings::gaggimate_mcp;
use demitasse_store::{Newer, files};

const FORMAT: u64 = 1;

pub struct Version {
    pub profile: StoredProfile,
    pub action: VersionAction,
    pub at: Timestamp,
    /// `None` if Gaggimate MCP saved it, or it is from before machines were told apart.
    machine: Option<MachineId>,
    /// Its place in the profile's history, from 1.
    number: u32,
    file: PathBuf,
}

impl Version {
    pub fn shown(&self, machine: &Machine) -> ProfileVersion {
        ProfileVersion {
            profile: shown(machine, &self.profile),
            action: self.action,
            number: self.number,
            timestamp: format!("{:.3}", self.at),
            file: self.file.display().to_string(),
        }
    }
}

/// The versions of one profile or of all, oldest first.
pub fn history(machine: &Machine, id: Option<&str>) -> Outcome<Vec<ProfileVersion>> {
    let mut versions = match id {
        Some(id) => History::of(machine, id)?.versions,
        None => read(machine, &entries(&folder(machine)?)?, None)?,
    };
    if id.is_none() {
        versions.sort_by_key(|version| version.at);
    }
    Ok(versions.iter().map(|version| version.shown(machine)).collect())
}

/// One profile's versions, read once for all that a write adds to them.
pub struct History<'a> {
    machine: &'a Machine,
    /// Oldest first.
    pub versions: Vec<Version>,
}

impl<'a> History<'a> {
    pub fn of(machine: &'a Machine, id: &str) -> Outcome<Self> {
        let own = Some(folder(machine)?.join(id)).filter(|_| is_plain(id));
        let mut versions = read(machine, own.as_slice(), Some(id))?;
        versions.retain(|version| version.profile.id == id);
        Ok(Self { machine, versions })
    }

    /// Saves what is about to be replaced, unless it is the latest version already.
    pub fn keep_if_new(&mut self, profile: &StoredProfile) -> Outcome<()> {
        let folder = folder(self.machine)?;
        let latest = self.versions.last().filter(|latest| latest.file.starts_with(folder));
        if latest.is_some_and(|latest| content(&latest.profile.document) == content(&profile.document)) {
            return Ok(());
        }
        self.keep(profile, VersionAction::Found).map(drop)
    }

    pub fn keep(&mut self, profile: &StoredProfile, action: VersionAction) -> Outcome<&Version> {
        if !is_plain(&profile.id) {
            return Err(storage(anyhow::anyhow!("the id '{:.64}' cannot name a folder", profile.id)));
        }
        let (id, at) = (self.machine.presumed()?.machine()?.clone(), Timestamp::now());
        let saved =
            json!({"format": FORMAT, "machine": id, "action": action, "timestamp": at, "profile": profile.document});
        let file = next_file(&folder(self.machine)?.join(&profile.id))?;
        files::replace(&file, format!("{saved:#}\n").as_bytes()).map_err(storage)?;
        if action != VersionAction::Delete {
            self.machine.identity()?.remember_profile(&id, profile)?;
        }
        let (profile, number) = (profile.clone(), self.versions.len() as u32 + 1);
        Ok(self.versions.push_mut(Version { profile, action, at, machine: Some(id), number, file }))
    }
}

/// For a machine that picks ids. What is kept under the id of a deleted profile, which the machine may give
/// to any other, moves to an id that it never will.
pub fn retire(machine: &Machine, id: &str) -> Outcome<()> {
    let (folder, mut ids) = (folder(machine)?, (1..).map(|count| format!("deleted-{id}-{count}")));
    rename(machine, id, &ids.find(|retired| !folder.join(retired).exists()).expect("ids never run out"))
}

/// Another machine's versions under the same id stay where they are.
pub fn rename(machine: &Machine, id: &str, new_id: &str) -> Outcome<()> {
    let (old, new) = (folder(machine)?.join(id), folder(machine)?.join(new_id));
    for version in History::of(machine, id)?.versions {
        let file = next_file(&new)?;
        let moved = fs::create_dir_all(&new).and_then(|()| fs::rename(&version.file, file));
        moved.with_context(|| format!("cannot move {}", version.file.display())).map_err(storage)?;
    }
    // Fails unless it is empty.
    let _ = fs::remove_dir(old);
    Ok(())
}

/// An error for each of our own files that is damaged or in a newer format.
pub fn unreadable_versions(data: &Path) -> Vec<anyhow::Error> {
    let inside = |folder: PathBuf| entries(&folder).unwrap_or_default();
    let files = drivers::all().flat_map(|kind| inside(data.join(kind.versions_folder))).flat_map(inside);
    files.filter(|file| number(file).is_some()).filter_map(|file| parse(&file).err()).collect()
}

fn folder(machine: &Machine) -> Outcome<PathBuf> {
    Ok(machine.settings.data.join(machine.kind()?.versions_folder))
}

fn next_file(folder: &Path) -> Outcome<PathBuf> {
    let next = entries(folder)?.iter().filter_map(|file| number(file)).max().unwrap_or(0) + 1;
    Ok(folder.join(format!("{next:04}.json")))
}

/// The presumed machine's versions: Gaggimate MCP's by time, since its numbers jump; then ours by number, since
/// clocks do. `asked` is the id, if one profile was asked for.
fn read(machine: &Machine, own_folders: &[PathBuf], asked: Option<&str>) -> Outcome<Vec<Version>> {
    let (device, kind) = (machine.device()?, machine.kind()?);
    let inherited = gaggimate_mcp::data_folder(&machine.settings)
        .filter(|_| kind.inherits_from_gaggimate_mcp)
        .and_then(|data| entries(&data.join("profiles")).ok());
    let is_version =
        |file: &PathBuf| file.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"Agent-"));
    let mut versions = load(device, inherited.into_iter().flatten().filter(is_version))?;
    versions.sort_by_key(|version| version.at);
    for folder in own_folders {
        let mut files = entries(folder)?;
        files.retain(|file| number(file).is_some());
        files.sort_by_key(|file| number(file));
        versions.extend(load(device, files)?.into_iter().map(|mut version| {
            if kind.numbers_profiles {
                version.profile.id = folder.file_name().unwrap_or_default().to_string_lossy().into();
            }
            version
        }));
    }
    let presumed = machine.presumed()?;
    presumed.machine()?;
    let (mut versions, mut counts) = (belonging_to(&presumed.lineage, versions, kind, asked), HashMap::new());
    for version in &mut versions {
        version.number = *counts.entry(version.profile.id.clone()).and_modify(|count| *count += 1).or_insert(1);
    }
    Ok(versions)
}

/// A version that names no machine is the first one's. Where ids are unique, another machine can have it too: for a
/// profile that is asked for, or that has later versions there.
fn belonging_to(lineage: &[MachineId], mut versions: Vec<Version>, kind: &Kind, asked: Option<&str>) -> Vec<Version> {
    versions.retain(|version| version.machine.as_ref().is_none_or(|machine| lineage.contains(machine)));
    if !lineage.iter().any(MachineId::is_first) {
        let continued =
            versions.iter().filter(|version| version.machine.is_some()).map(|version| version.profile.id.clone());
        let ids: HashSet<_> = continued.chain(asked.map(String::from)).filter(|_| !kind.numbers_profiles).collect();
        versions.retain(|version| version.machine.is_some() || ids.contains(&version.profile.id));
    }
    versions
}

/// A damaged file is passed over. One in a newer format is not, since an undo would then skip a sound version.
fn load(device: &dyn Device, files: impl IntoIterator<Item = PathBuf>) -> Outcome<Vec<Version>> {
    let mut versions = Vec::new();
    for file in files {
        match parse(&file) {
            Ok((at, mut saved)) => versions.push(Version {
                action: VersionAction::deserialize(saved.get("action").unwrap_or(&saved["metadata"]["action"]))
                    .unwrap_or(VersionAction::Update),
                profile: device.read_profile(saved["profile"].take()),
                machine: serde_json::from_value(saved["machine"].take()).ok(),
                at,
                number: 0,
                file,
            }),
            Err(error) if error.is::<Newer>() => return Err(storage(error)),
            Err(error) => tracing::warn!("{error:#}"),
        }
    }
    Ok(versions)
}

/// When a version was saved, and the file's object.
fn parse(file: &Path) -> Result<(Timestamp, Value)> {
    let bytes = files::read_at_most(file, 1)?;
    let saved: Value =
        serde_json::from_slice(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes)).unwrap_or_default();
    Newer::refuse(file, saved["format"].as_u64().unwrap_or(FORMAT), FORMAT)?;
    let written = saved["timestamp"].as_str().filter(|_| saved["profile"].is_object()).unwrap_or_default();
    let local = || TimeZone::system().to_timestamp(written.parse::<DateTime>().ok()?).ok();
    let at = written.parse().ok().or_else(local);
    let damaged = || {
        format!(
            "{} is damaged, so its profile's history lacks that version. Put back a copy, or delete it",
            file.display()
        )
    };
    Ok((at.with_context(damaged)?, saved))
}

fn number(file: &Path) -> Option<u64> {
    file.file_name()?.to_str()?.strip_suffix(".json")?.parse().ok()
}

fn entries(folder: &Path) -> Outcome<Vec<PathBuf>> {
    match fs::read_dir(folder) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(Vec::new()),
        entries => {
            let paths: std::io::Result<_> =
                entries.and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
            paths.with_context(|| format!("cannot read {}", folder.display())).map_err(storage)
        }
    }
}
