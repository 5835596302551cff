//! Whole-file reads and writes, and who may read them.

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

/// Makes a folder that its owner alone may enter, unless it exists.
pub fn create_private_folder(folder: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

/// Takes away every right that others have to a file or a folder, if it exists. A folder that is there to be
/// shared, as the sticky bit of `/tmp` says, stays as it is. On Windows a person's folders are private already.
pub fn make_private(path: &Path) -> io::Result<()> {
    #[cfg(unix)]
    if let Ok(metadata) = path.metadata() {
        use std::os::unix::fs::PermissionsExt;
        const OTHERS: u32 = 0o077;
        const STICKY: u32 = 0o1000;
        let mode = metadata.permissions().mode();
        if mode & OTHERS != 0 && mode & STICKY == 0 {
            fs::set_permissions(path, fs::Permissions::from_mode(mode & !OTHERS))?;
        }
    }
    Ok(())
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
