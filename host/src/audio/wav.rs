//! Reading a WAV file as a mono stream. hound, which writes our recordings, refuses much that people
//! have: 64-bit floats, odd-sized tags, and the unknown length that a pipe or a crash leaves.

use std::fs::File;
use std::io::{self, BufReader, Read, Take};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::{RATES, usable};

const CHANNEL_LIMIT: usize = 64;
const HOUR_LIMIT: u64 = 6;
const CHUNK_LIMIT: usize = 1024;
const PIECES_A_SECOND: u32 = 10;
const CONVERT: &str = "Convert it, for example with `ffmpeg -i IN -ar 16000 OUT.wav`";

type Decode = fn(&[u8], usize) -> Vec<f32>;

pub struct Wav {
    pub rate: u32,
    pub channels: usize,
    path: PathBuf,
    frame_bytes: usize,
    decode: Decode,
    data: Take<BufReader<File>>,
}

impl Wav {
    pub fn open(path: &Path) -> Result<Self> {
        ensure!(!path.as_os_str().is_empty(), "no WAV file is named. Set audio.wav_path");
        Self::read_header(path).with_context(|| format!("cannot read {}", path.display()))
    }

    /// The next tenth of a second, with the channels averaged. `None` at the end.
    pub fn next_piece(&mut self) -> Result<Option<Vec<f32>>> {
        let wanted = (self.rate / PIECES_A_SECOND) as usize * self.frame_bytes;
        let mut bytes = Vec::with_capacity(wanted);
        let read = (&mut self.data).take(wanted as u64).read_to_end(&mut bytes);
        read.with_context(|| format!("cannot read {}", self.path.display()))?;
        Ok(Some((self.decode)(&bytes, self.channels)).filter(|piece| !piece.is_empty()))
    }

    fn read_header(path: &Path) -> Result<Self> {
        let mut file = BufReader::new(File::open(path)?);
        let riff = at_most(&mut file, 12)?;
        let is_wav = (riff.starts_with(b"RIFF") || riff.starts_with(b"RF64")) && riff.get(8..) == Some(b"WAVE");
        ensure!(is_wav, "it is not a WAV file. {CONVERT}");
        let mut format = Vec::new();
        for _ in 0..CHUNK_LIMIT {
            let Ok([name @ .., a, b, c, d]) = <[u8; 8]>::try_from(at_most(&mut file, 8)?) else { break };
            let length = u32::from_le_bytes([a, b, c, d]);
            if &name == b"data" {
                let stated = if [0, u32::MAX].contains(&length) { u64::MAX } else { length.into() };
                return Self::with_format(path, &format, file.take(stated));
            }
            let mut chunk = (&mut file).take(u64::from(length).next_multiple_of(2));
            if &name == b"fmt " {
                format = at_most(&mut chunk, 40)?;
            }
            io::copy(&mut chunk, &mut io::sink())?;
        }
        bail!("it is cut short or holds no audio. Record or export it again")
    }

    fn with_format(path: &Path, format: &[u8], data: Take<BufReader<File>>) -> Result<Self> {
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
        let bytes = data.limit().min(data.get_ref().get_ref().metadata()?.len());
        let seconds = bytes / frame_bytes as u64 / u64::from(rate);
        ensure!(
            seconds <= HOUR_LIMIT * 3600,
            "it is longer than the limit of {HOUR_LIMIT} hours. Cut it down to one roast"
        );
        Ok(Self { rate, channels, path: path.to_owned(), frame_bytes, decode, data })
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
