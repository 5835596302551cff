use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::json;

use crate::cli::terminal;
use crate::listener::detector::{Detector, Finding, seconds};
use demitasse_audio::inference::Inference;
use demitasse_audio::resample::Resampler;
use demitasse_audio::settings::{Detection, Method};
use demitasse_audio::wav::Wav;
use demitasse_audio::{DETECTOR_RATE, recording, rounded};
use demitasse_sandbox::Sandbox;
use demitasse_settings::Settings;
use demitasse_settings::roastpilot::RoastConfig;

/// Find first crack in a recording
#[derive(clap::Args)]
#[command(after_help = "Example:\n  demitasse roast listen roast.wav")]
pub struct Args {
    /// PCM or float, 8 to 384 kHz, up to 64 channels and 6 hours
    wav: PathBuf,
    /// Use the configured ONNX model, fetching it if need be, in place of the acoustic detector
    #[arg(long)]
    model: bool,
    /// Print a JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Default)]
struct Hearing {
    first_crack: Option<Finding>,
    windows: Vec<Finding>,
    samples: u64,
    any_sound: bool,
    in_detector: Duration,
}

pub fn run(settings: &Settings, sandbox: &Sandbox, inference: &Inference, args: Args) -> Result<ExitCode> {
    let mut wav = Wav::open(&args.wav)?;
    let gaps = recording::lost_audio_s(&args.wav)?.map(|lost_s| {
        format!("The recording lost {lost_s:.1} s of audio, so a time in it may be up to that much early.")
    });
    let config = RoastConfig::load(settings)?;
    let detection = Detection::read(&config)?;
    let method = if args.model { Method::Model } else { Method::Acoustic };
    let hearing = hear(&mut wav, &mut Detector::start(&sandbox.call("roast listen"), inference, method, &detection)?)?;
    ensure!(hearing.samples > 0, "{} holds no audio. Record or export it again", args.wav.display());

    let doubts = [
        (!hearing.any_sound, "The file is silent."),
        (wav.rate < DETECTOR_RATE, "Below 16 kHz much of a crack's sound is missing, so first crack may be missed."),
        (
            args.model && hearing.windows.is_empty(),
            "The file is shorter than audio.window_seconds: nothing was scored.",
        ),
    ];
    let doubts = doubts.into_iter().filter_map(|(holds, doubt)| holds.then_some(doubt));
    let warnings: Vec<_> = doubts.chain(gaps.as_deref()).chain(config.warnings.iter().map(String::as_str)).collect();
    let (crack, heard_s) = (hearing.first_crack.as_ref(), rounded(seconds(hearing.samples)));
    if args.json {
        let window = |it: &Finding| json!({"start_s": it.onset_s, "end_s": it.known_s, "confidence": it.payload.get("confidence")});
        let milliseconds = |time: Duration| rounded(time.as_secs_f64() * 1000.0);
        terminal::print_json(&json!({
            "first_crack_s": crack.map(|crack| crack.onset_s),
            "confirmed_s": crack.map(|crack| crack.known_s),
            "detector": method,
            "evidence": crack.map(|crack| &crack.payload),
            "heard_s": heard_s,
            "sample_rate": wav.rate,
            "channels": wav.channels,
            "windows": hearing.windows.iter().map(window).collect::<Vec<_>>(),
            "detector_ms": milliseconds(hearing.in_detector),
            "inference_ms": milliseconds(inference.timing().total),
            "warnings": warnings,
        }))?;
    } else {
        let verdict = match crack {
            Some(crack) => format!("First crack at {}, confirmed at {}.", clock(crack.onset_s), clock(crack.known_s)),
            None => format!("No first crack in {} of audio.", clock(heard_s)),
        };
        terminal::print(&format!("{verdict}\n{}", warnings.join("\n")))?;
    }
    Ok(ExitCode::SUCCESS)
}

/// Up to first crack or the end of the file.
fn hear(wav: &mut Wav, detector: &mut Detector) -> Result<Hearing> {
    let (mut resampler, mut hearing) = (Resampler::new(wav.rate, DETECTOR_RATE)?, Hearing::default());
    loop {
        let piece = wav.next_piece()?;
        let samples = resampler.push_or_finish(piece.as_deref())?;
        hearing.any_sound = hearing.any_sound || samples.iter().any(|sample| *sample != 0.0);
        let (first_sample, began) = (hearing.samples, Instant::now());
        hearing.samples += samples.len() as u64;
        let findings = detector.hear(first_sample, samples, None)?;
        hearing.in_detector += began.elapsed();
        for finding in findings {
            if finding.is_first_crack {
                return Ok(Hearing { first_crack: Some(finding), ..hearing });
            }
            hearing.windows.push(finding);
        }
        if piece.is_none() {
            return Ok(hearing);
        }
    }
}

fn clock(seconds: f64) -> String {
    let tenths = (seconds * 10.0).round() as u64;
    format!("{}:{:02}.{}", tenths / 600, tenths / 10 % 60, tenths % 10)
}
