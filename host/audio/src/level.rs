//! How loud some audio is.

#[derive(Clone, Copy, Default)]
pub struct Level {
    pub peak: f64,
    energy: f64,
    pub samples: usize,
}

impl Level {
    pub fn add(&mut self, samples: &[f32]) {
        for &sample in samples {
            let sample = f64::from(sample);
            self.peak = self.peak.max(sample.abs());
            self.energy += sample * sample;
        }
        self.samples += samples.len();
    }

    pub fn rms(&self) -> f64 {
        (self.energy / self.samples.max(1) as f64).sqrt()
    }
}

/// Silence reads -120, because JSON has no infinity.
pub fn dbfs(amplitude: f64) -> f64 {
    super::rounded(20.0 * amplitude.max(1e-6).log10())
}
