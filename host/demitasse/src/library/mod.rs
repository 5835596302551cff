//! The shot library: every shot that was seen, with its file, its notes and a summary of its analysis.
//! Everything here blocks on the disk.

pub mod analysis;
pub mod identity;
mod listing;
pub mod notes;
pub mod numbers;
pub mod query;
pub mod sync;

use std::path::Path;

use anyhow::Result;
use rusqlite::Connection;

use crate::host::Host;
use demitasse_store::sql::{rows, run, value};
use demitasse_store::{Database, Durability, Format, Write};

static FORMAT: Format = Format {
    file: "library.sqlite",
    migrations: &[include_str!("schema-1.sql"), include_str!("schema-2.sql")],
    // The machine still has most of what is written. The rest is written durably.
    durability: Durability::Crash,
    loss: "`demitasse sync` then fetches the shots and notes that the machine still has. Older shots are lost, and so \
           are each shot's coffee and taste",
};

pub struct Library {
    pub database: Database,
}

impl Library {
    pub fn new(data: &Path) -> Self {
        Self { database: Database::new(data, &FORMAT) }
    }

    /// Waits until all that was written is on the disk.
    pub fn flush(&self) -> Result<()> {
        self.database.write_durably(|database| set_state(database, "flushed", &jiff::Timestamp::now().to_string()))
    }
}

fn set_state(database: &Connection, name: &str, text: &str) -> Result<()> {
    run(
        database,
        "INSERT INTO state VALUES (?1, ?2) ON CONFLICT DO UPDATE SET value = ?2 WHERE value <> ?2",
        [name, text],
    )
    .map(drop)
}

/// A shot's file as it came.
pub fn file(host: &Host, key: i64) -> Result<Option<Vec<u8>>> {
    host.library.database.read(|database| file_of(database, key))
}

fn file_of(database: &Connection, key: i64) -> Result<Option<Vec<u8>>> {
    value(database, "SELECT bytes FROM files WHERE key = ?", [key])
}

pub fn audit(host: &Host, tool: &str, action: &str, target: &str) {
    host.audit.record(&Write { component: "host", tool, action, target, verdict: "allow" });
}
