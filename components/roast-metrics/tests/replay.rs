//! Real logs from the corpus beside the checkout, replayed as a live roast sees them.

use std::fs;
use std::io::Write;

use demitasse_sdk::contract::roasts::Roast;
use roast_metrics::{analyze, watch_charge};

/// The last three minutes up to a sample, with no marks.
fn recent(roast: &Roast, newest: usize) -> Roast {
    let oldest = roast.time_s.partition_point(|&time_s| time_s < roast.time_s[newest] - 180.0);
    let mut recent = Roast { time_s: roast.time_s[oldest..=newest].into(), events: Vec::new(), ..roast.clone() };
    recent.channels.iter_mut().for_each(|channel| channel.values = channel.values[oldest..=newest].into());
    recent
}

#[test]
fn the_first_live_charge_is_the_one_that_hindsight_finds() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../shared/corpus/roast/alog");
    let Ok(logs) = fs::read_dir(folder) else {
        // Written directly, because the test runner hides what a passing test prints.
        return writeln!(std::io::stderr(), "skipped: no {folder}").unwrap();
    };
    for path in logs.map(|entry| entry.unwrap().path()) {
        let mut roast = roast_formats::decode(&fs::read(&path).unwrap()).unwrap();
        let expected_s = analyze(&roast).number("detected", "charge_s").unwrap();
        for channels in ["all", "bean alone"] {
            let live = (0..roast.time_s.len()).find_map(|newest| watch_charge(&recent(&roast, newest)).charge);
            assert!(live.is_some_and(|live| (live.time_s - expected_s).abs() < 0.01), "{path:?}, {channels}");
            roast.channels.truncate(1);
        }
    }
}
