//! Which stored shot a file is. A number is not enough: machines reuse them, and a person may have two machines.
//! An address plays no part, since it changes.

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::{Connection, params};
use sha2::{Digest, Sha256};

use super::{audit, file_of, notes, rows, run, set_state, value};
use crate::host::Host;
use crate::machine::notes::Note;

/// A log's header is rewritten when the shot ends. Its samples never are.
const REWRITTEN_BYTES: usize = 512;
/// Anything earlier counts from a boot, not from 1970.
const EARLIEST_DATE: u32 = 1_000_000_000;
/// How far the machine's clock may lag ours.
const CLOCK_SLACK_S: i64 = 600;

pub struct Kept {
    pub key: i64,
    /// The library had no file for it.
    pub is_new: bool,
    /// The stored file, where this one is a cut-off copy of it.
    pub better: Option<Vec<u8>>,
}

pub struct Imported {
    pub number: Option<u32>,
    pub raw_start: u32,
    pub bytes: Vec<u8>,
    pub note: Note,
}

/// Stores what the machine has just served under `number`.
pub fn keep(host: &Host, number: u32, raw_start: u32, bytes: &[u8]) -> Result<Kept> {
    let kept = host.library.database.write(|database| {
        let (kept, is_news) = match find(database, Some(number), raw_start, bytes)? {
            Some(key) => (store_file(database, key, bytes)?, claim_number(database, key, number)?),
            None => {
                // Shots are fetched newest first, and one without a date must stay before its successor.
                let successor = "SELECT place FROM shots WHERE on_machine AND number > ? ORDER BY number LIMIT 1";
                let place =
                    date(raw_start).map_or_else(|| value(database, successor, [number]), |date| Ok(Some(date)))?;
                let place = place.unwrap_or_else(|| Timestamp::now().as_second());
                let key = insert_seen(database, number, raw_start, place, Some(bytes))?;
                (Kept { key, is_new: true, better: None }, true)
            }
        };
        if is_news {
            // The list that was last taken in no longer tells the whole story.
            set_state(database, "index", "")?;
        }
        Ok(kept)
    })?;
    if kept.is_new {
        audit(host, "library", "store shot", &format!("shot {number} as L{}", kept.key));
    }
    Ok(kept)
}

/// Returns how many were new. An imported note fills gaps, and replaces nothing.
pub fn import(host: &Host, shots: &[Imported]) -> Result<usize> {
    host.library.database.write_durably(|database| {
        let mut new = 0;
        for Imported { number, raw_start, bytes, note } in shots {
            let copy = value(database, "SELECT key FROM shots WHERE digest = ?", [digest(bytes)])?;
            let key = match copy.or(find(database, *number, *raw_start, bytes)?) {
                Some(key) => key,
                None => {
                    let insert = "INSERT INTO shots (number, raw_start, place) VALUES (?, ?, ?)";
                    run(database, insert, params![number, raw_start, date(*raw_start).unwrap_or(0)])?;
                    database.last_insert_rowid()
                }
            };
            new += usize::from(store_file(database, key, bytes)?.is_new);
            notes::fill_in(database, key, note)?;
        }
        Ok(new)
    })
}

fn find(database: &Connection, number: Option<u32>, raw_start: u32, bytes: &[u8]) -> Result<Option<i64>> {
    let query = "SELECT key FROM shots WHERE number IS ? AND raw_start = ? ORDER BY digest IS NULL, holds_number DESC";
    let (mut found, mut only_listed) = (None, None);
    for (key,) in rows(database, query, params![number, raw_start])? {
        let Some(stored) = file_of(database, key)? else {
            only_listed = Some(key);
            break;
        };
        let is_other_format = number.is_some() && date(raw_start).is_some() && stored.first() != bytes.first();
        found = found.or((is_other_format || is_one_recording(&stored, bytes)).then_some(key));
    }
    if found.is_none() {
        // It may have been imported from a file with no number in its name.
        let query = "SELECT key FROM shots INDEXED BY by_digest WHERE digest = ? AND number IS NULL";
        found = value(database, query, [digest(bytes)])?;
        if let Some((key, twin)) = found.zip(only_listed) {
            absorb(database, key, twin)?;
        }
    }
    Ok(found.or(only_listed))
}

/// The machine's index made `twin` for a shot that was there already.
fn absorb(database: &Connection, key: i64, twin: i64) -> Result<()> {
    let merge = "UPDATE shots SET listing = twin.listing, place = twin.place,
        joined_coffee = twin.joined_coffee, joined_bag = twin.joined_bag,
        note = json_patch(shots.note, twin.note), extras = json_patch(shots.extras, twin.extras)
        FROM shots AS twin WHERE shots.key = ? AND twin.key = ?";
    run(database, merge, [key, twin])?;
    run(database, "DELETE FROM shots WHERE key = ?", [twin]).map(drop)
}

fn is_one_recording(one: &[u8], other: &[u8]) -> bool {
    let shared = one.len().min(other.len());
    let from = if one.starts_with(b"SHOT") { REWRITTEN_BYTES.min(shared) } else { 0 };
    one.first() == other.first() && one[from..shared] == other[from..shared]
}

fn store_file(database: &Connection, key: i64, bytes: &[u8]) -> Result<Kept> {
    let stored = file_of(database, key)?;
    let is_new = stored.is_none();
    match stored {
        Some(stored) if stored == bytes || !is_one_recording(&stored, bytes) => {}
        Some(stored) if stored.len() > bytes.len() => return Ok(Kept { key, is_new, better: Some(stored) }),
        _ => {
            run(database, "INSERT OR REPLACE INTO files VALUES (?, ?)", params![key, bytes])?;
            run(database, "UPDATE shots SET digest = ?, made_by = '' WHERE key = ?", params![digest(bytes), key])?;
        }
    }
    Ok(Kept { key, is_new, better: None })
}

/// A shot from a machine takes its number, and joins the bag that was current when it was pulled.
pub(super) fn insert_seen(
    database: &Connection,
    number: u32,
    raw_start: u32,
    place: i64,
    file: Option<&[u8]>,
) -> Result<i64> {
    let pulled = date(raw_start).map_or(i64::MAX, |start| start + CLOCK_SLACK_S);
    let current = "SELECT coffee, bag FROM bags WHERE since <= ? ORDER BY rowid DESC LIMIT 1";
    let (coffee, bag) = rows::<(String, u32)>(database, current, [pulled])?.pop().unzip();
    let insert = "INSERT INTO shots
        (number, raw_start, place, joined_coffee, joined_bag, digest, made_by, holds_number, on_machine)
        VALUES (?, ?, ?, ?, ?, ?, ?, 1, 1)";
    run(database, insert, params![number, raw_start, place, coffee, bag, file.map(digest), file.map(|_| "")])?;
    let key = database.last_insert_rowid();
    release_number(database, key, number)?;
    if let Some(bytes) = file {
        run(database, "INSERT INTO files VALUES (?, ?)", params![key, bytes])?;
    }
    Ok(key)
}

/// From now on `number` means this shot. Returns whether that is news.
pub(super) fn claim_number(database: &Connection, key: i64, number: u32) -> Result<bool> {
    let claim = "UPDATE shots SET number = ?2, holds_number = 1, on_machine = 1
        WHERE key = ?1 AND NOT (holds_number AND on_machine)";
    let is_news = run(database, claim, params![key, number])? > 0;
    if is_news {
        release_number(database, key, number)?;
    }
    Ok(is_news)
}

fn release_number(database: &Connection, holder: i64, number: u32) -> Result<()> {
    let release = "UPDATE shots SET holds_number = 0, on_machine = 0 WHERE number = ?2 AND key <> ?1 AND holds_number";
    run(database, release, params![holder, number]).map(drop)
}

fn date(raw_start: u32) -> Option<i64> {
    (raw_start >= EARLIEST_DATE).then_some(raw_start.into())
}

pub(super) fn digest(bytes: &[u8]) -> Vec<u8> {
    Sha256::digest(bytes)[..16].to_vec()
}
