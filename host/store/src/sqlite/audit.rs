//! The record of every write to a device or the store.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use serde::Serialize;

use super::{Database, Durability, Format};

static FORMAT: Format = Format {
    file: "audit.sqlite",
    migrations: &["CREATE TABLE writes (
        at TEXT NOT NULL, component TEXT NOT NULL, tool TEXT NOT NULL,
        action TEXT NOT NULL, target TEXT NOT NULL, verdict TEXT NOT NULL)"],
    durability: Durability::Crash,
    loss: "Only the list of past writes is lost with it",
};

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

/// On whose account writes are made.
#[derive(Clone)]
pub struct Author {
    audit: Arc<Audit>,
    pub component: String,
    pub tool: String,
}

impl Author {
    pub fn record(&self, action: &str, target: &str, verdict: &str) {
        self.audit.record(&Write { component: &self.component, tool: &self.tool, action, target, verdict });
    }
}

pub struct Audit(Database);

impl Audit {
    pub fn new(data: &Path) -> Self {
        Self(Database::new(data, &FORMAT))
    }

    pub fn database(&self) -> &Database {
        &self.0
    }

    pub fn author(self: &Arc<Self>, component: &str, tool: &str) -> Author {
        Author { audit: self.clone(), component: component.into(), tool: tool.into() }
    }

    /// A failure is logged, not returned: a full disk must not hold up a safety command.
    pub fn record(&self, write: &Write<&str>) {
        let at = format!("{:.3}", jiff::Timestamp::now());
        let row = [&at, write.component, write.tool, write.action, write.target, write.verdict]
            .map(|text| &text[..text.floor_char_boundary(LONGEST_TEXT)]);
        if let Err(error) = self.0.run("INSERT INTO writes VALUES (?, ?, ?, ?, ?, ?)", row) {
            tracing::error!("the audit log lost {row:?}: {error:#}");
        }
    }

    /// The latest `limit` writes, oldest first.
    pub fn latest(&self, limit: u32) -> Result<Vec<Recorded>> {
        let newest = self.0.rows("SELECT * FROM writes ORDER BY rowid DESC LIMIT ?", [limit])?;
        let recorded = |(at, component, tool, action, target, verdict)| Recorded {
            at,
            write: Write { component, tool, action, target, verdict },
        };
        Ok(newest.into_iter().rev().map(recorded).collect())
    }
}
