//! Microphones written to WAV files, and the sidecars that describe them.

use std::fs::{self, File};
use std::io::BufWriter;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use hound::{SampleFormat, WavSpec, WavWriter};
use serde::Serialize;
use serde_json::{Value, json};

use super::resample::Resampler;
use super::rounded;
use demitasse_store::{Newer, files};

/// RoastPilot's, whose labelling tools read these files.
const SCHEMA_VERSION: u64 = 2;
pub const SIDECAR: &str = "roast.recording.json";
const SIDECAR_LIMIT_MIB: u64 = 1;
const SLUG_LIMIT: usize = 60;

/// One file's entry in the sidecar.
#[derive(Clone, Serialize)]
pub struct Stream {
    pub device: String,
    pub wav_filename: String,
    pub sample_rate: u32,
    channels: u16,
    sample_width_bytes: u16,
    frame_count: u32,
    duration_seconds: f64,
    /// Audio that is missing from the file, so that what follows it comes this much early.
    pub lost_audio_ms: f64,
    pub error: Option<String>,
}

impl Stream {
    pub fn new(device: Option<&str>, wav_filename: String, sample_rate: u32) -> Self {
        Self {
            device: device.unwrap_or("default").to_owned(),
            wav_filename,
            sample_rate,
            channels: 1,
            sample_width_bytes: 2,
            frame_count: 0,
            duration_seconds: 0.0,
            lost_audio_ms: 0.0,
            error: None,
        }
    }

    pub fn set_length(&mut self, frames: u32) {
        self.frame_count = frames;
        self.duration_seconds = rounded(f64::from(frames) / f64::from(self.sample_rate));
    }
}

/// A mono 16-bit file whose header is kept up to date, so that it plays whenever the process dies.
pub struct Track {
    path: PathBuf,
    writer: WavWriter<BufWriter<File>>,
    resampler: Resampler,
    input_rate: u32,
}

impl Track {
    pub fn create(folder: &Path, stream: &Stream) -> Result<Self> {
        let (path, rate) = (folder.join(&stream.wav_filename), stream.sample_rate);
        let create = || -> hound::Result<_> {
            fs::create_dir_all(folder)?;
            let spec =
                WavSpec { channels: 1, sample_rate: rate, bits_per_sample: 16, sample_format: SampleFormat::Int };
            let mut writer = WavWriter::create(&path, spec)?;
            writer.flush().map(|()| writer)
        };
        let writer = create().with_context(|| cannot_write(&path))?;
        Ok(Self { path, writer, resampler: Resampler::new(rate, rate)?, input_rate: rate })
    }

    /// Returns the file's length in frames. A microphone that is reopened may have another rate.
    pub fn write(&mut self, samples: &[f32], rate: u32) -> Result<u32> {
        if rate != self.input_rate {
            (self.resampler, self.input_rate) = (Resampler::new(rate, self.writer.spec().sample_rate)?, rate);
        }
        let samples = self.resampler.push(samples)?;
        self.append(&samples)
    }

    pub fn finish(mut self) -> Result<u32> {
        let rest = self.resampler.finish()?;
        self.append(&rest)
    }

    fn append(&mut self, samples: &[f32]) -> Result<u32> {
        const MOST_FRAMES: usize = (u32::MAX as usize - 1024) / 2;
        let fits = self.writer.len() as usize + samples.len() <= MOST_FRAMES;
        anyhow::ensure!(fits, "{} has reached the 4 GiB that a WAV file can hold", self.path.display());
        let written = samples.iter().try_for_each(|sample| self.writer.write_sample((sample * 32768.0).round() as i16));
        written.and_then(|()| self.writer.flush()).with_context(|| cannot_write(&self.path))?;
        Ok(self.writer.len())
    }
}

fn cannot_write(path: &Path) -> String {
    format!("cannot record to {}; check the folder and the free space", path.display())
}

/// `milestones` are in seconds from the start of the recording.
pub fn write_sidecar(path: &Path, id: &str, started_s: f64, milestones: Value, streams: &[Stream]) -> Result<()> {
    let sidecar = json!({
        "schema_version": SCHEMA_VERSION,
        "session_id": id,
        "recording_started_monotonic_seconds": rounded(started_s),
        "milestones": milestones,
        "streams": streams,
    });
    files::replace(path, &serde_json::to_vec_pretty(&sidecar)?)
}

/// How many seconds are missing from a WAV file, if a sidecar beside it says so.
pub fn lost_audio_s(wav: &Path) -> Result<Option<f64>> {
    let file = wav.with_file_name(SIDECAR);
    let bytes = files::read_at_most(&file, SIDECAR_LIMIT_MIB).unwrap_or_default();
    let sidecar: Value = serde_json::from_slice(&bytes).unwrap_or_default();
    Newer::refuse(&file, sidecar["schema_version"].as_u64().unwrap_or_default(), SCHEMA_VERSION)?;
    let is_of_wav = |stream: &&Value| stream["wav_filename"].as_str().is_some_and(|name| wav.ends_with(name));
    let stream = sidecar["streams"].as_array().into_iter().flatten().find(is_of_wav);
    Ok(stream.and_then(|stream| stream["lost_audio_ms"].as_f64()).filter(|ms| *ms > 0.0).map(|ms| ms / 1000.0))
}

/// The file that a labelling tool opens.
pub fn write_annotation_session(path: &Path, origin: &str, roast_num: u32, streams: &[Stream]) -> Result<()> {
    let mic = |(stream, number): (&Stream, u32)| json!({"mic_num": number, "label": stream.device, "file": stream.wav_filename});
    let session = json!({
        "schema_version": SCHEMA_VERSION,
        "origin": origin,
        "roast_num": roast_num,
        "sample_rate": streams.first().map(|stream| stream.sample_rate),
        "mics": streams.iter().zip(1..).map(mic).collect::<Vec<_>>(),
    });
    files::replace(path, &serde_json::to_vec_pretty(&session)?)
}

/// A person's text as part of a file name.
pub fn slug(text: &str) -> String {
    let words = text.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let slug = words.collect::<Vec<_>>().join("-").to_lowercase();
    if slug.is_empty() { "roast".into() } else { format!("{slug:.SLUG_LIMIT$}") }
}
