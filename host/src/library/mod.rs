//! The shot library: every shot that was seen, with its file, its notes and a summary of its analysis.
//! Everything here blocks on the disk.

pub mod analysis;
pub mod identity;
mod listing;
pub mod notes;
pub mod query;
pub mod sync;

use std::path::Path;

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension, Transaction, TransactionBehavior};

use crate::contract::machines::MachineError;
use crate::host::Host;
use crate::store::{Database, Durability, Write};

const MIGRATIONS: &[&str] = &[include_str!("schema.sql")];

pub struct Library(Database);

impl Library {
    pub fn new(data: &Path) -> Self {
        Self(Database::new(data.join("library.sqlite"), MIGRATIONS, Durability::Crash))
    }

    fn read<T>(&self, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        work(&*self.0.lock()?)
    }

    /// For what the machine still has, and so need not wait for the disk.
    fn write<T>(&self, work: impl FnOnce(&Transaction) -> Result<T>) -> Result<T> {
        transact(&mut *self.0.lock()?, work)
    }

    /// For what exists nowhere else. It survives a power cut, and so do all earlier writes.
    fn write_durably<T>(&self, work: impl FnOnce(&Transaction) -> Result<T>) -> Result<T> {
        let mut connection = self.0.lock()?;
        connection.pragma_update(None, "synchronous", "full")?;
        let outcome = transact(&mut connection, work);
        connection.pragma_update(None, "synchronous", "normal")?;
        outcome
    }

    /// Waits until all that was written is on the disk.
    pub fn flush(&self) -> Result<()> {
        self.write_durably(|database| set_state(database, "flushed", &jiff::Timestamp::now().to_string()))
    }
}

fn transact<T>(connection: &mut Connection, work: impl FnOnce(&Transaction) -> Result<T>) -> Result<T> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let value = work(&transaction)?;
    transaction.commit()?;
    Ok(value)
}

fn run(database: &Connection, statement: &str, parameters: impl rusqlite::Params) -> Result<usize> {
    Ok(database.prepare_cached(statement)?.execute(parameters)?)
}

/// The rows of a query, as tuples.
fn rows<T>(database: &Connection, query: &str, parameters: impl rusqlite::Params) -> Result<Vec<T>>
where
    T: for<'a> TryFrom<&'a rusqlite::Row<'a>, Error = rusqlite::Error>,
{
    Ok(database.prepare_cached(query)?.query_map(parameters, |row| row.try_into())?.collect::<Result<_, _>>()?)
}

/// The first column of a query's first row.
fn value<T: rusqlite::types::FromSql>(
    database: &Connection,
    query: &str,
    parameters: impl rusqlite::Params,
) -> Result<Option<T>> {
    Ok(database.prepare_cached(query)?.query_row(parameters, |row| row.get(0)).optional()?)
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
    host.library.read(|database| file_of(database, key))
}

fn file_of(database: &Connection, key: i64) -> Result<Option<Vec<u8>>> {
    value(database, "SELECT bytes FROM files WHERE key = ?", [key])
}

pub fn audit(host: &Host, tool: &str, action: &str, target: &str) {
    host.audit.record(&Write { component: "host", tool, action, target, verdict: "allow" });
}

pub fn unusable(error: anyhow::Error) -> MachineError {
    MachineError::Storage(format!("The shot library cannot be used: {error:#}."))
}
