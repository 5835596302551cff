//! The threads that take audio from microphones or a file.

use std::path::Path;
use std::sync::Arc;
use std::thread::sleep;
use std::time::Duration;

use anyhow::Result;

use super::Shared;
use super::detect::Queues;
use super::record::Take;
use super::status::Problem;
use demitasse_audio::DETECTOR_RATE;
use demitasse_audio::microphone::Microphone;
use demitasse_audio::resample::Resampler;
use demitasse_audio::settings::Source;
use demitasse_audio::wav::Wav;

const POLL: Duration = Duration::from_millis(20);
const RETRY: Duration = Duration::from_millis(500);

pub fn start(shared: &Arc<Shared>, mut queues: Queues) {
    match shared.settings.source.clone() {
        Source::Wav { path, realtime } => spawn(shared, move |shared| {
            let ended = replay(shared, &path, realtime, &mut queues);
            let health = &mut shared.notes.lock().health;
            health.input = ended.err().map(|error| Problem::new(health.has_heard(), &error));
        }),
        Source::Microphone(_) => {
            spawn(shared, move |shared| keep_capturing(shared, 0, Some(queues)));
            for index in (1..shared.settings.recording.devices.len()).filter(|_| shared.recorder.is_some()) {
                spawn(shared, move |shared| keep_capturing(shared, index, None));
            }
        }
    }
}

fn spawn(shared: &Arc<Shared>, work: impl FnOnce(&Shared) + Send + 'static) {
    shared.notes.lock().capturing += 1;
    shared.spawn("audio capture", |shared| {
        work(shared);
        shared.notes.lock().capturing -= 1;
        shared.capture_ended.notify_all();
    });
}

/// A microphone that is missing or fails is tried again for as long as the roast lasts.
fn keep_capturing(shared: &Shared, index: usize, mut queues: Option<Queues>) {
    let mut take = shared.recorder.as_ref().map(|recorder| recorder.take(index));
    let device = shared.settings.recording.devices[index].as_deref();
    loop {
        // It is closed only after a failure has been told, because closing a device that hangs can hang too.
        let mut open = None;
        let ended = Microphone::open(device)
            .and_then(|microphone| capture(shared, open.insert(microphone), take.as_mut(), queues.as_mut()));
        let Err(error) = ended else { break };
        if queues.is_some() {
            let health = &mut shared.notes.lock().health;
            health.input = Some(Problem::new(health.has_heard(), &error));
        }
        take.iter_mut().for_each(|take| take.interrupted(&error));
        drop(open);
        sleep(RETRY);
        if shared.is_stopping() {
            break;
        }
    }
    take.into_iter().for_each(|take| take.finish(shared.progress()));
}

fn capture(
    shared: &Shared,
    microphone: &mut Microphone,
    mut take: Option<&mut Take>,
    mut queues: Option<&mut Queues>,
) -> Result<()> {
    let mut resampler = Resampler::new(microphone.rate, DETECTOR_RATE)?;
    while !shared.is_stopping() {
        let (samples, overflow) = microphone.read()?;
        let now_s = (shared.clock)();
        if let Some(queues) = &mut queues {
            let samples = resampler.push(&samples)?;
            shared.notes.lock().health.hear(&samples, overflow);
            // A roast whose temperature is not known yet is not plausibly at first crack.
            queues.offer(shared, samples, now_s, Some(shared.progress().bean_temp_c.unwrap_or(0.0)));
        }
        if let Some(take) = &mut take {
            take.write(&samples, microphone.rate, overflow, now_s, shared.progress());
        }
    }
    Ok(())
}

/// In real time the file plays from the start of the session, on its clock. Otherwise it is heard at
/// the charge as fast as the detectors can, so the bean temperature has nothing to do with it.
fn replay(shared: &Shared, path: &Path, realtime: bool, queues: &mut Queues) -> Result<()> {
    let mut wav = Wav::open(path)?;
    let mut resampler = Resampler::new(wav.rate, DETECTOR_RATE)?;
    let mut end_s = (shared.clock)();
    let is_due = |end_s| if realtime { (shared.clock)() >= end_s } else { shared.progress().roasting };
    loop {
        let piece = wav.next_piece()?;
        end_s += piece.as_ref().map_or(0.0, |piece| piece.len() as f64 / f64::from(wav.rate));
        while !shared.is_stopping() && !is_due(end_s) {
            sleep(POLL);
        }
        if shared.is_stopping() {
            return Ok(());
        }
        let samples = resampler.push_or_finish(piece.as_deref())?;
        shared.notes.lock().health.hear(&samples, Default::default());
        if realtime {
            queues.offer(shared, samples, end_s, Some(shared.progress().bean_temp_c.unwrap_or(0.0)));
        } else {
            queues.offer(shared, samples, (shared.clock)(), None);
        }
        if piece.is_none() {
            shared.notes.lock().health.replay_ended = true;
            return Ok(());
        }
    }
}
