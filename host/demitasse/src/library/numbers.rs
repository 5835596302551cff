//! Which shot each of a machine's numbers means.

use anyhow::Result;
use rusqlite::{Connection, params};

use super::{Library, rows, run, value};
use crate::machine::identity::{Ground, MachineId, Presumed};
use crate::machine::notes::Note;
use crate::machine::shots::Located;
use crate::machine::{Outcome, storage};
use demitasse_contract::machines::MachineError;

/// From now on `number` means this shot on `machine`. Returns whether that is news.
pub(super) fn claim(database: &Connection, key: i64, machine: &MachineId, number: u32) -> Result<bool> {
    let claim = "UPDATE shots SET machine = ?2, number = ?3, holds_number = 1, on_machine = 1
        WHERE key = ?1 AND NOT (holds_number AND on_machine AND machine IS ?2)";
    let is_news = run(database, claim, params![key, machine, number])? > 0;
    if is_news {
        take_from_others(database, key, machine, number)?;
    }
    Ok(is_news)
}

pub(super) fn take_from_others(database: &Connection, holder: i64, machine: &MachineId, number: u32) -> Result<()> {
    let release = "UPDATE shots INDEXED BY by_number SET holds_number = 0, on_machine = 0
        WHERE number = ? AND machine = ? AND key <> ? AND holds_number";
    run(database, release, params![number, machine, holder]).map(drop)
}

/// The machine has not counted to `next` yet, so it will give that number and the higher ones to new shots.
pub(super) fn release_from(database: &Connection, machine: &MachineId, next: i64) -> Result<()> {
    let release = "UPDATE shots INDEXED BY by_number SET holds_number = 0, on_machine = 0
        WHERE number >= ?1 AND machine = ?2 AND holds_number";
    run(database, release, params![next, machine])?;
    run(database, "DELETE FROM gaps WHERE number >= ?1 AND machine = ?2", params![next, machine]).map(drop)
}

/// After a wipe, a number means the old shot until the machine has used it again.
pub(super) fn holder(database: &Connection, lineage: &[MachineId], number: u32) -> Result<Option<i64>> {
    let query = "SELECT key FROM shots INDEXED BY by_number WHERE number = ? AND machine = ? AND holds_number";
    lineage.iter().find_map(|machine| value(database, query, params![number, machine]).transpose()).transpose()
}

/// The shot that a number meant when the machine was last seen, with its notes.
pub fn last_seen(library: &Library, lineage: &[MachineId], number: u32) -> Result<Option<(Located, Note)>> {
    library
        .database
        .read(|database| holder(database, lineage, number)?.map_or(Ok(None), |key| locate(database, key, false)))
}

/// A shot with its notes, if its machine had it when last asked.
pub fn on_a_machine(library: &Library, key: i64) -> Result<Option<(Located, Note)>> {
    library.database.read(|database| locate(database, key, true))
}

fn locate(database: &Connection, key: i64, on_machine: bool) -> Result<Option<(Located, Note)>> {
    let query =
        "SELECT machine, number, raw_start, note FROM shots WHERE key = ? AND machine NOT NULL AND on_machine >= ?";
    let found = rows::<(_, _, _, String)>(database, query, params![key, on_machine])?.pop();
    Ok(found.map(|(machine, number, start, note)| {
        (Located { machine, number, start }, serde_json::from_str(&note).unwrap_or_default())
    }))
}

/// Refuses a number that could mean the shots of two machines.
pub fn check_is_clear(library: &Library, presumed: &Presumed, number: u32) -> Outcome<()> {
    presumed.machine()?;
    if presumed.ground != Ground::NoneKnown {
        return Ok(());
    }
    // A library from before machines were told apart. An imported shot has no listing, and its notes were never read.
    let query = "SELECT 'L' || key FROM shots
        WHERE number = ?1 AND (machine = ?2 OR machine IS NULL AND (listing <> '{}' OR NOT notes_due))";
    let parameters = params![number, presumed.machine()?];
    let ids: Vec<(String,)> = library.database.read(|database| rows(database, query, parameters)).map_err(storage)?;
    if ids.len() < 2 {
        return Ok(());
    }
    let ids = ids.into_iter().map(|(id,)| id).collect::<Vec<_>>().join(" or ");
    Err(MachineError::Refused(format!(
        "Shot {number} could be {ids}, and only the machine can tell which. Switch it on, or give the library id."
    )))
}
