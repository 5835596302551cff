//! The folders of Markdown that people and components share, and the earlier versions of their files.

mod folder;
mod history;
pub mod knowledge;

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use sha2::{Digest, Sha256};

pub use folder::{Area, DOCUMENT_LIMIT, FOLDER_LIMIT, Folder};
use history::History;

use crate::contract::documents::DocumentError;
use demitasse_settings::{Settings, gaggimate_mcp};

/// Stands for a file's content, or for its absence.
#[derive(Clone, Copy, PartialEq)]
pub struct Fingerprint(Option<[u8; 32]>);

impl Fingerprint {
    pub fn of(content: Option<&[u8]>) -> Self {
        Self(content.map(|bytes| Sha256::digest(bytes).into()))
    }
}

pub struct Journal {
    pub history: History,
    /// Each document as the assistant last knew it.
    pub seen: Mutex<HashMap<(Area, String), Fingerprint>>,
    settings: Arc<Settings>,
    folders: OnceLock<[Folder; 3]>,
}

impl Journal {
    pub fn new(settings: Arc<Settings>) -> Self {
        Self { history: History::new(&settings.data), seen: Mutex::default(), settings, folders: OnceLock::new() }
    }

    pub fn folder(&self, area: Area) -> Result<&Folder, DocumentError> {
        gaggimate_mcp::check(&self.settings).map_err(DocumentError::Storage)?;
        Ok(&self.folders.get_or_init(|| Area::ALL.map(|area| Folder::locate(&self.settings, area)))[area as usize])
    }
}
