//! The files that a path on the command line stands for.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use walkdir::WalkDir;

/// A file, or a place that could not be listed with the reason.
pub type Found = (PathBuf, Result<()>);

/// A file as it is, or a folder's files with these extensions, in order of name. Hidden ones are passed over.
/// A folder that holds a file named `whole` stands for that file alone.
pub fn find(path: &Path, extensions: &[&str], whole: Option<&str>) -> Vec<Found> {
    if !path.is_dir() {
        return vec![(path.into(), Ok(()))];
    }
    let is_wanted = |file: &Path| {
        file.extension().is_some_and(|found| extensions.iter().any(|known| found.eq_ignore_ascii_case(known)))
    };
    let mut entries = WalkDir::new(path)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(|entry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let mut found = Vec::new();
    while let Some(entry) = entries.next() {
        match entry {
            Ok(folder) if folder.file_type().is_dir() => {
                if let Some(file) = whole.map(|name| folder.path().join(name)).filter(|file| file.is_file()) {
                    found.push((file, Ok(())));
                    entries.skip_current_dir();
                }
            }
            Ok(file) if is_wanted(file.path()) && file.path().is_file() => found.push((file.into_path(), Ok(()))),
            Ok(_) => {}
            Err(error) => {
                let cause = error.io_error().map_or_else(|| error.to_string(), ToString::to_string);
                found.push((error.path().unwrap_or(path).into(), Err(anyhow!("cannot list this folder: {cause}"))));
            }
        }
    }
    if found.is_empty() {
        found.push((path.into(), Err(anyhow!("this folder has no .{} file", extensions.join(" or .")))));
    }
    found
}
