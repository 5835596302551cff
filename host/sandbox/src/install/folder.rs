//! The folder of installed components: one `NAME.wasm` each.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::{File, Sandbox, is_name};
use crate::catalog::{Catalog, Component, Origin};

impl Sandbox {
    pub fn installed_path(&self, name: &str) -> PathBuf {
        self.settings.components_folder().join(format!("{name}.wasm"))
    }

    /// Makes the folder's contents the current catalog. A file that cannot be used is reported, and the
    /// version of it that was running stays.
    pub fn reload(&self) {
        let previous = self.current();
        let mut catalog = self.built_in().clone();
        for (name, path) in self.installed(&previous) {
            let running = previous
                .named(&name)
                .filter(|running| running.origin == Origin::Installed)
                .filter(|running| self.grants_of(&running.hash).unwrap_or_default() == running.grants);
            match self.load(&name, &path, running).and_then(|component| catalog.with(component)) {
                Ok(joined) => catalog = joined,
                Err(error) => {
                    let problem = format!("{} is not in use: {error:#}", path.display());
                    if !previous.problems.contains(&problem) {
                        tracing::warn!("{problem:?}");
                    }
                    catalog = running.and_then(|running| catalog.with(running.clone()).ok()).unwrap_or(catalog);
                    catalog.problems.push(problem);
                }
            }
        }
        self.current.send_if_modified(|current| {
            let unchanged = current.components.len() == catalog.components.len()
                && catalog.components.iter().all(|new| current.components.iter().any(|old| Arc::ptr_eq(old, new)));
            *current = Arc::new(catalog);
            !unchanged
        });
    }

    fn load(&self, name: &str, path: &Path, running: Option<&Arc<Component>>) -> Result<Arc<Component>> {
        ensure!(is_name(name), "its name may hold only letters, digits, - and _");
        ensure!(path.is_file(), "it is not a file");
        let file = File::read(path)?;
        match running {
            Some(running) if running.hash == file.hash => Ok(running.clone()),
            _ => Ok(Arc::new(self.inspect_once(&file, name)?)),
        }
    }

    /// Those already running come first, so that a newcomer cannot take a tool name from them.
    fn installed(&self, previous: &Catalog) -> Vec<(String, PathBuf)> {
        let entries = fs::read_dir(self.settings.components_folder()).into_iter().flatten().flatten();
        let mut files: Vec<_> = entries
            .filter_map(|entry| Some((entry.file_name().to_str()?.strip_suffix(".wasm")?.to_owned(), entry.path())))
            // Editors and macOS leave hidden files beside the real ones.
            .filter(|(name, _)| !name.starts_with('.'))
            .collect();
        files.sort_by_cached_key(|(name, _)| (previous.named(name).is_none(), name.clone()));
        files
    }
}
