//! Sound on its way to the crack detector: from a microphone or a file, resampled, metered and recorded.

pub mod detector;
pub mod level;
pub mod listener;
#[cfg_attr(not(feature = "microphone"), path = "no_microphone.rs")]
pub mod microphone;
pub mod recording;
pub mod resample;
pub mod settings;
pub mod trial;
pub mod wav;

pub use detector::FUNCTIONS;

/// What every detector hears, in samples a second.
pub const DETECTOR_RATE: u32 = 16_000;
/// The rates that a file, a device or a recording may have.
const RATES: std::ops::RangeInclusive<u32> = 8_000..=384_000;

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

/// Damaged floats are common enough in files and drivers, and one would poison every filter after it.
fn usable(sample: f32) -> f32 {
    const FAR_PAST_FULL_SCALE: f32 = 1e6;
    if sample.abs() < FAR_PAST_FULL_SCALE { sample } else { 0.0 }
}
