//! A stand-in for the roaster.

pub mod hottop;
