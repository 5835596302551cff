//! The real cpal path, on ALSA devices that read from files.

use std::f32::consts::TAU;
use std::fmt::Write;
use std::fs;

use serde_json::{Value, json};

use super::read_wav;
use super::roasts::{start, state_when};
use crate::support::{Home, eventually};

/// `default` and `left` hear 440 Hz at half of full scale, `right` at a tenth, and `muted` nothing. Each is
/// stereo floats at 48 kHz. They run faster than real time, and their sound lasts 4 s.
fn home_with_microphones() -> Home {
    let (home, mut config) = (Home::new(), String::new());
    for (name, level) in [("default", 0.5), ("left", 0.5), ("right", 0.1), ("muted", 0.0)] {
        let tone = (0..4 * 48_000).map(|index| level * (TAU * (index % 1200) as f32 * 440.0 / 48_000.0).sin());
        let file = home.path().join(name).with_extension("raw");
        fs::write(&file, Vec::from_iter(tone.flat_map(|sample| [sample.to_le_bytes(); 2].concat()))).unwrap();
        let sent = file.with_extension("sent");
        let source = format!("type file; slave.pcm {{ type null }}; file {sent:?}; infile {file:?}; format raw");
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

fn listening(device: &str) -> Home {
    home_with_microphones()
        .with("COFFEE_FIRST_CRACK_MODE", "audio")
        .with("COFFEE_FIRST_CRACK_DETECTOR", "acoustic")
        .with("COFFEE_AUDIO_INPUT_DEVICE", device)
}

fn recording(devices: &str) -> Home {
    listening("left")
        .with("COFFEE_RECORDING_ENABLED", "true")
        .with("COFFEE_RECORDING_AUTOCAPTURE", "true")
        .with("COFFEE_RECORDING_DEVICES", devices)
}

#[test]
fn nothing_is_recorded_without_both_switches() {
    let home = listening("left").with("COFFEE_RECORDING_ENABLED", "true");
    state_when(&mut start(&home, json!({})), "it hears", |state| {
        state["first_crack_status"]["mic_peak_dbfs"].is_number()
    });
    assert!(!home.path().join("logs/captures").exists());
}

#[test]
fn a_stalled_disk_overflows_the_microphone_and_the_listening_goes_on() {
    let home = recording("left");
    let (plugged_in, unplugged) = (home.path().join("left.raw"), home.path().join("unplugged"));
    fs::rename(&plugged_in, &unplugged).unwrap();
    let mut client = start(&home, json!({}));
    let state = state_when(&mut client, "it is missed", |state| state["first_crack_status"]["status"] == "unavailable");

    // Opening a pipe waits for a reader, so the capture stalls while the device sends more than the queue holds.
    let id = state["session_id"].as_str().unwrap();
    let pipe = home.path().join(format!("logs/captures/{id}/mic1-{id}-roast0.wav"));
    fs::create_dir_all(pipe.parent().unwrap()).unwrap();
    nix::unistd::mkfifo(&pipe, nix::sys::stat::Mode::S_IRWXU).unwrap();
    fs::rename(&unplugged, &plugged_in).unwrap();
    let sent_s = || fs::metadata(home.path().join("left.sent")).map_or(0, |sent| sent.len() / (8 * 48_000));
    eventually("13 s have been sent", || (sent_s() >= 13).then_some(()));
    let _reader = fs::File::open(&pipe).unwrap();

    let has_overflowed = |state: &Value| state["first_crack_status"]["total_overflow_count"].as_u64() > Some(0);
    let status = state_when(&mut client, "the overflow is counted", has_overflowed)["first_crack_status"].take();
    assert!(status["status"] == "pending" && status["audio_running"] == true, "{status}");
    assert!(status["estimated_lost_audio_ms_last_minute"].as_f64() > Some(1000.0), "{status}");
    assert!(status["recording_error"].as_str().unwrap().contains("cannot record"));
}

#[test]
fn a_missing_or_muted_microphone_shows_in_the_status() {
    for (device, status, fix) in [("Yeti", "unavailable", "mic-check"), ("muted", "faulted", "Unmute")] {
        let home = listening(device);
        let state =
            state_when(&mut start(&home, json!({})), status, |state| state["first_crack_status"]["status"] == status);
        assert!(
            state["active"] == true && state["first_crack_status"]["reason"].as_str().unwrap().contains(fix),
            "{state}"
        );
    }
}

#[test]
fn a_microphone_that_hangs_after_working_is_faulted_and_comes_back() {
    let home = listening("left");
    // The device copies its sound to this command, and so stalls whenever that does.
    let tap =
        "|while test -e alsa.conf; do test -e hung || test $(head -c 65536 | wc -c) != 0 || break; sleep 0.1; done";
    let (config, hung) = (home.path().join("alsa.conf"), home.path().join("hung"));
    let sent = home.path().join("left.sent");
    fs::write(&config, fs::read_to_string(&config).unwrap().replace(sent.to_str().unwrap(), tap)).unwrap();
    let mut client = start(&home, json!({}));
    let is_heard = |state: &Value| state["first_crack_status"]["mic_peak_dbfs"].is_number();
    state_when(&mut client, "it hears", is_heard);
    client.call("set_heat", json!({"heat_level_percent": 10}));

    fs::write(&hung, "").unwrap();
    let state = state_when(&mut client, "it is told", |state| state["alerts"].to_string().contains("sends nothing"));
    assert!(state["first_crack_status"]["status"] == "faulted" && state["heat_level_percent"] == 10, "{state}");
    fs::remove_file(hung).unwrap();
    state_when(&mut client, "it hears again", is_heard);
}

#[test]
fn a_killed_server_leaves_playable_recordings_and_their_sidecars() {
    let home = recording("left,right");
    let mut client = home.serve();
    client.call("set_recording_metadata", json!({"origin": "../Costa Rica", "roast_num": 7}));
    let session = client.call("start_roast_session", json!({}));
    let folder = home.path().join("logs/captures").join(session["session"]["session_id"].as_str().unwrap());
    let files = ["mic1-costa-rica-roast7.wav", "mic2-costa-rica-roast7.wav"].map(|name| folder.join(name));
    let json = |name: &str| serde_json::from_slice::<Value>(&fs::read(folder.join(name)).ok()?).ok();
    client.call("mark_beans_added", json!({}));
    eventually("the charge is in the sidecar", || json("roast.recording.json")?["milestones"]["beans_added"].as_f64());
    let is_long = |file| hound::WavReader::open(file).is_ok_and(|wav| wav.len() >= 16_000);
    eventually("both have a second", || files.iter().all(is_long).then_some(()));
    drop(client);

    for (file, level) in files.iter().zip([0.5, 0.1]) {
        let peak = read_wav(file)[1000..16_000].iter().fold(0.0_f32, |peak, sample| peak.max(*sample));
        assert!((peak - level).abs() < 0.01, "{peak}");
    }
    assert_eq!(json("costa-rica-roast7-session.json").unwrap()["mics"][1]["file"], "mic2-costa-rica-roast7.wav");
}

#[test]
fn finalising_a_cold_session_accounts_for_its_recording() {
    for (devices, status, outcome) in [("left", "clean", "finalised"), ("left,Yeti", "completed_not_clean", "failed")] {
        let home = recording(devices);
        let mut client = start(&home, json!({"purpose": "cold_characterisation"}));
        let state =
            state_when(&mut client, "it hears", |state| state["first_crack_status"]["mic_peak_dbfs"].is_number());
        let done = client.call("finalise_cold_characterisation_session", json!({"session_id": state["session_id"]}));
        assert_eq!((&done["status"], &done["recording"]["outcome"]), (&json!(status), &json!(outcome)), "{done}");
        let path = |index: usize| std::path::Path::new(done["recording"]["artifacts"][index]["path"].as_str().unwrap());
        let sidecar: Value = serde_json::from_slice(&fs::read(path(1)).unwrap()).unwrap();
        assert_eq!(sidecar["streams"][0]["frame_count"], read_wav(path(0)).len());
    }
}
