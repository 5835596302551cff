//! Small numerical tools.

use fastrand::Rng;

/// The model's step in time. The firmwares test their stops every other step.
pub const STEP_S: f32 = 0.05;

/// Moves a value one step toward a goal, as a first-order lag.
#[inline]
pub fn follow(value: &mut f32, goal: f32, lag_s: f32) {
    const NEGLIGIBLE: f32 = 1e-6;
    let gap = goal - *value;
    // Closing in on zero for ever would reach subnormal numbers, which are very slow.
    *value = if gap.abs() < NEGLIGIBLE { goal } else { *value + gap * (STEP_S / (lag_s + STEP_S)) };
}

/// Close to normally distributed, with a deviation of 1.
pub fn noise(rng: &mut Rng) -> f32 {
    (rng.f32() + rng.f32() + rng.f32() - 1.5) * 2.0
}

pub fn between(rng: &mut Rng, low: f32, high: f32) -> f32 {
    low + (high - low) * rng.f32()
}

/// The values that lie these shares of the way through a list, which is sorted on the way.
pub fn quantiles<const N: usize>(values: &mut [f32], shares: [f32; N]) -> Option<[f32; N]> {
    let last = values.len().checked_sub(1)?;
    values.sort_unstable_by(f32::total_cmp);
    Some(shares.map(|share| {
        let place = share * last as f32;
        let (below, above) = (values[place as usize], values[(place as usize + 1).min(last)]);
        below + (above - below) * place.fract()
    }))
}

pub fn median(values: impl Iterator<Item = f32>) -> Option<f32> {
    quantiles(&mut values.collect::<Vec<_>>(), [0.5]).map(|[median]| median)
}
