//! Sound on its way to the crack detector: from a microphone or a file, resampled, metered and recorded.
//! Also the runtime of the detector's model, and the room's sensor. Nothing here runs a component.

#![deny(unsafe_code)]

pub mod ambient;
pub mod inference;
pub mod level;
#[cfg_attr(not(feature = "microphone"), path = "no_microphone.rs")]
pub mod microphone;
pub mod recording;
pub mod resample;
pub mod sample;
pub mod settings;
pub mod trial;
pub mod wav;

use std::sync::Arc;

/// Seconds on a session's clock.
pub type Clock = Arc<dyn Fn() -> f64 + Send + Sync>;

/// What every detector hears, in samples a second.
pub const DETECTOR_RATE: u32 = 16_000;

/// Audio that a microphone had ready and that nobody took in time.
#[derive(Clone, Copy, Default)]
pub struct Overflow {
    pub count: u64,
    pub lost_ms: f64,
}

/// To three decimals, as RoastPilot's figures are.
pub fn rounded(value: f64) -> f64 {
    (value * 1000.0).round() / 1000.0
}
