//! One call's view of the folders. Its writes wait here until the call has succeeded.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, ensure};

use crate::folder::{Area, DOCUMENT_LIMIT, FOLDER_LIMIT, Folder};
use crate::journal::{Fingerprint, Journal};
use demitasse_contract::document_types::{DocumentError, Version};
use demitasse_store::Author;

const CHANGE_LIMIT: usize = 16;
/// These guides explain our own figures. A Gaggimate MCP folder has files of the same names that explain other ones.
const IRREPLACEABLE: [&str; 2] =
    ["diagnostics/SHOT_DIAGNOSTICS_REFERENCE.md", "research/ESPRESSO_PHYSICS_AND_THRESHOLD_CALIBRATION.md"];

type Result<T> = std::result::Result<T, DocumentError>;
type Key = (Area, String);

pub struct Session {
    journal: Arc<Journal>,
    author: Author,
    locks: BTreeMap<Area, File>,
    /// The first reading of each file under its folder's lock. An editor takes no lock, so `commit` looks again.
    found: BTreeMap<Key, Fingerprint>,
    /// `None` deletes.
    staged: BTreeMap<Key, Option<String>>,
}

/// A staged write beside the file that it replaces.
struct Change<'a> {
    folder: &'a Folder,
    key: &'a Key,
    old: Option<Vec<u8>>,
    new: Option<&'a [u8]>,
}

impl Session {
    pub fn new(journal: Arc<Journal>, author: Author) -> Self {
        Self { journal, author, locks: BTreeMap::new(), found: BTreeMap::new(), staged: BTreeMap::new() }
    }

    pub fn lock(&mut self, area: Area, patience: Duration) -> Result<()> {
        if let Entry::Vacant(slot) = self.locks.entry(area) {
            slot.insert(self.journal.folder(area)?.lock(patience)?);
        }
        Ok(())
    }

    pub fn names(&self, area: Area) -> Result<Vec<String>> {
        let mut names: BTreeSet<_> = self.journal.folder(area)?.names()?.into_iter().collect();
        if area == Area::Knowledge {
            names.extend((self.journal.guides)().into_iter().map(|(name, _)| name.to_owned()));
        }
        for ((_, name), text) in self.staged.iter().filter(|((own, _), _)| *own == area) {
            match text {
                Some(_) => names.insert(name.clone()),
                None => names.remove(name),
            };
        }
        Ok(names.into_iter().collect())
    }

    pub fn read(&mut self, area: Area, name: &str) -> Result<String> {
        let is_ours = area == Area::Knowledge && IRREPLACEABLE.contains(&name);
        let stored = if is_ours { None } else { self.current(area, name)? };
        let built_in = || (self.journal.guides)().into_iter().find(|(own, _)| area == Area::Knowledge && *own == name);
        text(stored.or_else(|| built_in().map(|(_, text)| text.into())))
    }

    pub fn show(&mut self, area: Area, name: &str) -> Result<String> {
        let shown = self.read(area, name);
        let (mut seen, key) = (self.journal.seen.lock(), (area, name.to_owned()));
        match &shown {
            Ok(text) => seen.insert(key, Fingerprint::of(Some(text.as_bytes()))),
            Err(_) => seen.remove(&key),
        };
        shown
    }

    pub fn is_stale(&mut self, area: Area, name: &str) -> bool {
        let seen = self.journal.seen.lock().get(&(area, name.to_owned())).copied();
        let current = self.current(area, name).ok().flatten();
        seen.zip(current).is_some_and(|(seen, current)| seen != Fingerprint::of(Some(&current)))
    }

    pub fn names_with_versions(&self, area: Area) -> Result<Vec<String>> {
        self.journal.history.names(self.journal.folder(area)?).map_err(storage)
    }

    pub fn versions(&self, area: Area, name: &str) -> Result<Vec<Version>> {
        self.journal.history.versions(self.journal.folder(area)?, name).map_err(storage)
    }

    pub fn read_version(&self, area: Area, name: &str, number: u32) -> Result<String> {
        text(self.journal.history.text(self.journal.folder(area)?, name, number).map_err(storage)?)
    }

    /// Returns the file's path. No `text` deletes it.
    pub fn stage(&mut self, area: Area, name: &str, text: Option<String>) -> Result<String> {
        let (action, target) = (action(text.as_deref()), format!("{}/{name}", area.name()));
        self.try_to_stage(area, name, text)
            .inspect_err(|error| self.author.record(action, &target, &format!("reject: {error}")))
    }

    fn try_to_stage(&mut self, area: Area, name: &str, text: Option<String>) -> Result<String> {
        let (key, exists) = ((area, name.to_owned()), self.current(area, name)?.is_some());
        match &text {
            None if !exists => return Err(DocumentError::NotFound),
            Some(text) if text.len() > DOCUMENT_LIMIT => return Err(DocumentError::TooLarge),
            _ if !exists && self.names(area)?.len() >= FOLDER_LIMIT => return Err(DocumentError::TooMany),
            _ if !self.staged.contains_key(&key) && self.staged.len() >= CHANGE_LIMIT => {
                return Err(DocumentError::TooMany);
            }
            _ => self.staged.insert(key, text),
        };
        Ok(self.journal.folder(area)?.path.join(name).display().to_string())
    }

    fn current(&mut self, area: Area, name: &str) -> Result<Option<Vec<u8>>> {
        let key = (area, name.to_owned());
        if let Some(staged) = self.staged.get(&key) {
            return Ok(staged.clone().map(String::into_bytes));
        }
        let stored = self.journal.folder(area)?.read(name)?;
        if self.locks.contains_key(&area) {
            // Otherwise a guest could fill the host's memory with names that it made up.
            if self.found.len() > 2 * FOLDER_LIMIT {
                return Err(DocumentError::TooMany);
            }
            self.found.entry(key).or_insert_with(|| Fingerprint::of(stored.as_deref()));
        }
        Ok(stored)
    }

    /// Makes all of the staged writes, or none.
    pub fn commit(self) -> anyhow::Result<()> {
        let outcome = self.land();
        let verdict = outcome.as_ref().map_or_else(|error| format!("failed: {error:#}"), |()| "allow".to_owned());
        for ((area, name), text) in &self.staged {
            self.author.record(action(text.as_deref()), &format!("{}/{name}", area.name()), &verdict);
        }
        outcome
    }

    fn land(&self) -> anyhow::Result<()> {
        let mut changes = Vec::new();
        for (key @ (area, name), new) in &self.staged {
            let unreadable = |error: DocumentError| anyhow::anyhow!("cannot read {name}: {error}");
            let folder = self.journal.folder(*area).map_err(unreadable)?;
            let old = folder.read(name).map_err(unreadable)?;
            changes.push(Change { folder, key, old, new: new.as_deref().map(str::as_bytes) });
        }
        for change in changes.iter().filter(|change| change.old.as_deref() != change.new) {
            let name = &change.key.1;
            if let Some(old) = &change.old {
                let kept = self.journal.history.keep(change.folder, name, old, change.new.is_none());
                kept.with_context(|| format!("cannot keep the earlier text of {name}, so it was left as it was"))?;
            }
        }
        for (done, change) in changes.iter().enumerate() {
            if let Err(error) = self.put(change) {
                for earlier in &changes[..done] {
                    // If this fails too, the history has the text.
                    let _ = earlier.folder.put(&earlier.key.1, earlier.old.as_deref());
                }
                return Err(error);
            }
        }
        let mut seen = self.journal.seen.lock();
        for Change { key, old, new, .. } in changes {
            // After an edit by hand, adding a line does not tell the assistant what else is in the file.
            if old.is_none() || seen.get(key).is_none_or(|seen| *seen == Fingerprint::of(old.as_deref())) {
                seen.insert(key.clone(), Fingerprint::of(new));
            }
        }
        Ok(())
    }

    fn put(&self, Change { folder, key, old, new }: &Change) -> anyhow::Result<()> {
        let name = &key.1;
        let now = folder.read(name).ok().map(|now| Fingerprint::of(now.as_deref()));
        ensure!(now == self.found.get(key).copied(), "{name} was edited during this call, so it was left as it was");
        if old.as_deref() != *new {
            folder.put(name, *new).with_context(|| format!("cannot write {}", folder.path.join(name).display()))?;
        }
        Ok(())
    }
}

fn storage(error: anyhow::Error) -> DocumentError {
    DocumentError::Storage(format!("{error:#}"))
}

fn text(bytes: Option<Vec<u8>>) -> Result<String> {
    String::from_utf8(bytes.ok_or(DocumentError::NotFound)?).map_err(|_| DocumentError::NotText)
}

/// What the audit log calls a write.
fn action(text: Option<&str>) -> &'static str {
    if text.is_some() { "write document" } else { "delete document" }
}
