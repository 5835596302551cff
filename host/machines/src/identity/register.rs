//! The machines that have been seen, in `machines.sqlite`: the shots that each held, and where it answered.

use std::fmt;
use std::path::Path;

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::types::{Assign, FromSql, FromSqlResult, ValueRef};
use rusqlite::{Connection, Row, ToSql, params};
use serde::{Deserialize, Serialize};

use crate::device::Kind;
use crate::device::stamp::Stamp;
use demitasse_store::sql::{run, value};
use demitasse_store::{Database, Durability, Format};

static FORMAT: Format = Format {
    file: "machines.sqlite",
    migrations: &[include_str!("register.sql")],
    durability: Durability::Crash,
    loss: "Each machine is then known again by its shots in the library. One that has none there may lose its \
           profiles' history",
};

/// A machine's time of last being seen is written no more often than this.
const SEEN_STEP_S: i64 = 60;
/// In the stamp of a shot that was taken from the library. It matches any length.
const UNKNOWN_LENGTH: u32 = u32::MAX;

/// Such as `gaggimate-1`: the kind, and the order in which the machines of that kind were first seen.
#[derive(Clone, Deserialize, Eq, Hash, PartialEq, Serialize)]
pub struct MachineId(String);

impl MachineId {
    pub fn first(kind: &str) -> Self {
        Self(format!("{kind}-1"))
    }

    /// What was stored before machines were told apart is the first one's.
    pub fn is_first(&self) -> bool {
        self.0.ends_with("-1")
    }
}

/// Where a machine answers.
pub struct Address {
    pub kind: &'static Kind,
    pub host: String,
}

pub struct Known {
    pub id: MachineId,
    /// The machine that this one is taken to be, after a wipe.
    pub follows: Option<MachineId>,
    /// In Unix seconds, by our clock.
    pub seen: i64,
    pub last_profile: Option<String>,
    pub has_shots: bool,
    /// It was the last to answer at the address that was asked about.
    pub is_here: bool,
    /// `None` for one that is known only from the library, and has yet to answer.
    pub last_host: Option<String>,
}

/// The machine, number and start of each shot that the library last saw on a machine of the kind with this name.
pub type StoredShots = Box<dyn Fn(&str) -> Result<Vec<(MachineId, u32, u32)>> + Send + Sync>;

pub struct Register {
    pub database: Database,
    stored_shots: StoredShots,
}

impl Register {
    pub fn new(data: &Path, stored_shots: StoredShots) -> Self {
        Self { database: Database::new(data, &FORMAT), stored_shots }
    }

    /// The machines of one kind, the one seen last first.
    pub fn known(&self, at: &Address) -> Result<Vec<Known>> {
        let query = "SELECT id, follows, seen, last_profile,
                EXISTS (SELECT 1 FROM stamps WHERE machine = id AND length > 0),
                EXISTS (SELECT 1 FROM addresses WHERE machine = id AND host = ?2), nullif(last_host, '')
            FROM machines WHERE kind = ?1 ORDER BY seen DESC";
        let read = || self.database.rows(query, [at.kind.name, &at.host]);
        let known = read()?;
        if known.is_empty() && self.start_from_library(at.kind)? { read() } else { Ok(known) }
    }

    /// Where the library is older than the register, its machines must not be taken for the next one that answers.
    /// Returns whether it has any.
    fn start_from_library(&self, kind: &Kind) -> Result<bool> {
        // A damaged library must not keep a machine from being read.
        let shots = (self.stored_shots)(kind.name).unwrap_or_default();
        if shots.is_empty() {
            return Ok(false);
        }
        self.database.write_durably(|database| {
            if value::<bool>(database, "SELECT 1 FROM machines WHERE kind = ?", [kind.name])?.is_some() {
                return Ok(true);
            }
            let upsert = "INSERT INTO machines (id, kind, keeps_notes, seen) VALUES (?1, ?2, ?3, ?4)
                ON CONFLICT DO UPDATE SET seen = max(seen, ?4)";
            for (machine, number, start) in shots {
                run(database, upsert, params![machine, kind.name, kind.keeps_notes, start])?;
                record_stamps(database, &machine, &[Stamp { number, start, length: UNKNOWN_LENGTH }])?;
            }
            Ok(true)
        })
    }

    pub fn keeps_notes(&self, machine: &MachineId) -> Result<bool> {
        Ok(self.database.rows::<(bool,)>("SELECT keeps_notes FROM machines WHERE id = ?", [machine])? == [(true,)])
    }

    /// The shots that a machine has held under the numbers up to `last`, newest first.
    pub fn stamps(&self, machine: &MachineId, last: u32, most: u32) -> Result<Vec<Stamp>> {
        let query =
            "SELECT number, start, length FROM stamps WHERE machine = ? AND number <= ? ORDER BY number DESC LIMIT ?";
        let found = self.database.rows(query, params![machine, last, most])?;
        Ok(found.into_iter().map(|(number, start, length)| Stamp { number, start, length }).collect())
    }

    /// The machine that has held one of these shots, if any has. It is recorded as seen at the address, with them all.
    pub fn recall(&self, at: &Address, stamps: &[Stamp]) -> Result<Option<MachineId>> {
        let Some(machine) = self.database.read_if_present(|database| holder(database, at, stamps))? else {
            return Ok(None);
        };
        let is_current = "SELECT 1 FROM machines JOIN addresses ON machine = id
            WHERE id = ?1 AND host = ?2 AND abs(seen - ?3) < ?4
            AND NOT EXISTS (SELECT 1 FROM machines WHERE follows = ?1)";
        let parameters = params![machine, at.host, Timestamp::now().as_second(), SEEN_STEP_S];
        if self.database.read(|database| value::<bool>(database, is_current, parameters))?.is_none() {
            self.database.write(|database| record_sighting(database, at, &machine, stamps))?;
        }
        self.add(&machine, stamps)?;
        Ok(Some(machine))
    }

    /// Records a machine none of whose shots is known: as `earlier` if that had no shots, else as a new one that
    /// follows it. `was_here` is who was at the address when that was decided.
    pub fn admit(
        &self,
        at: &Address,
        stamps: &[Stamp],
        earlier: Option<&Known>,
        was_here: Option<&MachineId>,
    ) -> Result<MachineId> {
        self.database.write_durably(|database| {
            // Another process may have admitted it meanwhile.
            let here = "SELECT machine FROM addresses WHERE kind = ? AND host = ?";
            let newcomer = value(database, here, [at.kind.name, &at.host])?.filter(|here| Some(here) != was_here);
            let unchanged = earlier.filter(|earlier| !earlier.has_shots).map(|earlier| earlier.id.clone());
            let machine = match holder(database, at, stamps)?.or(newcomer).or(unchanged) {
                Some(machine) => machine,
                None => insert(database, at, earlier)?,
            };
            record_sighting(database, at, &machine, stamps)?;
            Ok(machine)
        })
    }

    /// Records shots that a machine holds, in the order of their numbers.
    pub fn add(&self, machine: &MachineId, stamps: &[Stamp]) -> Result<()> {
        if self.database.read(|database| has_all(database, machine, stamps))? {
            return Ok(());
        }
        self.database.write(|database| record_stamps(database, machine, stamps))
    }

    pub fn set_last_profile(&self, machine: &MachineId, profile: &str) -> Result<()> {
        self.database.run("UPDATE machines SET last_profile = ? WHERE id = ?", params![profile, machine])
    }
}

/// A shot without a length has not ended, and proves nothing.
fn holder(database: &Connection, at: &Address, stamps: &[Stamp]) -> Result<Option<MachineId>> {
    let query = "SELECT id FROM machines CROSS JOIN stamps ON machine = id
        WHERE kind = ? AND number = ? AND start = ? AND length IN (?, ?) ORDER BY seen DESC";
    let find =
        |it: &Stamp| value(database, query, params![at.kind.name, it.number, it.start, it.length, UNKNOWN_LENGTH]);
    stamps.iter().rev().filter(|stamp| stamp.length > 0).find_map(|it| find(it).transpose()).transpose()
}

/// A long list changes at its end, so its newest shots and its length stand for it.
fn has_all(database: &Connection, machine: &MachineId, stamps: &[Stamp]) -> Result<bool> {
    const COMPARED: usize = 16;
    let query = "SELECT 1 FROM stamps WHERE machine = ? AND number = ? AND start = ? AND length = ?";
    for it in stamps.iter().rev().take(COMPARED) {
        if value::<bool>(database, query, params![machine, it.number, it.start, it.length])?.is_none() {
            return Ok(false);
        }
    }
    let count = || value::<u32>(database, "SELECT count(*) FROM stamps WHERE machine = ?", [machine]);
    Ok(stamps.len() <= COMPARED || count()? >= Some(stamps.len() as u32))
}

fn insert(database: &Connection, at: &Address, earlier: Option<&Known>) -> Result<MachineId> {
    let last = "SELECT ifnull(max(CAST(substr(id, length(kind) + 2) AS INTEGER)), 0) FROM machines WHERE kind = ?";
    let last: Option<u32> = value(database, last, [at.kind.name])?;
    let machine = MachineId(format!("{}-{}", at.kind.name, last.unwrap_or(0) + 1));
    let insert = "INSERT INTO machines (id, kind, keeps_notes, follows) VALUES (?, ?, ?, ?)";
    run(database, insert, params![machine, at.kind.name, at.kind.keeps_notes, earlier.map(|earlier| &earlier.id)])?;
    // A machine that was wiped still has its other names.
    if let Some(wiped) = earlier.filter(|earlier| earlier.is_here) {
        run(database, "UPDATE addresses SET machine = ? WHERE machine = ?", [&machine, &wiped.id])?;
    }
    Ok(machine)
}

fn record_sighting(database: &Connection, at: &Address, machine: &MachineId, stamps: &[Stamp]) -> Result<()> {
    // An old library may mix two machines' shots, so the machine's own word replaces what was taken from there.
    run(database, "DELETE FROM stamps WHERE machine = ? AND length = ?", params![machine, UNKNOWN_LENGTH])?;
    record_stamps(database, machine, stamps)?;
    let seen = "UPDATE machines SET seen = ?, last_host = ? WHERE id = ?";
    run(database, seen, params![Timestamp::now().as_second(), at.host, machine])?;
    // It was not wiped after all, so what was taken for it is another machine.
    run(database, "UPDATE machines SET follows = NULL WHERE follows = ?", [machine])?;
    run(database, "REPLACE INTO addresses VALUES (?, ?, ?)", params![at.kind.name, at.host, machine]).map(drop)
}

fn record_stamps(database: &Connection, machine: &MachineId, stamps: &[Stamp]) -> Result<()> {
    let upsert = "INSERT INTO stamps VALUES (?1, ?2, ?3, ?4)
        ON CONFLICT DO UPDATE SET start = ?3, length = ?4 WHERE start <> ?3 OR length <> ?4";
    stamps.iter().try_for_each(|it| run(database, upsert, params![machine, it.number, it.start, it.length]).map(drop))
}

impl TryFrom<&Row<'_>> for Known {
    type Error = rusqlite::Error;

    fn try_from(row: &Row) -> rusqlite::Result<Self> {
        let (id, follows, seen, last_profile, has_shots, is_here, last_host) = row.try_into()?;
        Ok(Self { id, follows, seen, last_profile, has_shots, is_here, last_host })
    }
}

impl fmt::Display for MachineId {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl ToSql for MachineId {
    fn to_sql(&self, parameter: Assign) -> rusqlite::Result<()> {
        self.0.to_sql(parameter)
    }
}

impl FromSql for MachineId {
    fn column_result(value: ValueRef) -> FromSqlResult<Self> {
        String::column_result(value).map(Self)
    }
}
