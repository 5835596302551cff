//! Takes in a machine's index, so that the library knows each shot on it before fetching any.

use std::collections::HashSet;

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::{Connection, params};
use serde_json::{Map, Value};

use super::identity::{claim_number, digest, insert_seen};
use super::{audit, rows, run, set_state, unusable, value};
use crate::contract::machines::MachineError;
use crate::machine::Outcome;
use crate::pure::figures::to_object;
use crate::pure::shots::DECODE_INDEX;
use crate::sandbox::Call;

pub(super) type Details = Map<String, Value>;

/// `index` is `None` for a machine with no history.
pub fn take_in(call: &Call, index: Option<Vec<u8>>) -> Outcome<()> {
    let library = &call.host.library;
    let fingerprint = hex::encode(digest(index.as_deref().unwrap_or_default()));
    let last = library.database.read(|database| value(database, "SELECT value FROM state WHERE name = 'index'", []));
    if last.map_err(unusable)?.as_ref() == Some(&fingerprint) {
        return Ok(());
    }
    let entries = match index.map(|index| call.run(&DECODE_INDEX, (index,))) {
        None => Vec::new(),
        Some(Ok(decoded)) => decoded.map_err(|error| MachineError::Device(error.message().into()))?,
        Some(Err(fault)) => return Err(MachineError::Device(fault.to_string())),
    };
    let entries = entries.into_iter().map(|entry| (entry.id, to_object(&entry.details)));
    let entries: Vec<_> = entries.filter(|(_, details)| details.get("deleted") != Some(&true.into())).collect();
    let changed = library.database.write(|database| {
        set_state(database, "index", &fingerprint)?;
        list(database, &entries)
    });
    match changed.map_err(unusable)? {
        0 => {}
        changed => audit(&call.host, &call.tool, "store list", &format!("{changed} new or changed shots")),
    }
    Ok(())
}

fn list(database: &Connection, entries: &[(u32, Details)]) -> Result<usize> {
    let date = |details: &Details| details.get("started_at_unix_s")?.as_i64();
    // A shot from an unset clock stays beside its neighbour.
    let mut clock = entries.iter().find_map(|(_, details)| date(details));
    let (mut present, mut changed) = (HashSet::new(), 0);
    for (number, details) in entries {
        let raw_start = details.get("raw_start_s").and_then(Value::as_u64).unwrap_or(0) as u32;
        let listing = serde_json::to_string(details)?;
        let query =
            "SELECT key, place, listing FROM shots WHERE number = ? AND raw_start = ? ORDER BY holds_number DESC";
        let known = rows::<(i64, i64, String)>(database, query, [*number, raw_start])?;
        let known = known.into_iter().find(|(_, _, before)| *before == listing || may_become(before, details));
        let place = date(details).or(clock).or(known.as_ref().map(|known| known.1));
        let place = *clock.insert(place.unwrap_or_else(|| Timestamp::now().as_second()));
        let key = match &known {
            Some((key, ..)) => *key,
            None => insert_seen(database, *number, raw_start, place, None)?,
        };
        if known.is_none_or(|(_, placed, before)| placed != place || before != listing) {
            let update = "UPDATE shots SET place = ?, listing = ?, profile = ?, notes_due = 1 WHERE key = ?";
            changed += run(database, update, params![place, listing, profile(details), key])?;
        }
        claim_number(database, key, *number)?;
        present.insert(key);
    }
    for (key,) in rows::<(i64,)>(database, "SELECT key FROM shots WHERE on_machine", [])? {
        if !present.contains(&key) {
            run(database, "UPDATE shots SET on_machine = 0 WHERE key = ?", [key])?;
        }
    }
    Ok(changed)
}

/// Two machines can agree on a number and a start. A finished shot's length and profile never change.
fn may_become(before: &str, now: &Details) -> bool {
    let before: Details = serde_json::from_str(before).unwrap_or_default();
    before.get("completed") != Some(&true.into())
        || ["duration_s", "profile_id"].iter().all(|name| before.get(*name) == now.get(*name))
}

/// The text that a filter by profile searches.
pub(super) fn profile(details: &Details) -> String {
    let text = |name: &str| details.get(name).and_then(Value::as_str).unwrap_or_default();
    format!("{}\n{}", text("profile_id"), text("profile_name")).to_lowercase()
}
