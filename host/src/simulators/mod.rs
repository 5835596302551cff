//! Stand-ins for the hardware, which speak the real protocols.

pub mod gaggimate;
pub mod hottop;
pub mod puck;
