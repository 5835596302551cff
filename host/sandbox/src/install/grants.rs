//! What a person has allowed a file to do. Grants are kept by the file's hash, so no other file inherits them.

use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::Sandbox;
use demitasse_store::{Newer, files};

const FORMAT_VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Given {
    version: u32,
    grants: Vec<String>,
}

impl Sandbox {
    fn grants_file(&self, hash: &str) -> PathBuf {
        self.settings.components_folder().join(hash).with_extension("grants")
    }

    /// Those given at the terminal and those in the config file, sorted.
    pub(super) fn grants_of(&self, hash: &str) -> Result<Vec<String>> {
        let mut grants = self.settings.configured_grants()?.remove(hash).unwrap_or_default();
        grants.extend(self.given(hash)?);
        grants.iter().try_for_each(|grant| self.check_grant(grant))?;
        grants.sort();
        grants.dedup();
        Ok(grants)
    }

    fn given(&self, hash: &str) -> Result<Vec<String>> {
        let file = self.grants_file(hash);
        let bytes = match fs::read(&file) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            bytes => bytes?,
        };
        let given: Given =
            serde_json::from_slice(&bytes).with_context(|| format!("{} is damaged; delete it", file.display()))?;
        Newer::refuse(&file, given.version.into(), FORMAT_VERSION.into())?;
        Ok(given.grants)
    }

    /// Adds to those given at the terminal. The config file's stay there alone, so that deleting them takes them back.
    pub fn grant(&self, hash: &str, more: Vec<String>) -> Result<()> {
        let grants = [self.given(hash)?, more].concat();
        files::replace(&self.grants_file(hash), &serde_json::to_vec(&Given { version: FORMAT_VERSION, grants })?)
    }

    pub fn revoke(&self, hash: &str) -> Result<()> {
        match fs::remove_file(self.grants_file(hash)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            removed => Ok(removed?),
        }
    }

    pub fn check_grant(&self, grant: &str) -> Result<()> {
        let known: Vec<_> = self
            .runner
            .capabilities
            .iter()
            .filter(|known| known.allows.is_some())
            .map(|known| known.interface)
            .collect();
        ensure!(known.contains(&grant), "there is no grant called '{grant}'. The grants are {}", known.join(", "));
        Ok(())
    }
}
