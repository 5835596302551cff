//! The espresso tools, against the simulated GaggiMate.

mod analyze;
mod connection;
mod limits;
mod notes;
mod profiles;
pub mod rig;
mod simulator;
mod versions;
