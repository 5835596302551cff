//! From single pops to first crack: several, at no fixed rhythm, and far more often than before.

use std::collections::VecDeque;

use demitasse_sdk::contract::figures::Figure;

use super::pops::DELAY_S;
use crate::{Evidence, EvidenceKind};

const LEAST_POPS: usize = 3;
const RECENT_S: f64 = 10.0;
/// Anything shorter may be one accident, such as a dropped spoon.
const LEAST_SPAN_S: f64 = 2.0;
/// The time before the recent pops that shows how often this roaster clicks anyway.
const EARLIER_S: f64 = 60.0;
const LEAST_RISE: f64 = 4.0;
/// A drum's tick may have other pops between its beats.
const BEAT_SEARCH_POPS: usize = 3;

struct Pop {
    at_s: f64,
    armed: bool,
    on_a_beat: bool,
}

#[derive(Default)]
pub struct Onset {
    pops: VecDeque<Pop>,
    reported_s: Option<f64>,
}

impl Onset {
    /// A pop heard while unarmed only teaches what is usual.
    pub fn pop(&mut self, at_s: f64, armed: bool) -> Option<Evidence> {
        self.pops.retain(|pop| at_s - pop.at_s <= RECENT_S + EARLIER_S);
        let on_a_beat = self.mark_beat(at_s);
        self.pops.push_back(Pop { at_s, armed, on_a_beat });
        if !armed || on_a_beat || self.reported_s.is_some_and(|reported_s| at_s - reported_s < EARLIER_S) {
            return None;
        }

        let irregular = self.pops.iter().filter(|pop| !pop.on_a_beat);
        let (mut recent, earlier): (Vec<_>, Vec<_>) = irregular.partition(|pop| at_s - pop.at_s <= RECENT_S);
        recent.retain(|pop| pop.armed);
        let expected = earlier.len() as f64 * RECENT_S / (at_s - RECENT_S).clamp(RECENT_S, EARLIER_S);
        let onset_s = recent.first()?.at_s;
        let rising = recent.len() >= LEAST_POPS && recent.len() as f64 >= LEAST_RISE * expected;
        (rising && at_s - onset_s >= LEAST_SPAN_S).then(|| {
            self.reported_s = Some(at_s);
            let figures = vec![
                Figure::new("pop_count", recent.len() as f64),
                Figure::new("earlier_pop_count", earlier.len() as f64),
                Figure::new("confirmation_window_seconds", RECENT_S),
            ];
            Evidence { kind: EvidenceKind::FirstCrack, onset_s, known_s: at_s + DELAY_S, figures }
        })
    }

    /// Marks any two earlier pops that are evenly spaced with this one, as a turning drum's would be.
    fn mark_beat(&mut self, at_s: f64) -> bool {
        let mut found = false;
        for middle in (0..self.pops.len()).rev().take(BEAT_SEARCH_POPS) {
            let period_s = at_s - self.pops[middle].at_s;
            let is_beat = |pop: &Pop| (at_s - 2.0 * period_s - pop.at_s).abs() <= 0.005 + 0.015 * period_s;
            if let Some(first) = self.pops.iter().position(is_beat).filter(|_| period_s <= RECENT_S / 2.0) {
                (self.pops[first].on_a_beat, self.pops[middle].on_a_beat, found) = (true, true, true);
            }
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn onsets(pops: impl IntoIterator<Item = f64>) -> Vec<f64> {
        let mut onset = Onset::default();
        pops.into_iter().filter_map(|at_s| onset.pop(at_s, true)).map(|evidence| evidence.onset_s).collect()
    }

    #[test]
    fn three_pops_in_ten_seconds_are_dated_to_the_first_and_reported_once() {
        assert_eq!(onsets([40.0, 100.0, 104.0, 109.5, 110.2, 111.3]), [100.0]);
        assert!(onsets([100.0, 104.0, 110.5]).is_empty());
    }

    #[test]
    fn one_clatter_is_not_first_crack() {
        assert!(onsets([100.0, 100.5, 100.8, 101.02]).is_empty());
    }

    #[test]
    fn a_drum_that_ticks_is_not_first_crack_and_does_not_hide_it() {
        let ticks = (1..100).map(|turn| f64::from(turn) * 1.2);
        assert!(onsets(ticks.clone()).is_empty());
        let mut both: Vec<_> = ticks.chain([80.0, 82.3, 86.9]).collect();
        both.sort_by(f64::total_cmp);
        assert_eq!(onsets(both), [80.0]);
    }

    #[test]
    fn clicks_that_were_there_all_along_must_become_more_frequent() {
        let clicks = [6.0, 12.5, 20.0, 25.5, 33.5, 40.0, 47.3, 53.0, 60.0, 66.5];
        assert!(onsets(clicks.into_iter().chain([80.0, 83.0, 87.0])).is_empty());
        assert_eq!(onsets(clicks.into_iter().chain([80.0, 80.7, 82.3, 83.4, 85.9, 86.3, 87.2, 89.0])), [80.0]);
    }
}
