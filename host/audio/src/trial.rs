//! A few seconds from an input, for the checks that a person runs before a roast.

use std::ops::RangeInclusive;

use anyhow::{Result, ensure};

use super::microphone::Microphone;
use super::settings::Source;
use super::wav::Wav;
use demitasse_settings::Settings;

const SECONDS: RangeInclusive<f64> = 0.1..=600.0;

/// For clap.
pub fn parse_seconds(text: &str) -> Result<f64, String> {
    let seconds = text.parse().ok().filter(|seconds| SECONDS.contains(seconds));
    seconds.ok_or_else(|| format!("it must be a number from {} to {}", SECONDS.start(), SECONDS.end()))
}

pub enum Input {
    Microphone(Microphone),
    Wav(Wav),
}

impl Input {
    pub fn open(settings: &Settings, source: &Source) -> Result<Self> {
        match source {
            Source::Wav { path, .. } => Wav::open(path).map(Self::Wav),
            Source::Microphone(name) => {
                ensure!(!settings.demo, "--demo uses no real microphone. Leave it out");
                Microphone::open(name.as_deref()).map(Self::Microphone)
            }
        }
    }

    /// Gives `each` the pieces of the next `seconds`, or of as much as a file has, with their rate.
    pub fn hear(self, seconds: f64, mut each: impl FnMut(&[f32], u32) -> Result<()>) -> Result<()> {
        let (Self::Microphone(Microphone { rate, .. }) | Self::Wav(Wav { rate, .. })) = self;
        let (mut input, mut left) = (self, (seconds * f64::from(rate)).round() as usize);
        while left > 0 {
            let piece = match &mut input {
                Self::Microphone(microphone) => Some(microphone.read()?.0),
                Self::Wav(wav) => wav.next_piece()?,
            };
            let Some(mut piece) = piece else { break };
            piece.truncate(left);
            left -= piece.len();
            if !piece.is_empty() {
                each(&piece, rate)?;
            }
        }
        Ok(())
    }
}
