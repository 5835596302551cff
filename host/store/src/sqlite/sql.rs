//! Short ways to run a statement. Each is prepared once for a connection.

use anyhow::Result;
use rusqlite::types::FromSql;
use rusqlite::{Connection, OptionalExtension, Params, Row};

/// Returns how many rows it changed.
pub fn run(database: &Connection, statement: &str, parameters: impl Params) -> Result<usize> {
    Ok(database.prepare_cached(statement)?.execute(parameters)?)
}

/// A tuple, or a struct that is made from one.
pub trait FromRow: for<'a> TryFrom<&'a Row<'a>, Error = rusqlite::Error> {}

impl<T: for<'a> TryFrom<&'a Row<'a>, Error = rusqlite::Error>> FromRow for T {}

pub fn rows<T: FromRow>(database: &Connection, query: &str, parameters: impl Params) -> Result<Vec<T>> {
    Ok(database.prepare_cached(query)?.query_map(parameters, |row| row.try_into())?.collect::<Result<_, _>>()?)
}

/// The first column of a query's first row.
pub fn value<T: FromSql>(database: &Connection, query: &str, parameters: impl Params) -> Result<Option<T>> {
    Ok(database.prepare_cached(query)?.query_row(parameters, |row| row.get(0)).optional()?)
}
