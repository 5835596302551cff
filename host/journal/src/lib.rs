//! The folders of Markdown that people and components share, and the earlier versions of their files.

#![deny(unsafe_code)]

mod folder;
mod history;
mod journal;
mod session;

pub use folder::Area;
pub use journal::{Guides, Journal};
pub use session::Session;
