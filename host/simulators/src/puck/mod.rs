//! Simulated espresso: a GaggiMate profile run against a small model of a puck, and logged as the
//! firmware logs it. The noise and the quirks are sized from real logs; the shots are not real.

mod brew;
mod fault;
mod files;
mod group;
mod instruments;
mod profile;

pub use brew::pull;
pub use fault::Fault;
pub use files::{IndexEntry, index_bin};

/// Everything about a shot that its profile does not decide.
#[derive(Clone, Copy, Debug)]
pub struct Setup {
    /// Decides the coffee, the machine's quirks and the noise.
    pub seed: u64,
    /// Grinder steps from dialled in. Each step coarser (+) lets 8% more through.
    pub grind: f32,
    pub scale: bool,
    /// The pressure at the start. Left to the seed, it is at most 2 bar.
    pub trapped_bar: Option<f32>,
    pub fault: Option<Fault>,
}

impl Setup {
    pub fn new(seed: u64) -> Self {
        Self { seed, grind: 0.0, scale: true, trapped_bar: None, fault: None }
    }
}

/// One reading of the machine's instruments.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sample {
    pub time_ms: u32,
    pub temperature_c: f32,
    pub target_temperature_c: f32,
    pub pressure_bar: f32,
    pub target_pressure_bar: f32,
    pub pump_flow_ml_s: f32,
    pub target_flow_ml_s: f32,
    pub puck_flow_ml_s: f32,
    pub scale_flow_g_s: f32,
    pub weight_g: f32,
    pub estimated_weight_g: f32,
    pub water_pumped_ml: f32,
    pub scale_connected: bool,
    pub stops_by_weight: bool,
    /// The pump has stopped, and logging waits for the last drips.
    pub settling: bool,
}

/// Why a phase ended, by the firmware's codes.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Exit {
    Weight = 1,
    Pressure = 2,
    Flow = 3,
    WaterPumped = 4,
    Duration = 5,
    SafetyTimeout = 6,
}

#[derive(Clone, Debug)]
struct PhaseMark {
    first_sample: usize,
    number: usize,
    name: String,
    previous_exit: Option<Exit>,
}

/// A finished shot.
#[derive(Clone, Debug)]
pub struct Recording {
    pub samples: Vec<Sample>,
    pub duration_ms: u32,
    /// The share by which an injected channel raised the puck's conductance.
    pub channel_gain: Option<f32>,
    profile_id: String,
    profile_name: String,
    phases: Vec<PhaseMark>,
    exit: Option<Exit>,
}

/// A few varied profiles in the firmware's JSON: five for coffee, then two with `utility` set.
pub fn profiles() -> Vec<serde_json::Value> {
    serde_json::from_str(include_str!("profiles.json")).expect("the built-in profiles are JSON")
}

fn between(rng: &mut fastrand::Rng, low: f32, high: f32) -> f32 {
    low + (high - low) * rng.f32()
}

/// Close to normally distributed, with a deviation of 1.
fn noise(rng: &mut fastrand::Rng) -> f32 {
    (rng.f32() + rng.f32() + rng.f32() - 1.5) * 2.0
}

const STEP_MS: u32 = 25;
const STEP_S: f32 = STEP_MS as f32 / 1000.0;

/// Moves a value one step toward a goal, as a first-order lag.
fn follow(value: &mut f32, goal: f32, lag_s: f32) {
    *value += (goal - *value) * STEP_S / (lag_s + STEP_S);
}

#[cfg(test)]
mod tests;
