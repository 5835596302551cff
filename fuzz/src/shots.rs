//! A shot keeps the contract's promises, and so does its diagnosis.

use crate::{check_analysis, check_channels, check_figures};

pub fn check(file: &[u8]) {
    let Ok(shot) = shot_formats::decode(file) else { return };
    let samples = shot.time_s.len();
    assert!(samples > 0 && shot.time_s.is_sorted() && shot.time_s.iter().all(|time_s| time_s.is_finite()));
    assert!(shot.phases.is_sorted_by(|a, b| a.first_sample < b.first_sample));
    for phase in &shot.phases {
        assert!((phase.first_sample as usize) < samples);
        check_figures(&phase.details);
    }
    check_channels(&shot.channels, samples);
    check_figures(&shot.details);

    let report = shot_diagnostics::diagnose(&shot);
    check_analysis(report.groups.iter().chain(report.phases.iter().flatten()), &report.findings);
    check_channels(&report.channels, samples);
}
