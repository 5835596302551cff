//! Changing a mono stream's rate, piece by piece, without moving it in time.

use anyhow::Result;
use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{Fft, FixedSync, Resampler as _};

/// At the usual rates this gives transforms of small factors alone. 1024 would be rounded up to 54 × 19 at 48 kHz.
const CHUNK: usize = 960;

pub struct Resampler {
    /// `None` where the rates are the same.
    filter: Option<Fft<f32>>,
    pending: Vec<f32>,
    delay_left: usize,
}

impl Resampler {
    pub fn new(from: u32, to: u32) -> Result<Self> {
        let filter =
            (from != to).then(|| Fft::new(from as usize, to as usize, CHUNK, 1, FixedSync::Both)).transpose()?;
        Ok(Self { delay_left: filter.as_ref().map_or(0, Fft::output_delay), filter, pending: Vec::new() })
    }

    pub fn push(&mut self, samples: &[f32]) -> Result<Vec<f32>> {
        let Some(filter) = &mut self.filter else { return Ok(samples.to_vec()) };
        self.pending.extend_from_slice(samples);
        let mut output = Vec::new();
        let chunks = self.pending.chunks_exact(filter.input_frames_next());
        let used = self.pending.len() - chunks.remainder().len();
        for chunk in chunks {
            output.extend(filter.process(&InterleavedSlice::new(chunk, 1, chunk.len())?, None)?.take_data());
        }
        self.pending.drain(..used);
        let delay = self.delay_left.min(output.len());
        self.delay_left -= delay;
        output.drain(..delay);
        Ok(output)
    }

    /// For a source that gives `None` at its end.
    pub fn push_or_finish(&mut self, samples: Option<&[f32]>) -> Result<Vec<f32>> {
        match samples {
            Some(samples) => self.push(samples),
            None => self.finish(),
        }
    }

    /// What the filter still holds when the stream ends.
    pub fn finish(&mut self) -> Result<Vec<f32>> {
        let Some(filter) = &self.filter else { return Ok(Vec::new()) };
        let converted = (self.pending.len() as f64 * filter.resample_ratio()).round() as usize;
        let owed = converted + filter.output_delay() - self.delay_left;
        let mut output = self.push(&vec![0.0; 2 * filter.input_frames_next()])?;
        output.truncate(owed);
        Ok(output)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tone(hz: f64, rate: u32) -> Vec<f32> {
        (0..rate).map(|index| (std::f64::consts::TAU * hz * f64::from(index) / f64::from(rate)).sin() as f32).collect()
    }

    fn resampled(samples: &[f32], from: u32) -> Vec<f32> {
        let mut resampler = Resampler::new(from, 16_000).unwrap();
        let mut output: Vec<_> = samples.chunks(777).flat_map(|piece| resampler.push(piece).unwrap()).collect();
        output.extend(resampler.finish().unwrap());
        output
    }

    #[test]
    fn a_tone_keeps_its_length_level_and_time() {
        for from in [8_000, 16_000, 22_050, 44_100, 48_000] {
            let (output, expected) = (resampled(&tone(100.0, from), from), tone(100.0, 16_000));
            assert_eq!(output.len(), 16_000, "{from}");
            // At 100 Hz a shift of one sample would be an error of 0.04.
            assert!((500..15_500).all(|index| (output[index] - expected[index]).abs() < 0.03), "{from}");
        }
    }

    #[test]
    fn what_is_too_high_does_not_fold_back() {
        assert!(resampled(&tone(11_000.0, 48_000), 48_000)[500..15_500].iter().all(|sample| sample.abs() < 1e-3));
    }
}
