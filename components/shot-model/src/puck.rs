//! The puck's three numbers, and what is likely of the next one.

use crate::Puck;

/// The puck has opened most of the way once this much has passed.
pub const EROSION_G: f32 = 11.0;
/// What hangs in the basket and the spout before the first drip falls.
pub const HANGING_G: f32 = 0.5;

impl Puck {
    pub(crate) fn bounded(self) -> Self {
        Self {
            seconds: self.seconds.clamp(0.5, 2000.0),
            erosion: self.erosion.clamp(-1.0, 5.0),
            headspace_ml: self.headspace_ml.clamp(0.0, 60.0),
        }
    }

    /// The g/s for each bar, once it is fully open.
    pub(crate) fn open_conductance(self) -> f32 {
        const SLICE_G: f32 = 2.0;
        let tightness = |slice: u8| 1.0 / self.openness(SLICE_G * (f32::from(slice) + 0.5));
        (0..18).map(tightness).sum::<f32>() * SLICE_G / (9.0 * self.seconds)
    }

    /// Its conductance after this much has passed, as a share of the last.
    pub(crate) fn openness(self, passed_g: f32) -> f32 {
        (-self.erosion * (-passed_g / EROSION_G).exp()).exp()
    }

    /// On scales where pucks scatter evenly to both sides.
    fn coordinates(self) -> [f32; 3] {
        [self.seconds.ln(), self.erosion, self.headspace_ml]
    }
}

/// A spread of pucks, as the mean and standard deviation of each of their coordinates.
#[derive(Clone, Copy)]
pub struct Likely {
    mean: [f32; 3],
    deviation: [f32; 3],
}

impl Likely {
    /// Whatever a log may hold, from a gusher to a choked machine.
    pub const ANY: Self = Self { deviation: [2.0, 0.9, 10.0], ..Self::TYPICAL };
    /// An unknown coffee that is roughly dialled in, at 20 seconds.
    pub const TYPICAL: Self = Self { mean: [3.0, 1.5, 9.0], deviation: [0.55, 0.8, 6.0] };
    /// How much one shot differs from those just before it, until a person's own shots say otherwise.
    const SHOT_TO_SHOT: [f32; 3] = [0.45, 0.7, 5.5];

    pub fn around(puck: Puck, deviation: [f32; 3]) -> Self {
        Self { mean: puck.coordinates(), deviation }
    }

    /// The next puck: near the latest ones, and as far from them as each was from those before it.
    pub fn after(recent: &[Puck]) -> Self {
        /// How much the newest puck moves the mean, and its surprise the variance.
        const MEAN_GAIN: f32 = 0.5;
        const VARIANCE_GAIN: f32 = 0.15;
        /// One wild shot is not a habit.
        const LARGEST_SURPRISE: f32 = 2.5;
        let Some((first, later)) = recent.split_first() else { return Self::TYPICAL };
        let mut likely = Self::around(*first, Self::SHOT_TO_SHOT);
        for puck in later {
            for ((value, mean), deviation) in puck.coordinates().iter().zip(&mut likely.mean).zip(&mut likely.deviation)
            {
                let surprise = (value - *mean).abs().min(LARGEST_SURPRISE * *deviation);
                *mean += MEAN_GAIN * (value - *mean);
                *deviation = ((1.0 - VARIANCE_GAIN) * deviation.powi(2) + VARIANCE_GAIN * surprise.powi(2)).sqrt();
            }
        }
        // No hand repeats a puck exactly.
        likely.deviation = std::array::from_fn(|at| likely.deviation[at].max(Self::SHOT_TO_SHOT[at] / 4.0));
        likely
    }

    pub fn middle_s(&self) -> f32 {
        self.mean[0].exp()
    }

    /// The same spread at another grind.
    pub fn moved_to(mut self, seconds: f32) -> Self {
        self.mean[0] = seconds.ln();
        self
    }

    /// The puck that lies this many deviations from the mean.
    pub fn at(&self, deviations: [f32; 3]) -> Puck {
        let [seconds, erosion, headspace_ml] =
            std::array::from_fn(|at| self.mean[at] + self.deviation[at] * deviations[at]);
        Puck { seconds: seconds.exp(), erosion, headspace_ml }.bounded()
    }

    /// How many deviations from the mean a puck of these seconds lies.
    pub fn deviations_to(&self, seconds: f32) -> f32 {
        (seconds.ln() - self.mean[0]) / self.deviation[0]
    }
}
