//! Databases that several processes may share.

mod audit;
mod database;
pub mod sql;

pub use audit::{Audit, Author, Write};
pub use database::{Database, Durability, Format};
