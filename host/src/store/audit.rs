//! The record of every write to a device or the store.

use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use super::{Database, Durability};

const MIGRATIONS: &[&str] = &["CREATE TABLE writes (
    at TEXT NOT NULL, component TEXT NOT NULL, tool TEXT NOT NULL,
    action TEXT NOT NULL, target TEXT NOT NULL, verdict TEXT NOT NULL)"];

/// A guest chooses some of the text, and must not fill the disk with it.
const LONGEST_TEXT: usize = 300;

#[derive(Serialize)]
pub struct Write<Text> {
    /// `host` for what the host did of its own accord.
    pub component: Text,
    pub tool: Text,
    /// Such as `save profile`.
    pub action: Text,
    pub target: Text,
    /// Such as `allow`, `clamp` or `reject: a shot is running`.
    pub verdict: Text,
}

#[derive(Serialize)]
pub struct Recorded {
    pub at: String,
    #[serde(flatten)]
    pub write: Write<String>,
}

pub struct Audit(Database);

impl Audit {
    pub fn new(data: &Path) -> Self {
        Self(Database::new(data.join("audit.sqlite"), MIGRATIONS, Durability::Crash))
    }

    /// A failure is logged, not returned: a full disk must not hold up a safety command.
    pub fn record(&self, write: &Write<&str>) {
        let at = format!("{:.3}", jiff::Timestamp::now());
        let row = [&at, write.component, write.tool, write.action, write.target, write.verdict]
            .map(|text| &text[..text.floor_char_boundary(LONGEST_TEXT)]);
        let insert = || -> Result<usize> {
            Ok(self.0.lock()?.prepare_cached("INSERT INTO writes VALUES (?, ?, ?, ?, ?, ?)")?.execute(row)?)
        };
        if let Err(error) = insert() {
            tracing::error!("the audit log lost {row:?}: {error:#}");
        }
    }

    /// The latest `limit` writes, oldest first.
    pub fn latest(&self, limit: u32) -> Result<Vec<Recorded>> {
        if !self.0.exists() {
            return Ok(Vec::new());
        }
        let database = self.0.lock()?;
        let mut query = database.prepare("SELECT * FROM writes ORDER BY rowid DESC LIMIT ?")?;
        let rows = query.query_map([limit], |row| {
            let write = Write {
                component: row.get(1)?,
                tool: row.get(2)?,
                action: row.get(3)?,
                target: row.get(4)?,
                verdict: row.get(5)?,
            };
            Ok(Recorded { at: row.get(0)?, write })
        })?;
        let mut writes = rows.collect::<Result<Vec<_>, _>>()?;
        writes.reverse();
        Ok(writes)
    }
}
