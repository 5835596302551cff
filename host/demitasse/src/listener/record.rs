//! A roast's recording. It may fail, and the listening goes on.

use std::path::PathBuf;

use anyhow::Result;
use parking_lot::Mutex;
use serde_json::json;

use super::{Progress, Roast};
use demitasse_audio::recording::{self, Stream, Track, slug};
use demitasse_audio::settings::RecordingSettings;
use demitasse_audio::{Overflow, rounded};

pub struct Recorder {
    id: String,
    origin: String,
    roast_num: u32,
    folder: PathBuf,
    streams: Mutex<Vec<Stream>>,
    /// When the first audio began, on the session's clock. Held while the sidecars are written.
    started_s: Mutex<Option<f64>>,
}

/// A recording's files, by RoastPilot's names for their roles, and what went wrong with it.
pub struct Recorded {
    pub files: Vec<(&'static str, PathBuf)>,
    pub error: Option<String>,
}

impl Recorder {
    pub fn new(settings: &RecordingSettings, roast: &Roast) -> Self {
        let (origin, roast_num) = roast.label.as_ref().map_or((&roast.id, 0), |(origin, number)| (origin, *number));
        let origin = slug(origin);
        let streams = settings.devices.iter().zip(1..).map(|(device, number): (_, u32)| {
            Stream::new(device.as_deref(), format!("mic{number}-{origin}-roast{roast_num}.wav"), settings.rate)
        });
        Self {
            streams: Mutex::new(streams.collect()),
            folder: settings.folder.clone().unwrap_or_else(|| roast.log_dir.join("captures")).join(&roast.id),
            id: roast.id.clone(),
            started_s: Mutex::new(None),
            origin,
            roast_num,
        }
    }

    pub fn take(&self, index: usize) -> Take<'_> {
        Take { recorder: self, index, track: None, failed: false, marks: None, interrupted_s: None, last_s: 0.0 }
    }

    pub fn recorded(&self) -> Recorded {
        let streams = self.streams.lock();
        let wav = |role, stream: &Stream| (role, self.folder.join(&stream.wav_filename));
        let mut files = vec![wav("primary_wav", &streams[0])];
        files.extend(["recording_sidecar", "annotation_session_sidecar"].into_iter().zip(self.sidecars()));
        files.extend(streams[1..].iter().map(|stream| wav("additional_wav", stream)));
        Recorded { files, error: streams.iter().find_map(|stream| stream.error.clone()) }
    }

    fn sidecars(&self) -> [PathBuf; 2] {
        [recording::SIDECAR, &format!("{}-roast{}-session.json", self.origin, self.roast_num)]
            .map(|name| self.folder.join(name))
    }

    fn write_sidecars(&self, progress: Progress, audio_began_s: f64) -> Result<()> {
        let mut started_s = self.started_s.lock();
        let started_s = *started_s.get_or_insert(audio_began_s);
        let [charge, first_crack] =
            [progress.charge_s, progress.first_crack_s].map(|it| Some(rounded(it? - started_s)));
        let ([sidecar, annotation], streams) = (self.sidecars(), self.streams.lock().clone());
        let milestones = json!({"beans_added": charge, "first_crack": first_crack});
        recording::write_sidecar(&sidecar, &self.id, started_s, milestones, &streams)?;
        recording::write_annotation_session(&annotation, &self.origin, self.roast_num, &streams)
    }
}

/// One microphone's part. Its file is made when the first audio arrives.
pub struct Take<'a> {
    recorder: &'a Recorder,
    index: usize,
    track: Option<Track>,
    failed: bool,
    /// The charge and first crack that the sidecar has. It is rewritten when they change, in case of a crash.
    marks: Option<[Option<f64>; 2]>,
    interrupted_s: Option<f64>,
    last_s: f64,
}

impl Take<'_> {
    pub fn write(&mut self, samples: &[f32], rate: u32, overflow: Overflow, now_s: f64, progress: Progress) {
        if self.failed || samples.is_empty() {
            return;
        }
        let began_s = now_s - samples.len() as f64 / f64::from(rate);
        let gap_ms = self.interrupted_s.take().map_or(0.0, |since_s| (began_s - since_s).max(0.0) * 1000.0);
        self.last_s = now_s;
        let written = self.append(samples, rate).and_then(|frames| {
            self.update(|stream| {
                stream.set_length(frames);
                (stream.lost_audio_ms, stream.error) =
                    (rounded(stream.lost_audio_ms + overflow.lost_ms + gap_ms), None);
            });
            let marks = [progress.charge_s, progress.first_crack_s];
            let is_current = self.marks.replace(marks) == Some(marks);
            if is_current { Ok(()) } else { self.recorder.write_sidecars(progress, began_s.max(0.0)) }
        });
        self.note(written);
    }

    pub fn interrupted(&mut self, error: &anyhow::Error) {
        if !self.failed {
            self.interrupted_s = self.track.is_some().then_some(self.last_s);
            self.update(|stream| stream.error = Some(format!("{error:#}")));
        }
    }

    pub fn finish(mut self, progress: Progress) {
        let Some(track) = self.track.take() else { return };
        let finished = track.finish().map(|frames| self.update(|stream| stream.set_length(frames)));
        self.note(finished);
        self.note(self.recorder.write_sidecars(progress, 0.0));
    }

    fn append(&mut self, samples: &[f32], rate: u32) -> Result<u32> {
        let track = match &mut self.track {
            Some(track) => track,
            none => {
                let stream = self.recorder.streams.lock()[self.index].clone();
                none.insert(Track::create(&self.recorder.folder, &stream)?)
            }
        };
        track.write(samples, rate)
    }

    fn note(&mut self, outcome: Result<()>) {
        if let Err(error) = outcome {
            self.failed = true;
            self.update(|stream| stream.error = Some(format!("{error:#}")));
        }
    }

    fn update(&self, change: impl FnOnce(&mut Stream)) {
        change(&mut self.recorder.streams.lock()[self.index]);
    }
}
