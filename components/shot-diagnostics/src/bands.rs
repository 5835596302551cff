//! The words for figures. They and their limits are those that Gaggimate MCP's users know.

/// Rising limits, and one more word than limits. A value at a limit takes the word above it.
pub struct Bands(&'static [f64], &'static [&'static str]);

impl Bands {
    pub fn word(&self, value: f64) -> &'static str {
        self.1[self.0.partition_point(|&limit| limit <= value)]
    }
}

const STEADINESS: &[&str] = &["VERY_STABLE", "STABLE", "MODERATE_JITTER", "JITTERY", "VOLATILE"];
const DEVIATION: &[&str] = &["WITHIN_TOLERANCE", "MINOR_DEVIATION", "NOTABLE_DEVIATION", "SEVERE_DEVIATION"];

pub const RESISTANCE_LEVEL: Bands = Bands(&[0.5, 1.5, 3.0, 5.0], &["VERY_LOW", "LOW", "MODERATE", "HIGH", "VERY_HIGH"]);
pub const RESISTANCE_STABILITY: Bands = Bands(&[0.2, 0.5, 1.0], &["VERY_STABLE", "STABLE", "MODERATE", "VOLATILE"]);
pub const TREND: Bands = Bands(
    &[-0.15, -0.08, -0.02, 0.05],
    &["STEEP_DECLINE", "MODERATE_DECLINE", "GRADUAL_DECLINE", "FLAT", "INCREASING"],
);
pub const SATURATION: Bands = Bands(&[0.15, 0.35, 0.6], &["EARLY", "GOOD_TIMING", "MID_SHOT", "LATE"]);
pub const PRESSURE_STABILITY: Bands = Bands(&[0.15, 0.35, 0.6, 1.0], STEADINESS);
pub const FLOW_STABILITY: Bands = Bands(&[0.1, 0.25, 0.5, 0.8], STEADINESS);
pub const FLOW_JITTER: Bands = Bands(&[0.025, 0.05, 0.1, 0.2], STEADINESS);
pub const PRESSURE_JITTER: Bands = Bands(&[0.05, 0.1, 0.2, 0.4], STEADINESS);
pub const PRESSURE_DROP: Bands = Bands(&[-5.0, -2.5, -1.0], &["CLIFF", "STEEP_DROP", "MODERATE_DROP", "NORMAL"]);
pub const LATE_FLOW: Bands =
    Bands(&[0.02, 0.05, 0.1], &["STABLE", "SLIGHT_ACCELERATION", "MODERATE_ACCELERATION", "RAPID_ACCELERATION"]);
pub const FLOW_TREND: Bands = Bands(&[-0.02, 0.02], &["DECLINING", "STABLE", "INCREASING"]);
pub const FLOW_SHAPE: Bands = Bands(&[-0.03, 0.031], &["RAMPING_DOWN", "FLAT", "RAMPING_UP"]);
pub const WINDOW_CONFIDENCE: Bands = Bands(&[5.0, 8.0, 15.0], &["INSUFFICIENT", "LOW", "MEDIUM", "HIGH"]);
pub const TEMPERATURE_ERROR: Bands = Bands(&[0.5, 1.0, 2.0], &["MINIMAL", "SLIGHT", "MODERATE", "SIGNIFICANT"]);
pub const TEMPERATURE_STABILITY: Bands = Bands(&[0.3, 0.8, 1.5], &["VERY_STABLE", "STABLE", "MODERATE", "UNSTABLE"]);
pub const ADHERENCE: Bands = Bands(&[0.3, 0.8, 1.5], &["EXCELLENT", "GOOD", "FAIR", "POOR"]);
pub const PRESSURE_OVERSHOOT: Bands =
    Bands(&[0.25, 0.5, 1.0], &["WITHIN_TOLERANCE", "MINOR_OVERSHOOT", "NOTABLE_OVERSHOOT", "SEVERE_OVERSHOOT"]);
pub const FLOW_DEVIATION: Bands = Bands(&[0.3, 0.7, 1.5], DEVIATION);
pub const FLOW_VS_TARGET: Bands = Bands(&[0.15, 0.35, 0.7], DEVIATION);
pub const RAMP_RATE: Bands =
    Bands(&[0.5, 1.5, 3.0, 5.0], &["GENTLE", "MODERATE", "BRISK", "AGGRESSIVE", "VERY_AGGRESSIVE"]);
pub const TAPER: Bands = Bands(&[0.2, 0.5, 1.0], &["VERY_SMOOTH", "SMOOTH", "MODERATE", "ROUGH"]);
