//! The Hottop KN-8828B-2K+. The mock is this same driver, on a line that ends in the simulator.

mod driver;
pub mod frame;
mod line;

pub use driver::{Driver, Facts, STALE_AFTER, Unit};
pub use line::{Line, Serial};
