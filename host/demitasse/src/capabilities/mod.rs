//! What a component can ask of the host. Each capability is one WIT interface, and its grant has the same name.

pub mod documents;
mod inference;
mod library;
mod machine;
mod roaster;

use wasmtime::component::Linker;

use crate::sandbox::Guest;
use demitasse_settings::Area;

pub struct Capability {
    pub interface: &'static str,
    /// What granting it allows, in plain words that follow "It asks to". `None` where the interface
    /// reaches nothing by itself and so needs no grant.
    pub allows: Option<&'static str>,
    /// A component belongs to the last area among those of its capabilities.
    pub area: Option<Area>,
    pub link: fn(&mut Linker<Guest>) -> wasmtime::Result<()>,
}

/// The `link` of a [`Capability`], from its module in [`crate::contract`].
macro_rules! linking {
    ($interface:ident) => {
        |linker| {
            $crate::contract::$interface::add_to_linker::<_, wasmtime::component::HasSelf<_>>(linker, |guest| guest)
        }
    };
}
use linking;

pub fn all() -> impl Iterator<Item = &'static Capability> {
    [
        machine::CAPABILITIES,
        library::CAPABILITIES,
        documents::CAPABILITIES,
        roaster::CAPABILITIES,
        inference::CAPABILITIES,
    ]
    .into_iter()
    .flatten()
}

pub fn find(interface: &str) -> Option<&'static Capability> {
    all().find(|capability| capability.interface == interface)
}
