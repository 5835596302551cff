//! The browser's front door. The page's sources are in `host/web`.

mod bundle;
pub mod page;
mod parts;
