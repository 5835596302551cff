//! Reading a WAV file as a mono stream. hound, which writes our recordings, refuses much that people
//! have: 64-bit floats, odd-sized tags, and the unknown length that a pipe or a crash leaves.

use std::fs::File;
use std::io::{self, BufReader, Read, Take};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::sample::{RATES, usable};

const CHANNEL_LIMIT: usize = 64;
const HOUR_LIMIT: u64 = 6;
/// Tags and pictures that come before the audio.
const HEADER_LIMIT_MIB: u64 = 16;
const PIECES_A_SECOND: u32 = 10;
const CONVERT: &str = "Convert it, for example with `ffmpeg -i IN -ar 16000 OUT.wav`";

type Decode = fn(&[u8], usize) -> Vec<f32>;

pub struct Wav<R = BufReader<File>> {
    pub rate: u32,
    pub channels: usize,
    frame_bytes: usize,
    decode: Decode,
    data: Take<R>,
    bytes_read: u64,
}

impl Wav {
    pub fn open(path: &Path) -> Result<Self> {
        ensure!(!path.as_os_str().is_empty(), "no WAV file is named. Set audio.wav_path");
        let open = || Self::read(BufReader::new(File::open(path)?), path.metadata()?.len());
        open().with_context(|| format!("cannot read {}", path.display()))
    }
}

impl<R: Read> Wav<R> {
    /// Reads up to the audio. A pipe's `size` is 0.
    pub fn read(source: R, size: u64) -> Result<Self> {
        let mut header = source.take(HEADER_LIMIT_MIB << 20);
        let riff = at_most(&mut header, 12)?;
        let is_wav = (riff.starts_with(b"RIFF") || riff.starts_with(b"RF64")) && riff.get(8..) == Some(b"WAVE");
        ensure!(is_wav, "it is not a WAV file. {CONVERT}");
        let mut format = Vec::new();
        while let Ok([name @ .., a, b, c, d]) = <[u8; 8]>::try_from(at_most(&mut header, 8)?) {
            let length = u32::from_le_bytes([a, b, c, d]);
            if &name == b"data" {
                let stated = if [0, u32::MAX].contains(&length) { u64::MAX } else { length.into() };
                let wav = Self::with_format(&format, header.into_inner().take(stated))?;
                return wav.check_length(stated.min(size)).map(|()| wav);
            }
            let mut chunk = (&mut header).take(u64::from(length).next_multiple_of(2));
            if &name == b"fmt " {
                format = at_most(&mut chunk, 40)?;
            }
            io::copy(&mut chunk, &mut io::sink())?;
        }
        ensure!(header.limit() > 0, "its header is over the limit of {HEADER_LIMIT_MIB} MiB. {CONVERT}");
        bail!("it is cut short or holds no audio. Record or export it again")
    }

    /// The next tenth of a second, with the channels averaged. `None` at the end.
    pub fn next_piece(&mut self) -> Result<Option<Vec<f32>>> {
        let wanted = (self.rate / PIECES_A_SECOND) as usize * self.frame_bytes;
        let mut bytes = Vec::with_capacity(wanted);
        (&mut self.data).take(wanted as u64).read_to_end(&mut bytes).context("cannot read the WAV file")?;
        self.bytes_read += bytes.len() as u64;
        self.check_length(self.bytes_read)?;
        Ok(Some((self.decode)(&bytes, self.channels)).filter(|piece| !piece.is_empty()))
    }

    fn check_length(&self, bytes: u64) -> Result<()> {
        ensure!(
            bytes / self.frame_bytes as u64 / u64::from(self.rate) <= HOUR_LIMIT * 3600,
            "the audio is longer than the limit of {HOUR_LIMIT} hours. Cut it down to one roast"
        );
        Ok(())
    }

    fn with_format(format: &[u8], data: Take<R>) -> Result<Self> {
        const PCM: usize = 1;
        const FLOAT: usize = 3;
        const EXTENSIBLE: usize = 0xFFFE;
        ensure!(format.len() >= 16, "its header does not say how the audio is stored. {CONVERT}");
        let word =
            |at: usize| format.get(at..at + 2).map_or(0, |pair| usize::from(pair[0]) | usize::from(pair[1]) << 8);
        let (channels, rate, frame_bytes) = (word(2), (word(4) | word(6) << 16) as u32, word(12));
        ensure!(
            (1..=CHANNEL_LIMIT).contains(&channels),
            "it has {channels} channels, not 1 to {CHANNEL_LIMIT}. {CONVERT}"
        );
        ensure!(RATES.contains(&rate), "its rate is {rate} Hz, not {} to {}. {CONVERT}", RATES.start(), RATES.end());
        const FULL_SCALE: f32 = (1_u32 << 31) as f32;
        let decode: Decode = match (word(if word(0) == EXTENSIBLE { 24 } else { 0 }), frame_bytes / channels) {
            (PCM, 1) => |bytes, channels| mix(bytes, channels, |[byte]| f32::from(byte) / 128.0 - 1.0),
            (PCM, 2) => |bytes, channels| mix(bytes, channels, |it| f32::from(i16::from_le_bytes(it)) / 32768.0),
            (PCM, 3) => {
                |bytes, channels| mix(bytes, channels, |[a, b, c]| i32::from_le_bytes([0, a, b, c]) as f32 / FULL_SCALE)
            }
            (PCM, 4) => |bytes, channels| mix(bytes, channels, |it| i32::from_le_bytes(it) as f32 / FULL_SCALE),
            (FLOAT, 4) => |bytes, channels| mix(bytes, channels, |it| usable(f32::from_le_bytes(it))),
            (FLOAT, 8) => |bytes, channels| mix(bytes, channels, |it| usable(f64::from_le_bytes(it) as f32)),
            _ => bail!("its audio is compressed, not PCM or float. {CONVERT}"),
        };
        ensure!(frame_bytes.is_multiple_of(channels), "its header contradicts itself. {CONVERT}");
        Ok(Self { rate, channels, frame_bytes, decode, data, bytes_read: 0 })
    }
}

fn at_most(reader: &mut impl Read, length: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(length).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn mix<const WIDTH: usize>(bytes: &[u8], channels: usize, sample: impl Fn([u8; WIDTH]) -> f32) -> Vec<f32> {
    let (samples, _) = bytes.as_chunks::<WIDTH>();
    if channels == 1 {
        return samples.iter().map(|bytes| sample(*bytes)).collect();
    }
    let frames = samples.chunks_exact(channels);
    frames.map(|frame| frame.iter().map(|bytes| sample(*bytes)).sum::<f32>() / channels as f32).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_endless_pipe_is_refused_after_six_hours() {
        // 8 kHz, mono, 8 bits, of unknown length.
        let header = b"RIFF\0\0\0\0WAVEfmt \x10\0\0\0\x01\0\x01\0\x40\x1f\0\0\x40\x1f\0\0\x01\0\x08\0data\0\0\0\0";
        let mut wav = Wav::read(header.chain(io::repeat(0)), 0).unwrap();
        wav.bytes_read = 8000 * (6 * 3600 - 1);
        let refusal = (0..30).find_map(|_| wav.next_piece().err());
        assert!(refusal.unwrap().to_string().contains("limit of 6 hours"));
    }
}
