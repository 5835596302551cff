//! The folder of installed components: one `NAME.wasm` each.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::inspect::{self, File};
use super::{Catalog, Component, Origin, grants};
use crate::host::Host;
use demitasse_settings::Settings;

pub fn path(settings: &Settings, name: &str) -> PathBuf {
    settings.components_folder().join(format!("{name}.wasm"))
}

/// Makes the folder's contents the current catalog. A file that cannot be used is reported, and the
/// version of it that was running stays.
pub fn reload(host: &Arc<Host>) {
    let previous = host.components.current();
    let mut catalog = Catalog::clone(&host.components.built_in());
    for (name, path) in installed(&host.settings, &previous) {
        let running = previous
            .named(&name)
            .filter(|running| running.origin == Origin::Installed)
            .filter(|running| grants::of(&host.settings, &running.hash).unwrap_or_default() == running.grants);
        match load(host, &name, &path, running).and_then(|component| catalog.with(component)) {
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
    host.components.current.send_if_modified(|current| {
        let unchanged = current.components.len() == catalog.components.len()
            && catalog.components.iter().all(|new| current.components.iter().any(|old| Arc::ptr_eq(old, new)));
        *current = Arc::new(catalog);
        !unchanged
    });
}

fn load(host: &Arc<Host>, name: &str, path: &Path, running: Option<&Arc<Component>>) -> Result<Arc<Component>> {
    ensure!(inspect::is_name(name), "its name may hold only letters, digits, - and _");
    ensure!(path.is_file(), "it is not a file");
    let file = File::read(path)?;
    match running {
        Some(running) if running.hash == file.hash => Ok(running.clone()),
        _ => Ok(Arc::new(file.inspect_once(host, name)?)),
    }
}

/// Those already running come first, so that a newcomer cannot take a tool name from them.
fn installed(settings: &Settings, previous: &Catalog) -> Vec<(String, PathBuf)> {
    let entries = fs::read_dir(settings.components_folder()).into_iter().flatten().flatten();
    let mut files: Vec<_> = entries
        .filter_map(|entry| Some((entry.file_name().to_str()?.strip_suffix(".wasm")?.to_owned(), entry.path())))
        // Editors and macOS leave hidden files beside the real ones.
        .filter(|(name, _)| !name.starts_with('.'))
        .collect();
    files.sort_by_cached_key(|(name, _)| (previous.named(name).is_none(), name.clone()));
    files
}
