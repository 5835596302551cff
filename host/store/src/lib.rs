//! How the host keeps things on disk. It knows nothing of what is kept.

pub mod files;
pub mod privacy;
#[cfg(feature = "sqlite")]
mod sqlite;
mod version;

#[cfg(feature = "sqlite")]
pub use sqlite::*;
pub use version::Newer;
