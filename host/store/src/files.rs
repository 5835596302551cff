//! Whole-file reads and writes.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use cap_std::fs::Dir;

/// Replaces `name` in `folder`, so that a crash or a full disk leaves the old file or the new one.
pub fn replace_in(folder: &Dir, name: impl AsRef<Path>, bytes: &[u8]) -> io::Result<()> {
    let mut file = cap_tempfile::TempFile::new(folder)?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    file.replace(name.as_ref())?;
    // The rename is durable only once the folder is; Windows cannot open a folder as a file.
    if cfg!(unix) {
        folder.open(".")?.sync_all()?;
    }
    Ok(())
}

/// [`replace_in`] for a path that the host chose, making its folder if need be.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || {
        let path = std::path::absolute(path)?;
        let (folder, name) = path.parent().zip(path.file_name()).ok_or(io::ErrorKind::InvalidFilename)?;
        fs::create_dir_all(folder)?;
        replace_in(&Dir::open_ambient_dir(folder, cap_std::ambient_authority())?, name, bytes)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// Reads a file, refusing one over `limit_mib` without reading it all.
pub fn read_at_most(path: &Path, limit_mib: u64) -> Result<Vec<u8>> {
    read_unnamed(path, limit_mib).with_context(|| format!("cannot read {}", path.display()))
}

/// The same, for a caller that names the file in each error itself.
pub fn read_unnamed(path: &Path, limit_mib: u64) -> Result<Vec<u8>> {
    let (file, limit) = (File::open(path)?, limit_mib << 20);
    let mut bytes = Vec::with_capacity(file.metadata()?.len().min(limit) as usize + 1);
    file.take(limit + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= limit, "it is over the limit of {limit_mib} MiB; is it the right file?");
    Ok(bytes)
}
