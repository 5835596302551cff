//! WAV files as programs really write them.

use std::fs;

use super::scene::cracking;
use super::{RATE, first_crack, listen, upsampled};
use crate::support::{Home, Ran};

const PCM: u16 = 1;
const FLOAT: u16 = 3;
const EXTENSIBLE: u16 = 0xFFFE;

fn chunk(name: &[u8; 4], body: &[u8]) -> Vec<u8> {
    [name, &(body.len() as u32).to_le_bytes(), body, &vec![0; body.len() % 2]].concat()
}

fn format(tag: u16, channels: u16, rate: u32, width: u16) -> Vec<u8> {
    let bytes_a_second = rate * u32::from(channels * width);
    let rates = [rate.to_le_bytes(), bytes_a_second.to_le_bytes()].concat();
    [
        [tag, channels].map(u16::to_le_bytes).concat(),
        rates,
        [channels * width, 8 * width].map(u16::to_le_bytes).concat(),
    ]
    .concat()
}

fn riff(chunks: &[Vec<u8>]) -> Vec<u8> {
    chunk(b"RIFF", &[b"WAVE".to_vec(), chunks.concat()].concat())
}

/// The sound is in the last channel alone.
fn encoded(samples: &[f32], tag: u16, channels: u16, width: u16) -> Vec<u8> {
    let bytes = |sample: f32| match (tag, width) {
        (PCM, 1) => vec![(sample * 128.0 + 128.5) as u8],
        (PCM, _) => ((f64::from(sample) * 2_f64.powi(31)) as i32).to_le_bytes()[4 - usize::from(width)..].to_vec(),
        (_, 4) => sample.to_le_bytes().to_vec(),
        _ => f64::from(sample).to_le_bytes().to_vec(),
    };
    let others = bytes(0.0).repeat(usize::from(channels) - 1);
    samples.iter().flat_map(|sample| [others.clone(), bytes(*sample)].concat()).collect()
}

fn listen_to(bytes: &[u8]) -> Ran {
    let home = Home::new();
    fs::write(home.path().join("in.wav"), bytes).unwrap();
    home.run(&["roast", "listen", "in.wav", "--json"])
}

/// The third pop is at 17.1 s, and takes 0.3 s to judge.
#[track_caller]
fn assert_hears_it(what: &str, bytes: &[u8]) {
    let report = listen_to(bytes).ok().json();
    let is_right =
        |(onset_s, confirmed_s): (f64, f64)| (onset_s - 12.0).abs() < 0.01 && (confirmed_s - 17.4).abs() < 0.01;
    assert!(first_crack(&report).is_some_and(is_right), "{what}: {report}");
}

#[test]
fn every_usual_format_rate_and_channel_count_gives_the_same_times() {
    let samples = &cracking()[..18 * RATE as usize];
    let formats = [
        (PCM, 1, 1, RATE),
        (PCM, 2, 2, 44_100),
        (PCM, 3, 1, 32_000),
        (PCM, 4, 2, RATE),
        (FLOAT, 4, 6, RATE),
        (FLOAT, 8, 1, RATE),
    ];
    for (tag, width, channels, rate) in formats {
        let data = chunk(b"data", &encoded(&upsampled(samples, rate), tag, channels, width));
        let plain = format(tag, channels, rate, width);
        let extension =
            [22, 8 * width, 0, 0, tag, 0, 0, 0x10, 0x80, 0xAA00, 0x3800, 0x719B].map(u16::to_le_bytes).concat();
        for header in [plain, [format(EXTENSIBLE, channels, rate, width), extension].concat()] {
            assert_hears_it(&format!("{header:?}"), &riff(&[chunk(b"fmt ", &header), data.clone()]));
        }
    }
}

#[test]
fn tags_unknown_lengths_a_cut_end_and_damaged_floats_change_nothing() {
    let mut samples = cracking();
    (samples[1000], samples[2000], samples[3000]) = (f32::NAN, f32::INFINITY, f32::MAX);
    let (header, data) = (chunk(b"fmt ", &format(FLOAT, 1, RATE, 4)), encoded(&samples, FLOAT, 1, 4));
    let tagged = riff(&[chunk(b"JUNK", &[0; 28]), header.clone(), chunk(b"LIST", b"INFOodd"), chunk(b"data", &data)]);
    assert_hears_it("tagged", &tagged);
    assert_hears_it("cut", &tagged[..tagged.len() - 1001]);
    for length in [0, u32::MAX] {
        assert_hears_it(
            "streamed",
            &riff(&[header.clone(), b"data".into(), length.to_le_bytes().into(), data.clone()]),
        );
    }
}

#[test]
fn what_cannot_be_read_is_refused_with_the_cause() {
    let with = |header: Vec<u8>, data: &[u8]| riff(&[chunk(b"fmt ", &header), chunk(b"data", data)]);
    let refusals = [
        (Vec::new(), "not a WAV file"),
        (b"ID3\x04 an MP3 under another name".to_vec(), "not a WAV file"),
        (riff(&[chunk(b"fmt ", &format(PCM, 1, RATE, 2))]), "cut short"),
        (riff(&[chunk(b"data", &[0; 64])]), "how the audio is stored"),
        (with(format(0x11, 1, RATE, 2), &[0; 64]), "compressed"),
        (with(format(PCM, 0, RATE, 2), &[0; 64]), "0 channels"),
        (with(format(PCM, 1, 1, 2), &[0; 64]), "its rate is 1 Hz"),
        (with(format(PCM, 1, RATE, 2), &[]), "holds no audio"),
    ];
    for (bytes, cause) in refusals {
        let ran = listen_to(&bytes);
        assert!(
            !ran.succeeded && ran.stdout.is_empty() && ran.stderr.contains("in.wav") && ran.stderr.contains(cause),
            "{ran:?}"
        );
    }
}

#[test]
fn a_file_over_six_hours_is_refused_unread() {
    let home = Home::new();
    let path = home.path().join("day.wav");
    fs::write(&path, riff(&[chunk(b"fmt ", &format(PCM, 1, 8000, 1)), chunk(b"data", &[])])).unwrap();
    fs::File::options().write(true).open(&path).unwrap().set_len(7 * 3600 * 8000).unwrap();
    assert!(home.run(&["roast", "listen", "day.wav"]).stderr.contains("limit of 6 hours"));
}

#[test]
fn a_header_over_16_mib_is_refused() {
    let home = Home::new();
    fs::write(home.path().join("tags.wav"), riff(&[chunk(b"JUNK", &vec![0; 17 << 20])])).unwrap();
    assert!(home.run(&["roast", "listen", "tags.wav"]).stderr.contains("limit of 16 MiB"));
}

#[test]
fn no_first_crack_is_a_result_and_says_why_it_may_be_wrong() {
    let home = Home::new();
    let report = listen(&home, &[0.0; 16_000], 8000);
    assert!(report["first_crack_s"].is_null() && report["confirmed_s"].is_null() && report["heard_s"] == 2.0);
    let text = home.run(&["roast", "listen", "sound.wav"]).ok().stdout;
    assert!(text.starts_with("No first crack in 0:02.0 of audio.\nThe file is silent.\nBelow 16 kHz"), "{text}");
    listen(&home, &cracking(), RATE);
    assert_eq!(home.run(&["roast", "listen", "sound.wav"]).stdout, "First crack at 0:12.0, confirmed at 0:17.4.\n");
}

#[test]
fn a_recordings_sidecar_tells_of_its_gaps_unless_a_newer_demitasse_wrote_it() {
    let home = Home::new();
    super::write_wav(&home.path().join("mic1.wav"), &[0.1; 16_000], RATE);
    let listen = |version: u32| {
        let streams = [serde_json::json!({"wav_filename": "mic1.wav", "lost_audio_ms": 2500})];
        let sidecar = serde_json::json!({"schema_version": version, "streams": streams});
        fs::write(home.path().join("roast.recording.json"), sidecar.to_string()).unwrap();
        home.run(&["roast", "listen", "mic1.wav"])
    };
    assert!(listen(2).ok().stdout.contains("lost 2.5 s of audio"));
    assert!(listen(3).stderr.contains("a newer Demitasse wrote"));
}
