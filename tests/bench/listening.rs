//! The cost of listening for first crack, on generated noise.

use std::process::Command;

use serde_json::Value;

use crate::measure::{median, milliseconds};
use crate::support::stage::samples::write_noise;
use crate::support::{Home, Ran, repository};
use crate::table::{Table, Target};

const SECONDS: u32 = 160;
const RUNS: usize = 5;
/// Windows that do not overlap, so that no frame is shared between two.
const WINDOW_S: u32 = 10;

pub fn run(table: &mut Table, peer_python: Option<&str>) {
    let model = repository().join("fixtures/audio/tiny-model");
    let home = Home::new()
        .with("COFFEE_FIRST_CRACK_LOCAL_MODEL_DIR", model.to_str().unwrap())
        .with("COFFEE_FIRST_CRACK_MIN_POSITIVE_WINDOWS", "999")
        .with("COFFEE_AUDIO_HOP_SECONDS", &WINDOW_S.to_string());
    let listen = |options: &[&str]| home.run(&[&["roast", "listen", "--json"], options].concat()).ok().json();

    write_noise(&home.path().join("48k.wav"), 48_000, SECONDS);
    let percent = median((0..RUNS).map(|_| milliseconds(|| listen(&["48k.wav"])).0 / 10.0 / f64::from(SECONDS)));
    table.row("Model-free detector at 48 kHz, whole process", "% of a core", percent, None, Target::AtMost(1.0));

    let wav = home.path().join("16k.wav");
    write_noise(&wav, 16_000, SECONDS);
    let per_window = |heard: Value| {
        (heard["detector_ms"].as_f64().unwrap() - heard["inference_ms"].as_f64().unwrap())
            / f64::from(SECONDS / WINDOW_S)
    };
    let ours = median((0..RUNS).map(|_| per_window(listen(&["16k.wav", "--model"]))));
    let theirs = peer_python.map(|python| {
        let script = repository().join("tests/bench/peer_log_mel.py");
        Ran::from(Command::new(python).arg(script).arg(&wav)).ok().stdout.trim().parse().unwrap()
    });
    table.row(
        "Log-mel features of a 10 s window, beside RoastPilot's NumPy",
        "ms",
        ours,
        theirs,
        Target::TimesBetter(2.0),
    );
}
