//! The real cpal path, on ALSA devices that read from files.

use std::f32::consts::TAU;
use std::fmt::Write;
use std::fs;

use serde_json::{Value, json};

use super::read_wav;
use crate::support::Home;

/// `default` and `left` hear 440 Hz at half of full scale, `right` at a tenth, and `muted` nothing. Each is
/// stereo floats at 48 kHz. They run far faster than real time, and their sound lasts 4 s.
pub fn home_with_microphones() -> Home {
    let (home, mut config) = (Home::new(), String::new());
    for (name, level) in [("default", 0.5), ("left", 0.5), ("right", 0.1), ("muted", 0.0)] {
        let tone = (0..4 * 48_000).map(|index| level * (TAU * (index % 1200) as f32 * 440.0 / 48_000.0).sin());
        let file = home.path().join(name).with_extension("raw");
        fs::write(&file, Vec::from_iter(tone.flat_map(|sample| [sample.to_le_bytes(); 2].concat()))).unwrap();
        let source = format!("type file; slave.pcm {{ type null }}; file \"/dev/null\"; infile {file:?}; format raw");
        writeln!(config, "pcm.{name} {{ {source}; hint {{ show on; description \"Test Microphone {name}\" }} }}")
            .unwrap();
    }
    let file = home.path().join("alsa.conf");
    fs::write(&file, config).unwrap();
    home.with("ALSA_CONFIG_PATH", file.to_str().unwrap())
}

fn is_near(value: &Value, expected: f64) -> bool {
    (value.as_f64().unwrap() - expected).abs() < 0.01 * expected.abs()
}

#[test]
fn mic_check_measures_the_default_or_the_named_microphone() {
    for (name, level, matched) in
        [("", 0.5, "(default)"), ("right", 0.1, "(right)"), ("microphone RIGHT", 0.1, "(right)")]
    {
        let home = home_with_microphones().with("COFFEE_AUDIO_INPUT_DEVICE", name);
        let ran = home.run(&["mic-check", "--duration-seconds", "1", "--output", "check.json"]).ok();
        let report = ran.json();
        assert!(
            is_near(&report["peak_amplitude"], level) && is_near(&report["rms_mean"], level / 2_f64.sqrt()),
            "{report}"
        );
        assert!(
            report["matched_device"].as_str().unwrap().ends_with(matched) && ran.stderr.contains("PASS"),
            "{ran:?}"
        );
        assert!(report["available_input_devices"].as_array().unwrap().contains(&json!("Test Microphone left (left)")));
        assert_eq!(fs::read_to_string(home.path().join("check.json")).unwrap(), ran.stdout.trim_end());
    }
}

#[test]
fn mic_check_fails_on_silence_and_on_a_missing_microphone() {
    for (name, found, words) in [("muted", true, "too quiet"), ("Yeti", false, "no microphone is called 'Yeti'")] {
        let ran = home_with_microphones().with("COFFEE_AUDIO_INPUT_DEVICE", name).run(&[
            "mic-check",
            "--duration-seconds",
            "0.5",
        ]);
        assert!(!ran.succeeded && ran.stderr.contains(words), "{ran:?}");
        assert_eq!((&ran.json()["passed"], &ran.json()["device_found"]), (&json!(false), &json!(found)));
    }
}

#[test]
fn record_check_records_each_microphone_to_a_file_of_its_own() {
    let home = home_with_microphones().with("COFFEE_RECORDING_DEVICES", "left, right");
    let report = home.run(&["record-check", "--seconds", "1", "--output-dir", "out"]).ok().json();
    let sidecar: Value = serde_json::from_slice(&fs::read(home.path().join("out/record-check.json")).unwrap()).unwrap();
    for (index, level) in [0.5, 0.1].into_iter().enumerate() {
        assert!(is_near(&report["streams"][index]["peak_dbfs"], 20.0 * f64::from(level).log10()), "{report}");
        let samples =
            read_wav(&home.path().join("out").join(sidecar["streams"][index]["wav_filename"].as_str().unwrap()));
        assert_eq!((samples.len(), &sidecar["streams"][index]["frame_count"]), (16_000, &json!(16_000)));
        let expected = |at: usize| level * (TAU * 440.0 * at as f32 / 16_000.0).sin();
        assert!((200..15_800).all(|at| (samples[at] - expected(at)).abs() < 0.1 * level));
    }
}

#[test]
fn record_check_says_which_microphone_is_at_fault() {
    let home = home_with_microphones().with("COFFEE_RECORDING_DEVICES", "left,muted,Yeti");
    let ran = home.run(&["record-check", "--seconds", "0.5", "--output-dir", "out"]);
    let verdict = |index: usize| {
        (ran.json()["streams"][index]["has_signal"] == true, ran.json()["streams"][index]["error"].is_string())
    };
    assert!(!ran.succeeded);
    assert_eq!([0, 1, 2].map(verdict), [(true, false), (false, false), (false, true)]);
}
