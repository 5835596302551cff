use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use serde::Serialize;

use super::{output, terminal};
use demitasse_audio::level::{Level, dbfs};
use demitasse_audio::microphone;
use demitasse_audio::settings::{ListeningSettings, Source};
use demitasse_audio::trial::{Input, parse_seconds};
use demitasse_settings::Settings;
use demitasse_settings::roastpilot::RoastConfig;
use demitasse_store::files;

/// Check that the configured microphone hears something, and list the inputs
#[derive(clap::Args)]
#[command(after_help = "Example:\n  demitasse mic-check --duration-seconds 3")]
pub struct Args {
    /// How long to listen
    #[arg(long, default_value_t = 5.0, value_parser = parse_seconds)]
    duration_seconds: f64,
    /// The level, from 0 to 1, that the loudest tenth of a second must pass
    #[arg(long, default_value_t = 0.01)]
    rms_floor: f64,
    /// Also write the JSON report to this file
    #[arg(long, value_name = "PATH")]
    output: Option<PathBuf>,
    /// Replace that file even if it is not an earlier report
    #[arg(long, requires = "output")]
    force: bool,
}

/// In RoastPilot's keys.
#[derive(Default, Serialize)]
struct Report {
    source: &'static str,
    configured_device: Option<String>,
    matched_device: Option<String>,
    available_input_devices: Vec<String>,
    device_found: bool,
    chunks_read: usize,
    rms_max: f64,
    rms_mean: f64,
    peak_amplitude: f64,
    audio_detected: bool,
    device_warning: Option<&'static str>,
    error: Option<String>,
    passed: bool,
}

pub fn run(settings: &Settings, args: Args) -> Result<ExitCode> {
    ensure!((0.0..=1.0).contains(&args.rms_floor), "--rms-floor must be between 0 and 1");
    args.output.iter().try_for_each(|file| output::check(file, "\"available_input_devices\":", args.force))?;
    let mut report = Report { source: "microphone", ..Report::default() };
    report.error = measure(settings, args.duration_seconds, &mut report).err().map(|error| format!("{error:#}"));
    report.audio_detected = report.rms_max > args.rms_floor;
    report.passed = report.audio_detected && report.error.is_none();
    report.device_warning = (report.peak_amplitude >= 0.999).then_some("The input is clipping. Turn its gain down.");

    let levels = format!("loudest {:.1} dBFS, peak {:.1} dBFS", dbfs(report.rms_max), dbfs(report.peak_amplitude));
    let verdict = match &report.error {
        Some(error) => format!("FAIL: {error}"),
        None if report.passed => format!("PASS: {levels}"),
        None => format!("FAIL: too quiet ({levels}). Make some noise, turn the gain up or set audio.input_device"),
    };
    eprintln!("{}", terminal::printable(&verdict));
    terminal::print_json(&report)?;
    if let Some(file) = &args.output {
        files::replace(file, &serde_json::to_vec_pretty(&report)?)?;
    }
    Ok(terminal::exit_code(report.passed))
}

fn measure(settings: &Settings, seconds: f64, report: &mut Report) -> Result<()> {
    let source = ListeningSettings::read(&RoastConfig::load(settings)?)?.source;
    match &source {
        Source::Wav { .. } => report.source = "wav",
        Source::Microphone(name) => {
            (report.configured_device, report.available_input_devices) = (name.clone(), microphone::names());
        }
    }
    let input = Input::open(settings, &source)?;
    report.device_found = true;
    if let Input::Microphone(microphone) = &input {
        report.matched_device = Some(microphone.name.clone());
    }
    input.hear(seconds, |piece, rate| {
        for chunk in piece.chunks(rate as usize / 10) {
            let mut level = Level::default();
            level.add(chunk);
            report.chunks_read += 1;
            report.rms_max = report.rms_max.max(level.rms());
            report.rms_mean += (level.rms() - report.rms_mean) / report.chunks_read as f64;
            report.peak_amplitude = report.peak_amplitude.max(level.peak);
        }
        Ok(())
    })
}
