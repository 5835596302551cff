//! The espresso tools, against the simulated GaggiMate.

mod analyze;
#[cfg(unix)]
mod approval;
mod connection;
mod elicitation;
mod limits;
mod notes;
mod profiles;
pub mod rig;
mod simulator;
mod versions;
