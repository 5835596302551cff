//! The sessions on disk, and their exports.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::anyhow;
use serde::Deserialize;
use serde_json::json;

use super::live_log;
use super::options::{EXPORTS, Options};
use super::session::Session;
use super::timeline::{self, COOLING_STOPPED, FAULT, figures};
use crate::host::Host;
use crate::pure::roasts::{self, ENCODE};
use crate::sandbox::Call;
use demitasse_contract::figures::{Figure, Value};
use demitasse_contract::roast_sessions::RoasterError;
use demitasse_contract::roasts::Roast;
use demitasse_store::files;

const DISK_PATIENCE: Duration = Duration::from_secs(2);
/// Room for the first row, which may carry the details of a converted log.
const HEAD_BYTES: u64 = 1 << 20;

pub enum Found {
    /// The latest of this process, which is in memory.
    Live(Arc<Session>),
    Past {
        id: String,
        folder: PathBuf,
        roast: Roast,
        options: Arc<Options>,
    },
}

pub fn ids(host: &Host) -> Result<Vec<String>, RoasterError> {
    Ok(newest_first(host)?.into_iter().map(|(_, id)| id).collect())
}

/// The start and the id of each session on disk. Those that do not say when they started come last.
fn newest_first(host: &Host) -> Result<Vec<(f64, String)>, RoasterError> {
    host.roasting.disk.settle(DISK_PATIENCE);
    let folder = host.roasting.options(&host.settings)?.log_dir.join("roasts");
    let dated = |entry: fs::DirEntry| {
        let id = entry.file_name().into_string().ok().filter(|name| is_id(name))?;
        Some((started_unix_s(File::open(entry.path().join(live_log::FILE)).ok()?).unwrap_or_default(), id))
    };
    let mut found: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().filter_map(dated).collect();
    found.sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| a.1.cmp(&b.1)));
    Ok(found)
}

/// From the log's first whole row. A file's own times do not survive a copy.
fn started_unix_s(log: File) -> Option<f64> {
    #[derive(Deserialize)]
    struct Row {
        recorded_at_utc: jiff::Timestamp,
        monotonic_seconds: f64,
    }
    let parse = |line: String| serde_json::from_str::<Row>(line.trim_start_matches('\u{feff}')).ok();
    let row = BufReader::new(log.take(HEAD_BYTES)).lines().map_while(Result::ok).find_map(parse)?;
    Some(row.recorded_at_utc.as_duration().as_secs_f64() - row.monotonic_seconds)
}

/// Another process may have roasted since this one did.
fn is_latest(host: &Host, session: &Session) -> bool {
    let is_later = |(started_unix_s, id): &(f64, String)| *id != session.id && *started_unix_s > session.started_unix_s;
    let is_closed = session.timeline.lock().closed;
    !is_closed || !newest_first(host).is_ok_and(|all| all.first().is_some_and(is_later))
}

fn is_id(text: &str) -> bool {
    text.len() == 32 && text.bytes().all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f'))
}

pub fn find(call: &Call, id: Option<&str>) -> Result<Found, RoasterError> {
    let host = &call.host;
    let is_meant = |session: &Arc<Session>| id.map_or_else(|| is_latest(host, session), |id| id == session.id);
    if let Some(session) = host.roasting.latest().filter(is_meant) {
        return Ok(Found::Live(session));
    }
    let id = match id {
        Some(id) => id.to_owned(),
        None => {
            ids(host)?.into_iter().next().ok_or_else(|| RoasterError::NoSession("No roast session exists.".into()))?
        }
    };
    host.roasting.disk.settle(DISK_PATIENCE);
    let options = host.roasting.options(&host.settings)?;
    let folder = options.log_dir.join("roasts").join(&id);
    let file = folder.join(live_log::FILE);
    if !is_id(&id) || !file.exists() {
        return Err(RoasterError::NoSession(format!("Unknown session_id: {id:.100}")));
    }
    Ok(Found::Past { roast: read_past(call, &file).map_err(RoasterError::storage)?, id, folder, options })
}

/// No session on disk is under way: one that is would have been asked of its owner.
pub(super) fn read_past(call: &Call, file: &Path) -> anyhow::Result<Roast> {
    let mut roast = roasts::read(call, file)?;
    let ended = roast.events.iter().find(|event| [FAULT, COOLING_STOPPED].contains(&event.kind.as_str()));
    let is_finalised = roast.events.iter().flat_map(|event| &event.payload).any(|figure| {
        figure.name == "command" && matches!(&figure.value, Value::Text(command) if command == "finalise")
    });
    let ending = json!({
        "stopped_s": ended.map_or_else(|| end_s(&roast), |event| event.time_s),
        "interrupted": ended.is_none() && !is_finalised,
    });
    roast.details.retain(|detail| ending.get(&detail.name).is_none());
    roast.details.extend(figures(ending));
    roast.events.retain(|event| event.kind != timeline::COMMAND);
    Ok(roast)
}

pub fn end_s(roast: &Roast) -> f64 {
    roast.events.iter().map(|event| event.time_s).chain(roast.time_s.last().copied()).fold(0.0, f64::max)
}

pub fn export(call: &Call, id: Option<&str>) -> Result<Vec<Figure>, RoasterError> {
    let (id, folder, options) = match find(call, id)? {
        Found::Live(session) => {
            live_log::flush(&call.host, &session);
            call.host.roasting.disk.settle(DISK_PATIENCE);
            write_live(call, &session).map_err(RoasterError::storage)?;
            (session.id.clone(), session.folder.clone(), session.options.clone())
        }
        Found::Past { id, folder, roast, options } => {
            write(call, &roast, &folder, &options).map_err(RoasterError::storage)?;
            (id, folder, options)
        }
    };
    let path = |file: &str| folder.join(file).to_string_lossy().into_owned();
    let mut paths = json!({"session_id": id, "log_dir": folder.to_string_lossy(), "jsonl_path": path(live_log::FILE)});
    for (name, file, _) in EXPORTS {
        paths[format!("{name}_path")] = is_wanted(&options, name).then(|| path(file)).into();
    }
    Ok(figures(paths))
}

/// After each change to a session that has ended, so that its summary is never stale.
pub fn export_in_background(host: &Arc<Host>, session: &Arc<Session>) {
    let (call, session) = (Call::with_catalog(host, session.catalog.clone(), "export_roast_log"), session.clone());
    host.roasting.exports.run(move || {
        if let Err(error) = write_live(&call, &session) {
            let line = format!("roast {} was not exported: {error:#}. Call export_roast_log to try again", session.id);
            call.host.roasting.warn(line);
        }
    });
}

fn write_live(call: &Call, session: &Session) -> anyhow::Result<()> {
    // One at a time, or an older state could be written over a newer one.
    let _exporting = session.exporting.lock();
    write(call, &session.roast(0.0), &session.folder, &session.options)
}

fn write(call: &Call, roast: &Roast, folder: &Path, options: &Options) -> anyhow::Result<()> {
    for (_, file, format) in EXPORTS.into_iter().filter(|(name, ..)| is_wanted(options, name)) {
        let bytes = call.run(&ENCODE, (roast.clone(), format))?.map_err(|error| anyhow!("{}", error.message()))?;
        files::replace(&folder.join(file), &bytes)?;
    }
    Ok(())
}

fn is_wanted(options: &Options, format: &str) -> bool {
    options.export_formats.iter().any(|wanted| wanted == format)
}
