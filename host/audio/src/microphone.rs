//! A microphone as a mono stream, at the device's own rate.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};
use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{Device, DeviceId, ErrorKind, FromSample, SampleFormat, SizedSample, Stream, StreamConfig};

use super::Overflow;
use super::sample::{RATES, usable};

const BLOCK: usize = 256;
const BUFFER_SECONDS: usize = 10;
const POLL: Duration = Duration::from_millis(50);
const LONGEST_WAIT: Duration = Duration::from_secs(5);
const CHECK: &str = "Check that it is plugged in, allowed and not in use; `demitasse mic-check` lists the inputs";

/// Frames that the callback could not hand over, and how often that happened.
#[derive(Default)]
struct Lost {
    frames: AtomicU64,
    times: AtomicU64,
}

pub struct Microphone {
    pub name: String,
    pub rate: u32,
    blocks: Receiver<[f32; BLOCK]>,
    errors: Receiver<cpal::Error>,
    lost: Arc<Lost>,
    last_audio: Instant,
    _stream: Stream,
}

/// Each input as `name (id)`.
pub fn names() -> Vec<String> {
    cpal::default_host().input_devices().into_iter().flatten().map(|device| label(&device)).collect()
}

impl Microphone {
    /// `wanted` is an id such as `plughw:1,0`, or part of a name. `None` is the system's default.
    pub fn open(wanted: Option<&str>) -> Result<Self> {
        let device = find(wanted)?;
        Self::start(&device).map_err(|error| anyhow!("cannot open the microphone {}: {error}. {CHECK}", label(&device)))
    }

    /// Waits a moment, then gives up to a second of what has arrived, and what was lost meanwhile.
    pub fn read(&mut self) -> Result<(Vec<f32>, Overflow)> {
        // Polled, because waking a waiting thread would make the callback take a lock.
        std::thread::sleep(POLL);
        let samples = self.blocks.try_iter().take(self.rate as usize / BLOCK).collect::<Vec<_>>().into_flattened();
        if !samples.is_empty() {
            self.last_audio = Instant::now();
        } else if let Ok(error) = self.errors.try_recv() {
            bail!("the microphone {} failed: {error}. {CHECK}", self.name);
        }
        ensure!(self.last_audio.elapsed() < LONGEST_WAIT, "the microphone {} sends nothing. {CHECK}", self.name);
        let lost_ms = self.lost.frames.swap(0, Relaxed) as f64 * 1000.0 / f64::from(self.rate);
        Ok((samples, Overflow { count: self.lost.times.swap(0, Relaxed), lost_ms }))
    }

    fn start(device: &Device) -> Result<Self> {
        let supported = device.default_input_config()?;
        let config = supported.config();
        let rate = config.sample_rate;
        ensure!(RATES.contains(&rate) && config.channels > 0, "it has {} channels at {rate} Hz", config.channels);
        let (block_sender, blocks) = sync_channel(BUFFER_SECONDS * rate as usize / BLOCK);
        let (error_sender, errors) = sync_channel(1);
        let lost = Arc::<Lost>::default();
        let build = match supported.sample_format() {
            SampleFormat::F32 => build::<f32>,
            SampleFormat::F64 => build::<f64>,
            SampleFormat::I8 => build::<i8>,
            SampleFormat::I16 => build::<i16>,
            SampleFormat::I24 => build::<cpal::I24>,
            SampleFormat::I32 => build::<i32>,
            SampleFormat::U8 => build::<u8>,
            SampleFormat::U16 => build::<u16>,
            other => bail!("its samples are {other}; on Linux, name its plughw device"),
        };
        let stream = build(device, config, block_sender, error_sender, lost.clone())?;
        stream.play()?;
        Ok(Self { name: label(device), rate, blocks, errors, lost, last_audio: Instant::now(), _stream: stream })
    }
}

/// The callback neither allocates nor waits: with the queue full, it drops the block and counts it.
fn build<T: SizedSample>(
    device: &Device,
    config: StreamConfig,
    blocks: SyncSender<[f32; BLOCK]>,
    errors: SyncSender<cpal::Error>,
    lost: Arc<Lost>,
) -> Result<Stream, cpal::Error>
where
    f32: FromSample<T>,
{
    let channels = usize::from(config.channels);
    let lost_by_driver = lost.clone();
    let (mut block, mut filled, mut was_full) = ([0.0; BLOCK], 0, false);
    let on_audio = move |samples: &[T], _: &_| {
        for frame in samples.chunks_exact(channels) {
            block[filled] = usable(frame.iter().map(|sample| sample.to_sample::<f32>()).sum::<f32>() / channels as f32);
            filled = (filled + 1) % BLOCK;
            if filled == 0 {
                let is_full = blocks.try_send(block).is_err();
                lost.frames.fetch_add(if is_full { BLOCK as u64 } else { 0 }, Relaxed);
                lost.times.fetch_add((is_full && !was_full).into(), Relaxed);
                was_full = is_full;
            }
        }
    };
    let on_error = move |error: cpal::Error| match error.kind() {
        ErrorKind::Xrun => {
            // The driver does not say how much it lost.
            lost_by_driver.frames.fetch_add(BLOCK as u64, Relaxed);
            lost_by_driver.times.fetch_add(1, Relaxed);
        }
        ErrorKind::DeviceChanged | ErrorKind::RealtimeDenied => {}
        _ => drop(errors.try_send(error)),
    };
    device.build_input_stream(config, on_audio, on_error, Some(LONGEST_WAIT))
}

fn find(wanted: Option<&str>) -> Result<Device> {
    let host = cpal::default_host();
    let Some(wanted) = wanted else {
        return host.default_input_device().with_context(|| format!("there is no default microphone. {CHECK}"));
    };
    if let Some(device) = host.device_by_id(&DeviceId::new(host.id(), wanted)) {
        return Ok(device);
    }
    let part = wanted.to_lowercase();
    let mut matching: Vec<_> = host.input_devices()?.filter(|it| label(it).to_lowercase().contains(&part)).collect();
    // ALSA lists one card under many ids, and only some of those can be opened for capture.
    matching.sort_by_cached_key(|device| device.default_input_config().is_err());
    matching.into_iter().next().with_context(|| format!("no microphone is called '{wanted}'. {CHECK}"))
}

fn label(device: &Device) -> String {
    let name = device.description().map(|description| description.name().to_owned()).unwrap_or_default();
    let id = device.id().map(|id| id.id().to_owned()).unwrap_or_default();
    format!("{name} ({id})")
}
