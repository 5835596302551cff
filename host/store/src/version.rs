//! The one answer to a file in a format that this Demitasse does not know yet.

use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
#[error(
    "a newer Demitasse wrote {} (version {found} of its format; this one reads up to {known}). Upgrade this one",
    file.display()
)]
pub struct Newer {
    file: PathBuf,
    found: u64,
    known: u64,
}

impl Newer {
    pub fn refuse(file: &Path, found: u64, known: u64) -> Result<(), Self> {
        if found > known { Err(Self { file: file.to_owned(), found, known }) } else { Ok(()) }
    }
}
