use demitasse_sdk::Named;
use shot_formats::decode;

use crate::slog_file::{slog, version_5};
use crate::{assert_channels, refusal};

fn patched(at: usize, bytes: &[u8]) -> Vec<u8> {
    let mut file = version_5();
    file[at..at + bytes.len()].copy_from_slice(bytes);
    file
}

#[test]
fn every_layout_gives_the_same_readings() {
    let layouts = [
        (1, 24, 0x0FFF, 0.75),
        (4, 24, 0x0FFF, 0.75),
        (5, 26, 0x1FFF, 0.75),
        (6, 26, 0x1FFF, 0.75),
        (6, 28, 0x1FFF, 0.78),
        (7, 30, 0x3FFF, 0.78),
        (8, 30, 0x3FFF, 0.78),
        (8, 32, 0x10_3FFF, 0.78),
        (9, 32, 0x7FFF, 0.78),
    ];
    for (version, size, mask, last_time_s) in layouts {
        let shot = decode(&slog(version, size, mask, [0x104; 4])).unwrap();
        assert_eq!(shot.time_s[3], last_time_s, "version {version}, {size} bytes");
        assert_channels(
            &shot,
            &[
                ("target_temperature_c", 93.0),
                ("temperature_c", 92.5),
                ("target_pressure_bar", 9.0),
                ("pressure_bar", 8.8),
                ("pump_flow_ml_s", 2.15),
                ("target_flow_ml_s", 2.5),
                ("puck_flow_ml_s", 1.98),
                ("scale_flow_g_s", -1.5),
                ("weight_g", 36.1),
                ("estimated_weight_g", 40.2),
            ],
        );
        assert_eq!(shot.channel("water_pumped_ml").map(|water| water[0]), (version >= 7).then_some(61.2));
        assert_eq!(shot.details.number("final_weight_g"), Some(36.3));
        assert_eq!(shot.details.number("duration_s"), Some(1.1));
        assert_eq!(shot.details.text("profile_name"), Some("Café"));
        assert_eq!(shot.details.flag("incomplete"), Some(false));
    }
}

#[test]
fn a_field_missing_from_the_mask_shifts_the_rest() {
    let shot = decode(&slog(5, 24, 0x1FFB, [0x04; 4])).unwrap();
    assert_eq!(shot.channel("temperature_c"), None);
    assert_channels(&shot, &[("pressure_bar", 8.8), ("weight_g", 36.1)]);
}

#[test]
fn phases_carry_their_own_exit_reasons() {
    let shot = decode(&version_5()).unwrap();
    let phases: Vec<_> =
        shot.phases.iter().map(|phase| (&*phase.name, phase.first_sample, phase.details.text("ended_by"))).collect();
    assert_eq!(phases, [("Fill", 0, Some("pressure")), ("Brew", 2, Some("manual"))]);
    assert_eq!(shot.details.number("pump_off_s"), Some(0.75));
    assert_eq!(shot.details.flag("weight_stop_armed"), Some(true));

    let after_a_skipped_phase = decode(&patched(141, &[2])).unwrap();
    assert_eq!(after_a_skipped_phase.phases[0].details.text("ended_by"), None);
}

#[test]
fn estimates_do_not_pass_as_weights() {
    let no_scale = decode(&slog(8, 30, 0x3FFF, [0x08; 4])).unwrap();
    assert_eq!((no_scale.channel("weight_g"), no_scale.channel("scale_flow_g_s")), (None, None));
    assert_eq!(no_scale.details.number("final_weight_g"), None);

    let brief_scale = decode(&slog(8, 30, 0x3FFF, [0, 0x100, 0, 0])).unwrap();
    assert_eq!(brief_scale.channel("weight_g").unwrap(), [0.0, 36.1, 36.1, 36.1]);
    assert_eq!(brief_scale.channel("scale_flow_g_s").unwrap(), [0.0, -1.5, 0.0, 0.0]);
    assert_eq!(brief_scale.details.number("final_weight_g"), None);
    assert_eq!(brief_scale.details.number("scale_lost_s"), Some(0.52));
}

#[test]
fn a_board_without_a_pressure_sensor_has_no_pressure_or_flow() {
    let mut file = version_5();
    for sample in file[512..].chunks_mut(26) {
        sample[8..16].fill(0);
    }
    let shot = decode(&file).unwrap();
    for name in ["pressure_bar", "pump_flow_ml_s", "puck_flow_ml_s"] {
        assert_eq!(shot.channel(name), None);
    }
}

#[test]
fn an_unset_clock_gives_no_time() {
    assert_eq!(decode(&version_5()).unwrap().details.number("started_at_unix_s"), Some(1_780_000_000.0));
    let details = decode(&patched(24, &6537_u32.to_le_bytes())).unwrap().details;
    assert_eq!((details.number("started_at_unix_s"), details.number("raw_start_s")), (None, Some(6537.0)));
}

#[test]
fn a_file_that_is_not_whole_gives_what_it_has_and_says_so() {
    let cases = [
        (version_5()[..512 + 2 * 26 + 9].to_vec(), 2, "2 of 4 samples"),
        (patched(16, &[0; 8]), 4, "never closed"),
        ([version_5(), vec![1; 5]].concat(), 4, "5 bytes after"),
        (patched(512 + 3 * 26, &[0, 0]), 3, "clock breaks"),
    ];
    for (file, samples, warning) in cases {
        let shot = decode(&file).unwrap();
        assert_eq!((shot.time_s.len(), shot.details.flag("incomplete")), (samples, Some(true)));
        assert!(shot.warnings[0].contains(warning), "{:?}", shot.warnings);
    }
}

#[test]
fn each_unreadable_file_gets_its_own_error() {
    let cases: [(&[u8], &str, &str); 14] = [
        (b"", "InProgress", "empty"),
        (&patched(16, &[0; 8])[..512], "InProgress", "still writing"),
        (&version_5()[..512], "NoSamples", "no samples"),
        (&version_5()[..300], "Malformed", "inside its header"),
        (b"\n<!DOCTYPE html><html>", "WebPage", "web page"),
        (b"\x1F\x8B\x08\0", "WebPage", "gzip"),
        (&patched(4, &[7]), "UnsupportedLayout", "26 bytes a sample"),
        (&patched(4, &[42]), "UnsupportedLayout", "version 42"),
        (&patched(6, &[16, 0]), "UnsupportedLayout", "header of 16 bytes"),
        (&patched(512 + 8, &25_500_u16.to_le_bytes()), "Malformed", "2550"),
        (b"SIDX\x01\0", "Unrecognised", "index"),
        (br#"{"index": {}, "entries": []}"#, "Unrecognised", "index"),
        (br#"{"samples": [{"t": 0"#, "Malformed", "cut off"),
        (&vec![b' '; (16 << 20) + 1], "Malformed", "16 MiB"),
    ];
    for (file, kind, cause) in cases {
        let error = refusal(file);
        assert!(error.contains(kind) && error.contains(cause), "{error}");
    }
}
