//! Sound on its way to the crack detector: from a microphone or a file, resampled, metered and recorded.

pub mod detector;
pub mod level;
pub mod listener;
#[cfg_attr(not(feature = "microphone"), path = "no_microphone.rs")]
pub mod microphone;
pub mod recording;
pub mod resample;
mod sample;
pub mod settings;
pub mod trial;
pub mod wav;

pub use detector::FUNCTIONS;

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
