//! One folder of Markdown files. All access goes through cap-std, so no name or link leads out of it.

use std::fs::{File, TryLockError};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;

use cap_std::fs::{Dir, Metadata, OpenOptions};

use demitasse_contract::document_types::DocumentError;
use demitasse_settings::{Settings, gaggimate_mcp};
use demitasse_store::files;

pub const DOCUMENT_LIMIT: usize = 1 << 20;
pub const FOLDER_LIMIT: usize = 10_000;
/// In the folder itself, so that processes with different data folders still take turns.
const LOCK_FILE: &str = ".demitasse.lock";

type Result<T> = std::result::Result<T, DocumentError>;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Area {
    Coffees,
    User,
    Knowledge,
}

impl Area {
    pub const ALL: [Self; 3] = [Self::Coffees, Self::User, Self::Knowledge];

    pub fn name(self) -> &'static str {
        match self {
            Self::Coffees => "coffees",
            Self::User => "user",
            Self::Knowledge => "knowledge",
        }
    }

    pub fn check_name(self, name: &str) -> Result<()> {
        let is_forbidden = |letter: char| letter.is_control() || letter == '\\' || cfg!(windows) && letter == ':';
        let is_plain =
            |part: &str| (1..=255).contains(&part.len()) && !part.starts_with('.') && !part.contains(is_forbidden);
        let depth = if self == Self::Knowledge { 2 } else { 1 };
        let is_markdown = Path::new(name).extension().is_some_and(|end| end.eq_ignore_ascii_case("md"));
        let is_fit = is_markdown && name.split('/').count() <= depth && name.split('/').all(is_plain);
        is_fit.then_some(()).ok_or(DocumentError::BadName)
    }
}

pub struct Folder {
    pub path: PathBuf,
    /// Names the folder in the history. Relative where it can be, so that a moved data folder keeps its history.
    pub key: String,
    area: Area,
}

impl Folder {
    pub fn locate(settings: &Settings, area: Area) -> Self {
        let setting = format!("GAGGIMATE_{}_DIR", area.name().to_uppercase());
        let path =
            gaggimate_mcp::folder(settings, &setting, area.name()).unwrap_or_else(|| settings.data.join(area.name()));
        let key = path.strip_prefix(&settings.data).unwrap_or(&path).display().to_string();
        Self { path, key, area }
    }

    /// A folder that is not there yet is empty.
    fn open(&self) -> io::Result<Option<Dir>> {
        if_present(Dir::open_ambient_dir(&self.path, cap_std::ambient_authority()))
    }

    fn create(&self) -> io::Result<Dir> {
        std::fs::create_dir_all(&self.path)?;
        Dir::open_ambient_dir(&self.path, cap_std::ambient_authority())
    }

    pub fn names(&self) -> Result<Vec<String>> {
        let mut names = Vec::new();
        if let Some(folder) = self.open()? {
            self.collect_names(&folder, "", &mut names)?;
        }
        Ok(names)
    }

    fn collect_names(&self, folder: &Dir, prefix: &str, names: &mut Vec<String>) -> Result<()> {
        for entry in folder.entries()? {
            let entry = entry?;
            let (Some(name), Ok(kind)) =
                (entry.file_name().to_str().map(|own| [prefix, own].concat()), entry.file_type())
            else {
                continue;
            };
            if kind.is_file() && self.area.check_name(&name).is_ok() {
                names.push(name);
            } else if kind.is_dir() && self.area.check_name(&format!("{name}/any.md")).is_ok() {
                self.collect_names(&entry.open_dir()?, &format!("{name}/"), names)?;
            }
            if names.len() > FOLDER_LIMIT {
                return Err(DocumentError::TooMany);
            }
        }
        Ok(())
    }

    /// `None` where there is no such file.
    pub fn read(&self, name: &str) -> Result<Option<Vec<u8>>> {
        self.area.check_name(name)?;
        let Some(folder) = self.open()? else { return Ok(None) };
        let Some(metadata) = plain_file(&folder, name)? else { return Ok(None) };
        let Some(file) = if_present(folder.open_with(name, never_waiting().read(true)))? else { return Ok(None) };
        let mut bytes = Vec::with_capacity((metadata.len() as usize).min(DOCUMENT_LIMIT) + 1);
        file.take(DOCUMENT_LIMIT as u64 + 1).read_to_end(&mut bytes)?;
        if bytes.len() > DOCUMENT_LIMIT { Err(DocumentError::TooLarge) } else { Ok(Some(bytes)) }
    }

    /// Replaces a file whole, or deletes it.
    pub fn put(&self, name: &str, content: Option<&[u8]>) -> io::Result<()> {
        let folder = self.create()?;
        let permissions = if_present(folder.symlink_metadata(name))?.map(|old| old.permissions());
        // A rename would go over a file that its owner has made read-only.
        if_present(folder.open_with(name, never_waiting().write(true)))?;
        let Some(bytes) = content else { return folder.remove_file(name) };
        files::replace_in(&folder, name, bytes)?;
        if let Some(permissions) = permissions {
            // Some file systems have none, and the text is safely written.
            let _ = folder.set_permissions(name, permissions);
        }
        Ok(())
    }

    /// The folder is locked for as long as the returned file is open.
    pub fn lock(&self, patience: Duration) -> Result<File> {
        let file = self.create()?.open_with(LOCK_FILE, never_waiting().create(true).write(true))?.into_std();
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::Error(error)) => return Err(error.into()),
            Err(TryLockError::WouldBlock) => {}
        }
        // Waiting for a lock cannot be cut short. If it comes too late, the thread lets go at once.
        let (sender, locked) = mpsc::channel();
        std::thread::Builder::new().spawn(move || drop(sender.send(file.lock().map(|()| file))))?;
        Ok(locked.recv_timeout(patience).map_err(|_| DocumentError::Busy)??)
    }
}

fn plain_file(folder: &Dir, name: &str) -> Result<Option<Metadata>> {
    if let Some((parent, _)) = name.split_once('/') {
        match if_present(folder.symlink_metadata(parent))? {
            Some(parent) if parent.is_symlink() => return Err(DocumentError::NotAFile),
            Some(parent) if parent.is_dir() => {}
            _ => return Ok(None),
        }
    }
    match if_present(folder.symlink_metadata(name))? {
        Some(metadata) if !metadata.is_file() => Err(DocumentError::NotAFile),
        metadata => Ok(metadata),
    }
}

/// Opening a pipe would otherwise wait for its other end.
fn never_waiting() -> OpenOptions {
    #[cfg_attr(not(unix), expect(unused_mut))]
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    cap_std::fs::OpenOptionsExt::custom_flags(&mut options, nix::libc::O_NONBLOCK);
    options
}

fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        result => result.map(Some),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn folder(root: &Path, area: Area) -> Folder {
        Folder { path: root.join("inside"), key: String::new(), area }
    }

    #[test]
    fn a_name_that_is_no_plain_markdown_file_is_refused() {
        let root = tempfile::tempdir().unwrap();
        let outside = root.path().join("outside.md");
        std::fs::write(&outside, "private").unwrap();
        let long = format!("{}.md", "x".repeat(253));
        let names = ["../outside.md", outside.to_str().unwrap(), "a/../../outside.md", "..\\a.md", "a/b/c.md", "a.txt"];
        for name in names.into_iter().chain(["", ".md", ".hidden.md", "a\0.md", "a.md/", LOCK_FILE, &long]) {
            for area in Area::ALL {
                assert!(matches!(folder(root.path(), area).read(name), Err(DocumentError::BadName)), "{name}");
            }
        }
        assert!(matches!(folder(root.path(), Area::Coffees).read("a/b.md"), Err(DocumentError::BadName)));
        assert!(matches!(folder(root.path(), Area::Knowledge).read("a/b.md"), Ok(None)));
    }

    #[cfg(unix)]
    #[test]
    fn links_and_pipes_are_neither_listed_nor_read() {
        use std::os::unix::fs::symlink;

        let root = tempfile::tempdir().unwrap();
        let folder = folder(root.path(), Area::Knowledge);
        folder.put("plain.md", Some(b"text")).unwrap();
        std::fs::write(root.path().join("outside.md"), "private").unwrap();
        symlink("../outside.md", folder.path.join("link.md")).unwrap();
        symlink("..", folder.path.join("up")).unwrap();
        nix::unistd::mkfifo(&folder.path.join("pipe.md"), nix::sys::stat::Mode::S_IRWXU).unwrap();
        for name in ["link.md", "up/outside.md", "pipe.md"] {
            assert!(matches!(folder.read(name), Err(DocumentError::NotAFile)), "{name}");
        }
        assert_eq!(folder.names().unwrap(), ["plain.md"]);
    }

    #[test]
    fn a_second_writer_waits_no_longer_than_its_patience() {
        let root = tempfile::tempdir().unwrap();
        let folder = folder(root.path(), Area::User);
        let held = folder.lock(Duration::ZERO).unwrap();
        assert!(matches!(folder.lock(Duration::from_millis(10)), Err(DocumentError::Busy)));
        drop(held);
        folder.lock(Duration::from_secs(120)).unwrap();
    }
}
