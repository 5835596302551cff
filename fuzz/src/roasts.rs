//! A roast keeps the contract's promises, can be analysed, and survives being written and read again.

use demitasse_sdk::Named;
use demitasse_sdk::contract::roasts::LogFormat::{self, Alog, ArtisanCsv, ArtisanJson, Csv, Jsonl, Summary};
use demitasse_sdk::contract::roasts::Roast;
use demitasse_sdk::roasts::BEAN;

use crate::{check_analysis, check_channels, check_figures};

const FORMATS: [LogFormat; 6] = [Jsonl, Csv, Summary, Alog, ArtisanJson, ArtisanCsv];

pub fn check(file: &[u8]) {
    let Ok(roast) = roast_formats::decode(file) else { return };
    assert!(roast.time_s.is_sorted() && roast.time_s.iter().all(|time_s| time_s.is_finite()));
    for event in &roast.events {
        assert!(event.time_s.is_finite());
        check_figures(&event.payload);
    }
    check_channels(&roast.channels, roast.time_s.len());
    check_figures(&roast.details);

    let report = roast_metrics::analyze(&roast);
    check_analysis(&report.groups, &report.findings);
    check_channels(&report.channels, roast.time_s.len());

    // One format for each input keeps the runs quick.
    check_round_trip(&roast, FORMATS[file.len() % FORMATS.len()]);
}

fn check_round_trip(roast: &Roast, format: LogFormat) {
    let Ok(written) = roast_formats::encode(roast, format) else { return };
    let again = roast_formats::decode(&written);
    let beans = roast.channel(BEAN).expect("every roast has this channel");
    // Artisan writes a missing reading as -1, and RoastPilot's files keep one sample in each interval.
    let keeps_every_sample = matches!(format, Jsonl | Alog | ArtisanJson)
        && beans.iter().all(|&celsius| celsius > 0.0)
        && roast.details.number("sample_interval_seconds").is_none();
    if keeps_every_sample && !beans.is_empty() {
        let again = again.expect("what was written can be read");
        let beans_again = again.channel(BEAN).expect("every roast has this channel");
        assert_eq!(beans.len(), beans_again.len());
        assert!(beans.iter().zip(beans_again).all(|(a, b)| (a - b).abs() < 0.01));
        assert!(roast.time_s.iter().zip(&again.time_s).all(|(a, b)| (a - b).abs() < 0.001));
    }
}
