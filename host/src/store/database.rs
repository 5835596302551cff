//! A SQLite file that is opened on first use and that several processes may share.

use std::fs::{self, File};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use parking_lot::{MappedMutexGuard, Mutex, MutexGuard};
use rusqlite::Connection;

/// What a committed write survives.
#[derive(Clone, Copy)]
pub enum Durability {
    /// The death of the process. For what can be had again.
    Crash,
    /// A power cut too, at the price of waiting for the disk.
    PowerCut,
}

pub struct Database {
    path: PathBuf,
    migrations: &'static [&'static str],
    durability: Durability,
    connection: Mutex<Option<Connection>>,
}

impl Database {
    /// The file's format version is the number of `migrations` applied to it: only ever add to them.
    pub fn new(path: PathBuf, migrations: &'static [&'static str], durability: Durability) -> Self {
        Self { path, migrations, durability, connection: Mutex::new(None) }
    }

    /// Lets a reader skip making an empty file.
    pub fn exists(&self) -> bool {
        self.path.exists()
    }

    pub fn lock(&self) -> Result<MappedMutexGuard<'_, Connection>> {
        let mut slot = self.connection.lock();
        let connection = match slot.take() {
            Some(connection) => connection,
            None => self.open().with_context(|| format!("cannot open {}", self.path.display()))?,
        };
        Ok(MutexGuard::map(slot, |slot| slot.insert(connection)))
    }

    fn open(&self) -> Result<Connection> {
        let folder = self.path.parent().context("it has no folder")?;
        fs::create_dir_all(folder)?;
        // Switching a new file to WAL fails at once, not after the busy timeout, if another process does it too.
        let opening = File::create(folder.join(".opening.lock"))?;
        opening.lock()?;

        let mut connection = Connection::open(&self.path)?;
        connection.busy_timeout(Duration::from_secs(10))?;
        connection.pragma_update(None, "journal_mode", "wal")?;
        let synchronous = match self.durability {
            Durability::Crash => "normal",
            Durability::PowerCut => "full",
        };
        connection.pragma_update(None, "synchronous", synchronous)?;

        // The operating system caches the file already; SQLite's own cache would only double it.
        connection.pragma_update(None, "cache_size", -256)?;

        let version: u32 = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
        ensure!(version as usize <= self.migrations.len(), "a newer Demitasse wrote it; upgrade this one");
        for (applied, migration) in (1_u32..).zip(self.migrations).skip(version as usize) {
            let transaction = connection.transaction()?;
            transaction.execute_batch(migration)?;
            transaction.pragma_update(None, "user_version", applied)?;
            transaction.commit()?;
        }
        Ok(connection)
    }
}
