//! The drafts, in `drafts.sqlite`. A draft's proposal never changes, and its id is never used again.

use std::path::Path;

use anyhow::Result;
use rusqlite::{OptionalExtension, Row, TransactionBehavior, params};

use crate::store::{Database, Durability};

const MIGRATIONS: &[&str] = &["CREATE TABLE drafts (
    id INTEGER PRIMARY KEY AUTOINCREMENT, created TEXT NOT NULL, component TEXT NOT NULL, reason TEXT NOT NULL,
    proposal TEXT NOT NULL, status TEXT NOT NULL DEFAULT 'waiting', failure TEXT)"];

/// Older ones are forgotten, so that a component cannot fill the disk.
const MOST_KEPT: u32 = 200;

pub struct Entry {
    pub id: u32,
    pub created: String,
    pub component: String,
    pub reason: String,
    pub proposal: String,
    pub status: String,
    pub failure: Option<String>,
}

impl Entry {
    fn read(row: &Row) -> rusqlite::Result<Self> {
        let (id, created, component, reason, proposal, status, failure) = row.try_into()?;
        Ok(Self { id, created, component, reason, proposal, status, failure })
    }
}

pub struct Book(Database);

impl Book {
    pub fn new(data: &Path) -> Self {
        Self(Database::new(data.join("drafts.sqlite"), MIGRATIONS, Durability::PowerCut))
    }

    /// A proposal that is waiting already is not added again.
    pub fn add(&self, component: &str, reason: &str, proposal: &str) -> Result<Entry> {
        let mut database = self.0.lock()?;
        let transaction = database.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let same = "SELECT * FROM drafts WHERE status = 'waiting' AND proposal = ?";
        if let Some(entry) = transaction.query_row(same, [proposal], Entry::read).optional()? {
            return Ok(entry);
        }
        let insert = "INSERT INTO drafts (created, component, reason, proposal) VALUES (?, ?, ?, ?) RETURNING *";
        let created = format!("{:.0}", jiff::Timestamp::now());
        let entry = transaction.query_row(insert, [&created, component, reason, proposal], Entry::read)?;
        transaction.execute("DELETE FROM drafts WHERE id <= ?", [entry.id.saturating_sub(MOST_KEPT)])?;
        transaction.commit()?;
        Ok(entry)
    }

    pub fn get(&self, id: u32) -> Result<Option<Entry>> {
        Ok(self.0.lock()?.query_row("SELECT * FROM drafts WHERE id = ?", [id], Entry::read).optional()?)
    }

    pub fn waiting(&self) -> Result<Vec<Entry>> {
        if !self.0.exists() {
            return Ok(Vec::new());
        }
        let database = self.0.lock()?;
        let mut query = database.prepare("SELECT * FROM drafts WHERE status = 'waiting' ORDER BY id")?;
        Ok(query.query_map([], Entry::read)?.collect::<Result<_, _>>()?)
    }

    pub fn set(&self, id: u32, status: &str, failure: Option<&str>) -> Result<()> {
        let update = "UPDATE drafts SET status = ?, failure = ? WHERE id = ?";
        self.0.lock()?.execute(update, params![status, failure, id])?;
        Ok(())
    }
}
