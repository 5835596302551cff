//! The WIT contract as Rust types and traits, one module for each interface.

mod generated {
    include!(concat!(env!("OUT_DIR"), "/contract.rs"));
}

pub use generated::INTERFACES;
pub use generated::demitasse::coffee::*;

pub const PACKAGE: &str = "demitasse:coffee";
pub const VERSION: &str = "0.1.0";

/// The name under which a component imports or exports one of our interfaces.
pub fn full_name(interface: &str) -> String {
    format!("{PACKAGE}/{interface}@{VERSION}")
}

/// The reverse of [`full_name`]; `None` for any other package or version.
pub fn short_name(full_name: &str) -> Option<&str> {
    full_name.strip_prefix(PACKAGE)?.strip_prefix('/')?.strip_suffix(VERSION)?.strip_suffix('@')
}
