//! Every state that a written profile has been in, as `profile-versions/ID/0001.json`. The files that
//! Gaggimate MCP left are read as the beginning of the same history.

use std::collections::HashMap;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use serde_json::{Value, json};

use super::{content, is_plain, shown};
use crate::contract::machines::ProfileVersion;
use crate::host::Host;
use crate::journal::places::gaggimate_mcp_data;
use crate::machine::device::StoredProfile;
use crate::machine::{Device, Outcome, device, storage};
use crate::store::files;

const FORMAT: u64 = 1;

pub struct Version {
    pub profile: StoredProfile,
    pub action: String,
    at: Timestamp,
    file: PathBuf,
}

/// The versions of one profile or of all, oldest first.
pub fn history(host: &Host, id: Option<&str>) -> Outcome<Vec<ProfileVersion>> {
    let versions = match id {
        Some(id) => of(host, id)?,
        None => read(host, &entries(&folder(host))?)?,
    };
    let mut counts = HashMap::new();
    let mut numbered: Vec<_> = versions
        .iter()
        .map(|version| (*counts.entry(&version.profile.id).and_modify(|count| *count += 1).or_insert(1), version))
        .collect();
    if id.is_none() {
        numbered.sort_by_key(|(_, version)| version.at);
    }
    let shown = |(number, version): (u32, &Version)| ProfileVersion {
        profile: shown(host, &version.profile),
        action: version.action.clone(),
        number,
        timestamp: format!("{:.3}", version.at),
        file: version.file.display().to_string(),
    };
    Ok(numbered.into_iter().map(shown).collect())
}

pub fn of(host: &Host, id: &str) -> Outcome<Vec<Version>> {
    let own = is_plain(id).then(|| folder(host).join(id));
    let mut versions = read(host, own.as_slice())?;
    versions.retain(|version| version.profile.id == id);
    Ok(versions)
}

/// Saves what is about to be replaced, unless it is the latest version already.
pub fn keep_if_new(host: &Host, profile: &StoredProfile) -> Outcome<()> {
    let latest = of(host, &profile.id)?.pop().filter(|latest| latest.file.starts_with(folder(host)));
    if latest.is_some_and(|latest| content(&latest.profile.document) == content(&profile.document)) {
        return Ok(());
    }
    keep(host, profile, "found").map(drop)
}

pub fn keep(host: &Host, profile: &StoredProfile, action: &str) -> Outcome<ProfileVersion> {
    if !is_plain(&profile.id) {
        return Err(storage(anyhow::anyhow!("the id '{:.64}' cannot name a folder", profile.id)));
    }
    let folder = folder(host).join(&profile.id);
    let next = entries(&folder)?.iter().filter_map(|file| number(file)).max().unwrap_or(0) + 1;
    let version =
        json!({"format": FORMAT, "action": action, "timestamp": Timestamp::now(), "profile": profile.document});
    files::replace(&folder.join(format!("{next:04}.json")), format!("{version:#}\n").as_bytes()).map_err(storage)?;
    history(host, Some(&profile.id))?.pop().ok_or_else(|| storage(anyhow::anyhow!("a version cannot be read back")))
}

/// For a machine that picks ids. What is kept under the id of a deleted profile, which the machine may give
/// to any other, moves to an id that it never will.
pub fn retire(host: &Host, id: &str) -> Outcome<()> {
    let mut ids = (1..).map(|count| format!("deleted-{id}-{count}"));
    rename(host, id, &ids.find(|retired| !folder(host).join(retired).exists()).expect("ids never run out"))
}

pub fn rename(host: &Host, id: &str, new_id: &str) -> Outcome<()> {
    match fs::rename(folder(host).join(id), folder(host).join(new_id)) {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(storage(error)),
        _ => Ok(()),
    }
}

/// A profile of one machine must never be offered to the other.
fn folder(host: &Host) -> PathBuf {
    let is_numbered = device(host).is_ok_and(Device::numbers_profiles);
    host.settings.data.join(if is_numbered { "gaggiuino-profile-versions" } else { "profile-versions" })
}

/// Gaggimate MCP's versions by time, since its numbers jump; then ours by number, since clocks do.
fn read(host: &Host, own_folders: &[PathBuf]) -> Outcome<Vec<Version>> {
    let device = device(host)?;
    let inherited = gaggimate_mcp_data(&host.settings)
        .filter(|_| !device.numbers_profiles())
        .and_then(|data| entries(&data.join("profiles")).ok());
    let is_version =
        |file: &&PathBuf| file.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"Agent-"));
    let mut versions: Vec<_> =
        inherited.iter().flatten().filter(is_version).filter_map(|file| load(device, file)).collect();
    versions.sort_by_key(|version| version.at);
    for folder in own_folders {
        let mut files = entries(folder)?;
        files.retain(|file| number(file).is_some());
        files.sort_by_key(|file| number(file));
        versions.extend(files.iter().filter_map(|file| load(device, file)).map(|mut version| {
            if device.numbers_profiles() {
                version.profile.id = folder.file_name().unwrap_or_default().to_string_lossy().into();
            }
            version
        }));
    }
    Ok(versions)
}

fn load(device: &dyn Device, file: &Path) -> Option<Version> {
    let parse = || {
        let bytes = files::read_at_most(file, 1).ok()?;
        let mut saved: Value =
            serde_json::from_slice(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes)).ok()?;
        let written = saved["timestamp"].as_str().filter(|_| saved["format"].as_u64().unwrap_or(FORMAT) == FORMAT)?;
        let local = || TimeZone::system().to_timestamp(written.parse::<DateTime>().ok()?).ok();
        Some(Version {
            at: written.parse().ok().or_else(local)?,
            action: saved["action"].as_str().or(saved["metadata"]["action"].as_str()).unwrap_or("update").to_owned(),
            profile: device.read_profile(saved.get_mut("profile").filter(|profile| profile.is_object())?.take()),
            file: file.to_owned(),
        })
    };
    parse().or_else(|| {
        tracing::warn!("{} is not a profile version that can be read; it is left as it is", file.display());
        None
    })
}

fn number(file: &Path) -> Option<u64> {
    file.file_name()?.to_str()?.strip_suffix(".json")?.parse().ok()
}

fn entries(folder: &Path) -> Outcome<Vec<PathBuf>> {
    match fs::read_dir(folder) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(Vec::new()),
        entries => entries.and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect()).map_err(storage),
    }
}
