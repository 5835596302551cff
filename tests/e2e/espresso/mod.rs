//! The espresso tools, against the simulated machines.

mod analyze;
#[cfg(unix)]
mod approval;
mod connection;
mod elicitation;
mod firmware;
mod gaggiuino;
mod limits;
mod notes;
mod profiles;
pub mod rig;
mod simulator;
mod versions;
