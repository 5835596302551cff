//! Stand-ins for the hardware, which speak the real protocols.

pub mod gaggimate;
pub mod gaggiuino;
pub mod hottop;
pub mod network;
pub mod puck;
pub mod pull;
mod trouble;
