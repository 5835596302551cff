//! Storage plumbing shared by the rest of the host.

mod audit;
mod database;
pub mod files;
pub mod privacy;
pub mod sql;
mod version;

pub use audit::{Audit, Write};
pub use database::{Database, Durability, Format};
pub use version::Newer;
