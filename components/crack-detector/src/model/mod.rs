//! First crack by a model, with RoastPilot's windows and confirmation rule.

mod log_mel;
mod spectrum;

use std::collections::VecDeque;

use demitasse_sdk::contract::figures::Figure;

use crate::{DetectorError, Evidence, EvidenceKind, Result, SAMPLE_RATE, seconds, setting};
use log_mel::LogMel;

#[derive(Clone, Copy)]
struct Window {
    number: u32,
    first_sample: u64,
    confidence: f64,
}

pub struct Detector {
    window: usize,
    hop: usize,
    threshold: f64,
    least_positives: f64,
    within_s: f64,
    features: LogMel,
    /// Audio from the start of the next window.
    pending: Vec<f32>,
    pending_from: u64,
    /// Whether the next window follows the last by one hop.
    unbroken: bool,
    scored: u32,
    positives: VecDeque<Window>,
}

impl Detector {
    pub fn new(settings: &[Figure]) -> Result<Self> {
        let samples = |name| setting(settings, name).map(|seconds| (seconds * SAMPLE_RATE).round() as usize);
        let (window, hop) = (samples("window_seconds")?, samples("hop_seconds")?);
        if !(1..=window).contains(&hop) {
            return Err(DetectorError::BadSetting("hop_seconds must be over 0 and at most window_seconds".into()));
        }
        Ok(Self {
            window,
            hop,
            threshold: setting(settings, "confidence_threshold")?,
            least_positives: setting(settings, "min_positive_windows")?,
            within_s: setting(settings, "confirmation_window_seconds")?,
            features: LogMel::new(setting(settings, "mean")? as f32, setting(settings, "std")? as f32),
            pending: Vec::new(),
            pending_from: 0,
            unbroken: false,
            scored: 0,
            positives: VecDeque::new(),
        })
    }

    pub fn hear(
        &mut self,
        first_sample: u64,
        samples: &[f32],
        mut model: impl FnMut(&[u32], &[f32]) -> Result<Vec<f32>>,
    ) -> Result<Vec<Evidence>> {
        if first_sample != self.pending_from + self.pending.len() as u64 {
            self.pending.clear();
            (self.pending_from, self.unbroken) = (first_sample, false);
        }
        self.pending.extend_from_slice(samples);
        let mut evidence = Vec::new();
        while self.pending.len() >= self.window {
            let moved_by = std::mem::replace(&mut self.unbroken, true).then_some(self.hop);
            let logits = model(&log_mel::SHAPE, self.features.of(&self.pending[..self.window], moved_by))?;
            let window =
                Window { number: self.scored, first_sample: self.pending_from, confidence: confidence(&logits)? };
            self.judge(window, &mut evidence);
            self.scored += 1;
            self.pending.drain(..self.hop);
            self.pending_from += self.hop as u64;
        }
        Ok(evidence)
    }

    fn judge(&mut self, window: Window, evidence: &mut Vec<Evidence>) {
        self.positives.retain(|earlier| seconds(window.first_sample - earlier.first_sample) <= self.within_s);
        let positive = window.confidence >= self.threshold;
        self.positives.extend(positive.then_some(window));
        let count = self.positives.len() as f64;
        let confirmed = positive && count >= self.least_positives;
        let status = match (confirmed, positive) {
            (true, _) => "confirmed",
            (false, true) => "candidate",
            (false, false) => "listening",
        };
        let known_s = seconds(window.first_sample + self.window as u64);
        let about = |window: Window, kind, more: &[Figure]| {
            let common = [
                Figure::new("window_sequence_number", f64::from(window.number)),
                Figure::new("confidence", window.confidence),
                Figure::new("positive_window_count", count),
            ];
            Evidence { kind, onset_s: seconds(window.first_sample), known_s, figures: [&common, more].concat() }
        };
        let verdict = [Figure::new("confirmed", confirmed), Figure::new("fc_status", status)];
        evidence.push(about(window, EvidenceKind::Window, &verdict));
        if confirmed {
            let rule = [
                Figure::new("confirmed_by_window_sequence_number", f64::from(window.number)),
                Figure::new("confidence_threshold", self.threshold),
                Figure::new("min_positive_windows", self.least_positives),
                Figure::new("confirmation_window_seconds", self.within_s),
            ];
            evidence.push(about(self.positives[0], EvidenceKind::FirstCrack, &rule));
        }
    }
}

/// The softmax of the second of two logits, or the sigmoid of a single one.
fn confidence(logits: &[f32]) -> Result<f64> {
    let log_odds = match *logits {
        [crack] => crack,
        [background, crack] => crack - background,
        _ => f32::NAN,
    };
    if log_odds.is_nan() {
        let cause = format!("the model gave {} values, not one or two finite logits; use another model", logits.len());
        return Err(DetectorError::Model(cause));
    }
    Ok(1.0 / (1.0 + f64::from(-log_odds).exp()))
}

#[cfg(test)]
mod tests {
    use demitasse_sdk::Named;

    use super::*;

    /// Windows of 1 s every 0.5 s; three positives must end within 2 s.
    fn detector() -> Detector {
        let settings = [
            ("window_seconds", 1.0),
            ("hop_seconds", 0.5),
            ("confidence_threshold", 0.5),
            ("min_positive_windows", 3.0),
            ("confirmation_window_seconds", 2.0),
            ("mean", 0.0),
            ("std", 1.0),
        ];
        Detector::new(&settings.map(|(name, value)| Figure::new(name, value))).unwrap()
    }

    #[test]
    fn positives_need_not_be_adjacent_and_the_event_is_dated_to_the_earliest_that_counts() {
        // Window 0 has expired by window 5. A logit of 0 is exactly the threshold.
        let mut logits = [3.0, -1.0, 0.0, -1.0, -1.0, 1.0, 2.0].into_iter();
        let heard = detector().hear(0, &[0.0; 64_000], |_, _| Ok(vec![0.0, logits.next().unwrap()])).unwrap();
        let (event, windows) = heard.split_last().unwrap();
        let counts: Vec<_> = windows.iter().filter_map(|it| it.figures.number("positive_window_count")).collect();
        assert_eq!(counts, [1.0, 1.0, 2.0, 2.0, 2.0, 2.0, 3.0]);
        assert_eq!((event.kind, event.onset_s, event.known_s), (EvidenceKind::FirstCrack, 1.0, 4.0));
        assert_eq!(event.figures.number("confidence"), Some(0.5));
        assert_eq!(event.figures.number("window_sequence_number"), Some(2.0));
        assert_eq!(event.figures.number("confirmed_by_window_sequence_number"), Some(6.0));
    }

    #[test]
    fn no_window_spans_lost_audio() {
        let mut detector = detector();
        let mut hear = |first, length| detector.hear(first, &vec![0.0; length], |_, _| Ok(vec![-5.0])).unwrap();
        assert!(hear(0, 12_000).is_empty() && hear(32_000, 12_000).is_empty());
        assert_eq!(hear(44_000, 4_000)[0].onset_s, 2.0);
    }

    #[test]
    fn confidence_comes_from_one_or_two_logits() {
        assert!((confidence(&[1.0, 1.0 + 3_f32.ln()]).unwrap() - 0.75).abs() < 1e-6);
        assert!((confidence(&[-3_f32.ln()]).unwrap() - 0.25).abs() < 1e-6);
        assert!(confidence(&[0.0; 527]).is_err() && confidence(&[f32::NAN]).is_err());
    }
}
