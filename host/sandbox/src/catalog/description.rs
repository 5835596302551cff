//! What is known of a component without running it.

use rmcp::model::Tool;
use serde::{Deserialize, Serialize};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Description {
    /// The name that it gives itself.
    pub name: String,
    pub version: String,
    pub summary: String,
    /// Full interface names.
    pub imports: Vec<String>,
    pub exports: Vec<String>,
    pub tools: Vec<Tool>,
}

impl Description {
    pub fn contract_imports(&self) -> impl Iterator<Item = &str> {
        self.imports.iter().filter_map(|name| demitasse_contract::short_name(name))
    }

    pub fn contract_exports(&self) -> impl Iterator<Item = &str> {
        self.exports.iter().filter_map(|name| demitasse_contract::short_name(name))
    }

    pub fn exports(&self, interface: &str) -> bool {
        self.contract_exports().any(|export| export == interface)
    }

    /// The interfaces that have one provider at a time.
    pub fn sole_exports(&self) -> impl Iterator<Item = &str> {
        self.contract_exports().filter(|interface| !["about", "tools"].contains(interface))
    }

    pub fn uses_wasi(&self) -> bool {
        self.imports.iter().any(|name| name.starts_with("wasi:"))
    }
}
