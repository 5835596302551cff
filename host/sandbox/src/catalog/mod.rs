//! A fixed set of components, and the rules for joining it.

mod component;
mod description;

use std::sync::Arc;

use anyhow::{Result, bail, ensure};

pub use component::{Ask, Component, Origin};
pub use description::Description;

/// The one interface that several installed components may export, and the name of the built-in that does.
pub const DIAGNOSTICS: &str = "shot-diagnostics";

#[derive(Clone, Default)]
pub struct Catalog {
    /// Installed components come before the built-ins that they stand in for.
    pub components: Vec<Arc<Component>>,
    /// Why a file in the components folder is not in use, a sentence each.
    pub problems: Vec<String>,
    /// The tools that the host answers itself, and that no component may claim.
    pub(crate) native_tools: &'static [&'static str],
}

impl Catalog {
    pub fn named(&self, name: &str) -> Option<&Arc<Component>> {
        self.components.iter().find(|component| component.name == name)
    }

    pub fn provider(&self, interface: &str) -> Option<&Arc<Component>> {
        if interface == DIAGNOSTICS && self.detectors().count() > 1 {
            return self.named(DIAGNOSTICS);
        }
        self.components.iter().find(|component| component.description.exports(interface))
    }

    /// The installed components that export [`DIAGNOSTICS`].
    pub fn detectors(&self) -> impl Iterator<Item = &Arc<Component>> {
        self.components.iter().filter(|it| it.origin == Origin::Installed && it.description.exports(DIAGNOSTICS))
    }

    /// Those that add their findings to the provider's report, by name. A detector that is alone is the provider.
    pub fn adding_detectors(&self) -> Vec<&Arc<Component>> {
        let is_provider = |it: &Component| self.provider(DIAGNOSTICS).is_some_and(|provider| provider.name == it.name);
        let mut adding = Vec::from_iter(self.detectors().filter(|it| !is_provider(it)));
        adding.sort_by_key(|detector| &detector.name);
        adding
    }

    pub fn tool_owner(&self, tool: &str) -> Option<&Arc<Component>> {
        self.components.iter().find(|component| component.description.tools.iter().any(|own| own.name == tool))
    }

    /// The installed component that stands in for `component`, if one does.
    pub fn replacement_of(&self, component: &Component) -> Option<&Arc<Component>> {
        let mut providers = component.description.sole_exports().filter_map(|interface| self.provider(interface));
        providers.find(|provider| component.origin == Origin::BuiltIn && provider.origin == Origin::Installed)
    }

    /// This catalog with `new` in it, in place of any component of that name.
    pub fn with(&self, new: Arc<Component>) -> Result<Self> {
        let description = &new.description;
        let missing: Vec<_> = new.ungranted().collect();
        ensure!(
            missing.is_empty(),
            "it imports {}, which it was not granted. To allow that, run `demitasse component add` on it with --grant {}",
            missing.join(" and "),
            missing.join(" --grant "),
        );
        // Otherwise whoever calls it would borrow its capabilities.
        if let (Some(interface), Some(ask)) = (new.pure_exports.first(), new.asks.first()) {
            bail!("it exports {interface}, which any component may call, so it cannot import {}", ask.interface);
        }

        let mut others = self.clone();
        others.components.retain(|other| other.name != new.name);
        if let Some(replaced) = self.named(&new.name).filter(|replaced| replaced.origin == Origin::BuiltIn)
            && let Some(lost) = replaced.description.contract_exports().find(|export| !description.exports(export))
        {
            bail!("it has the name of a built-in but does not export {lost}. Rename the file");
        }
        for tool in &description.tools {
            ensure!(!self.native_tools.contains(&&*tool.name), "only the host may provide the tool {}", tool.name);
            if let Some(owner) = others.tool_owner(&tool.name) {
                bail!("the tool {} already belongs to '{}'. Give it another name", tool.name, owner.name);
            }
        }
        for interface in description.sole_exports().filter(|&interface| interface != DIAGNOSTICS) {
            if let Some(rival) = others.provider(interface).filter(|rival| rival.origin == Origin::Installed) {
                bail!("'{0}' already replaces {interface}. Run `demitasse component remove {0}` first", rival.name);
            }
        }
        others.components.insert(0, new);
        Ok(others)
    }
}
