use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use serde::Serialize;
use serde_json::json;

use super::terminal;
use demitasse_audio::level::{Level, dbfs};
use demitasse_audio::recording::{self, Stream, Track};
use demitasse_audio::settings::{ListeningSettings, Source};
use demitasse_audio::trial::{Input, parse_seconds};
use demitasse_settings::Settings;
use demitasse_settings::roastpilot::RoastConfig;

const SIGNAL_FLOOR_DBFS: f64 = -50.0;
const SIDECAR: &str = "record-check.json";

/// Record a few seconds from every recording microphone at once, and check each for a signal
#[derive(clap::Args)]
#[command(after_help = "Example:\n  demitasse record-check --seconds 3 --output-dir recordings")]
pub struct Args {
    /// How long to record
    #[arg(long, default_value_t = 5.0, value_parser = parse_seconds)]
    seconds: f64,
    /// Where to keep the files [default: a new temporary folder]
    #[arg(long, value_name = "DIR")]
    output_dir: Option<PathBuf>,
}

#[derive(Serialize)]
struct Checked {
    #[serde(flatten)]
    stream: Stream,
    peak_dbfs: f64,
    rms_dbfs: f64,
    has_signal: bool,
}

pub fn run(settings: &Settings, args: Args) -> Result<ExitCode> {
    let folder = match &args.output_dir {
        Some(folder) => std::path::absolute(folder)?,
        None => tempfile::Builder::new().prefix("record-check-").tempdir()?.keep(),
    };
    let outcome = check_all(settings, &folder, args.seconds);
    let error = outcome.as_ref().err().map(|error| format!("{error:#}"));
    let checked = outcome.unwrap_or_default();
    let passed = error.is_none() && checked.iter().all(|it| it.has_signal && it.stream.error.is_none());

    for Checked { stream, peak_dbfs, rms_dbfs, has_signal } in &checked {
        let verdict = if *has_signal { "signal" } else { "too quiet. Make some noise, or turn the gain up" };
        let verdict = stream.error.as_deref().unwrap_or(verdict);
        let line = format!("{}: peak {peak_dbfs:.1} dBFS, mean {rms_dbfs:.1} dBFS: {verdict}", stream.device);
        eprintln!("{}", terminal::printable(&line));
    }
    let detail = error.clone().unwrap_or_else(|| format!("the files are in {}", folder.display()));
    eprintln!("{}: {}", if passed { "PASS" } else { "FAIL" }, terminal::printable(&detail));
    terminal::print_json(&json!({
        "output_dir": folder.to_string_lossy(),
        "sidecar_filename": SIDECAR,
        "record_seconds": args.seconds,
        "signal_floor_dbfs": SIGNAL_FLOOR_DBFS,
        "streams": checked,
        "error": error,
        "passed": passed,
    }))?;
    Ok(terminal::exit_code(passed))
}

fn check_all(settings: &Settings, folder: &Path, seconds: f64) -> Result<Vec<Checked>> {
    let recording = ListeningSettings::read(&RoastConfig::load(settings)?)?.recording;
    let checked: Vec<_> = std::thread::scope(|scope| {
        let start = |(device, number): (&Option<String>, u32)| {
            let name =
                format!("record-check.mic{number}-{}.wav", recording::slug(device.as_deref().unwrap_or("default")));
            let (stream, source) =
                (Stream::new(device.as_deref(), name, recording.rate), Source::Microphone(device.clone()));
            scope.spawn(move || check(settings, &source, folder, stream, seconds))
        };
        let threads: Vec<_> = recording.devices.iter().zip(1..).map(start).collect();
        threads
            .into_iter()
            .map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    });
    let streams: Vec<_> = checked.iter().map(|it| it.stream.clone()).collect();
    recording::write_sidecar(&folder.join(SIDECAR), "record-check", 0.0, json!({}), &streams)?;
    Ok(checked)
}

fn check(settings: &Settings, source: &Source, folder: &Path, mut stream: Stream, seconds: f64) -> Checked {
    let mut level = Level::default();
    let recorded = Input::open(settings, source).and_then(|input| {
        let mut track = Track::create(folder, &stream)?;
        input.hear(seconds, |piece, rate| {
            level.add(piece);
            track.write(piece, rate).map(|frames| stream.set_length(frames))
        })?;
        track.finish().map(|frames| stream.set_length(frames))
    });
    stream.error = recorded.err().map(|error| format!("{error:#}"));
    let peak_dbfs = dbfs(level.peak);
    Checked { stream, peak_dbfs, rms_dbfs: dbfs(level.rms()), has_signal: peak_dbfs >= SIGNAL_FLOOR_DBFS }
}
