//! Which tools there are, and who answers each.

use std::sync::Arc;

use rmcp::model::Tool;

use super::native;
use crate::components::{Catalog, Component};
use crate::host::Host;
use demitasse_settings::Area;

/// Tools that the host answers itself, and that no component may claim.
pub fn is_native(tool: &str) -> bool {
    native::NAMES.contains(&tool)
}

pub fn is_roast_tool(host: &Host, tool: &str) -> bool {
    Route::to(host, tool).is_some_and(|route| route.area() == Some(Area::Roast))
}

pub fn list(host: &Host) -> Vec<Tool> {
    let (current, roasts) = (host.components.current(), roast_catalog(host));
    let components = (current.components.iter().filter(|component| !is_for_roasting(component)))
        .chain(roasts.components.iter().filter(|component| is_for_roasting(component)));
    let offered = components.filter(|component| is_offered(host, component.description.area()));
    let native = is_offered(host, Some(Area::Roast)).then(native::tools).unwrap_or_default();
    offered.flat_map(|component| component.description.tools.clone()).chain(native).collect()
}

fn is_offered(host: &Host, area: Option<Area>) -> bool {
    host.settings.only.zip(area).is_none_or(|(only, area)| only == area)
}

fn is_for_roasting(component: &Component) -> bool {
    component.description.area() == Some(Area::Roast)
}

/// A roast under way keeps the components that it began with.
fn roast_catalog(host: &Host) -> Arc<Catalog> {
    host.roasting.pinned_catalog().unwrap_or_else(|| host.components.current())
}

/// Where a tool is answered.
pub enum Route {
    Native,
    Component(Arc<Catalog>, Arc<Component>),
}

impl Route {
    pub fn to(host: &Host, tool: &str) -> Option<Self> {
        let within = |catalog: Arc<Catalog>, roasting: bool| {
            let owner = catalog.tool_owner(tool).filter(|owner| is_for_roasting(owner) == roasting)?.clone();
            Some(Self::Component(catalog, owner))
        };
        (is_native(tool).then_some(Self::Native))
            .or_else(|| within(roast_catalog(host), true))
            .or_else(|| within(host.components.current(), false))
    }

    pub fn is_offered(&self, host: &Host) -> bool {
        is_offered(host, self.area())
    }

    pub fn area(&self) -> Option<Area> {
        match self {
            Self::Native => Some(Area::Roast),
            Self::Component(_, component) => component.description.area(),
        }
    }
}
