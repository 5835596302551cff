//! What is accepted from any source of sound.

/// The rates that a file, a device or a recording may have.
pub const RATES: std::ops::RangeInclusive<u32> = 8_000..=384_000;

/// Damaged floats are common enough in files and drivers, and one would poison every filter after it.
pub fn usable(sample: f32) -> f32 {
    const FAR_PAST_FULL_SCALE: f32 = 1e6;
    if sample.abs() < FAR_PAST_FULL_SCALE { sample } else { 0.0 }
}
