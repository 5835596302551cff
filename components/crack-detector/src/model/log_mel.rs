//! The Kaldi-style log-mel features that an Audio Spectrogram Transformer was trained on.

use std::f64::consts::TAU;

use wide::f32x4;

use super::spectrum::{self, Spectrum};
use crate::SAMPLE_RATE;

const FRAMES: usize = 1024;
const MELS: usize = 128;
pub const SHAPE: [u32; 3] = [1, FRAMES as u32, MELS as u32];

const FRAME_LENGTH: usize = 400;
const FRAME_STEP: usize = 160;
const PRE_EMPHASIS: f32 = 0.97;
const LOWEST_HZ: f64 = 20.0;
const LANES: usize = 4;

/// A triangle, as the weights of the bins from `first_bin` on.
struct Filter {
    first_bin: usize,
    weights: Vec<f32x4>,
}

pub struct LogMel {
    mean: f32,
    scale: f32,
    hann: [f32x4; FRAME_LENGTH],
    filters: Vec<Filter>,
    frames: [f32x4; spectrum::SIZE],
    spectrum: Spectrum,
    features: Vec<f32>,
}

impl LogMel {
    pub fn new(mean: f32, std: f32) -> Self {
        let hann = |index| 0.5 - 0.5 * (TAU * index as f64 / (FRAME_LENGTH - 1) as f64).cos();
        Self {
            mean,
            scale: 1.0 / (2.0 * std),
            hann: std::array::from_fn(|index| f32x4::splat(hann(index) as f32)),
            filters: filters(),
            frames: [f32x4::ZERO; spectrum::SIZE],
            spectrum: Spectrum::new(),
            features: vec![0.0; FRAMES * MELS],
        }
    }

    /// Time, then mel, cut or padded to [`SHAPE`]. `moved_by` says that this is the last window, so many
    /// samples further on. The frames that the two share are then kept.
    pub fn of(&mut self, samples: &[f32], moved_by: Option<usize>) -> &[f32] {
        let count = samples.len().checked_sub(FRAME_LENGTH).map_or(0, |rest| rest / FRAME_STEP + 1).min(FRAMES);
        let (least, mean, scale) = (f32x4::splat(f32::EPSILON), f32x4::splat(self.mean), f32x4::splat(self.scale));
        let in_step = moved_by.filter(|samples| samples.is_multiple_of(FRAME_STEP));
        let dropped = in_step.map_or(count, |samples| count.min(samples / FRAME_STEP));
        self.features.copy_within(dropped * MELS..count * MELS, 0);
        for first in ((count - dropped) / LANES * LANES..count).step_by(LANES) {
            // Lanes past the last frame repeat it, and are overwritten with padding below.
            self.load(std::array::from_fn(|lane| {
                samples[(first + lane).min(count - 1) * FRAME_STEP..].first_chunk().expect("it is a whole frame")
            }));
            let power = self.spectrum.power(&self.frames);
            let rows = &mut self.features[first * MELS..][..LANES * MELS];
            for (mel, filter) in self.filters.iter().enumerate().take(MELS) {
                let mut energy = f32x4::ZERO;
                for (weight, power) in filter.weights.iter().zip(&power[filter.first_bin..]) {
                    energy += *weight * *power;
                }
                [rows[mel], rows[MELS + mel], rows[2 * MELS + mel], rows[3 * MELS + mel]] =
                    ((energy.fast_max(least).ln() - mean) * scale).to_array();
            }
        }
        self.features[count * MELS..].fill(-self.mean * self.scale);
        &self.features
    }

    /// Removes each frame's mean, then pre-emphasises and windows it.
    fn load(&mut self, [a, b, c, d]: [&[f32; FRAME_LENGTH]; LANES]) {
        let mut sum = f32x4::ZERO;
        for index in 0..FRAME_LENGTH {
            self.frames[index] = f32x4::from_array([a[index], b[index], c[index], d[index]]);
            sum += self.frames[index];
        }
        let (mean, emphasis) = (sum / f32x4::splat(FRAME_LENGTH as f32), f32x4::splat(PRE_EMPHASIS));
        let mut previous = self.frames[0] - mean;
        for index in 0..FRAME_LENGTH {
            let centred = self.frames[index] - mean;
            self.frames[index] = (centred - emphasis * previous) * self.hann[index];
            previous = centred;
        }
    }
}

fn filters() -> Vec<Filter> {
    let mel = |hz: f64| 1127.0 * (hz / 700.0).ln_1p();
    let spacing = (mel(SAMPLE_RATE / 2.0) - mel(LOWEST_HZ)) / (MELS + 1) as f64;
    let bins: Vec<_> =
        (0..spectrum::SIZE / 2).map(|bin| mel(bin as f64 * SAMPLE_RATE / spectrum::SIZE as f64)).collect();
    let filter = |number: usize| {
        let centre = mel(LOWEST_HZ) + number as f64 * spacing;
        let first_bin = bins.partition_point(|bin| *bin <= centre - spacing);
        let weights = bins[first_bin..].iter().map(|bin| 1.0 - (bin - centre).abs() / spacing);
        let weights = weights.take_while(|weight| *weight > 0.0).map(|weight| f32x4::splat(weight as f32));
        Filter { first_bin, weights: weights.collect() }
    };
    (1..=MELS).map(filter).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn features(samples: &[f32]) -> Vec<f32> {
        LogMel::new(-4.267_739_3, 4.568_997_4).of(samples, None).to_vec()
    }

    #[test]
    fn they_are_the_reference_feature_extractors() {
        // The signal of fixtures/audio/make.py: whole numbers, so that both sides hear the same.
        let sample = |n: i64| (n * n * 7 + n * 3) % 4001 + n % 80 * 100 - 5000;
        let samples: Vec<_> = (0..160_000).map(|n| sample(n) as f32 / 32768.0).collect();
        let ours = features(&samples);
        let reference = include_str!("../../../../fixtures/audio/log-mel.csv");
        for row in reference.lines() {
            let (frame, expected) = row.split_once(',').unwrap();
            let ours = &ours[frame.parse::<usize>().unwrap() * MELS..][..MELS];
            for (mel, expected) in expected.split(',').map(|cell| cell.parse::<f32>().unwrap()).enumerate() {
                assert!((ours[mel] - expected).abs() < 1e-4, "frame {frame}, mel {mel}: {} for {expected}", ours[mel]);
            }
        }
        assert_eq!(reference.lines().count(), 8);
    }

    #[test]
    fn frames_kept_from_the_last_window_are_those_that_would_be_computed() {
        let samples: Vec<_> = (0..40_000).map(|n| (n as f32).powi(2).sin()).collect();
        for hop in [160, 4_800, 4_801, 16_000] {
            let mut moving = LogMel::new(-4.267_739_3, 4.568_997_4);
            moving.of(&samples[..16_000], None);
            assert!(moving.of(&samples[hop..][..16_000], Some(hop)) == features(&samples[hop..][..16_000]), "{hop}");
        }
    }

    #[test]
    fn short_audio_is_padded_and_long_audio_cut() {
        let (padding, silence) = (0.46703, -1.27759);
        assert!(features(&[0.0; 399]).iter().all(|cell| (cell - padding).abs() < 1e-4));
        assert!(features(&vec![0.0; 200_000]).iter().all(|cell| (cell - silence).abs() < 1e-4));
    }
}
