//! Beans crack at random. Whatever keeps time is the machine.

/// A drum's tick may have other clicks between its beats.
const SEARCHED_CLICKS: usize = 3;
const LONGEST_PERIOD_S: f64 = 5.0;
const SLOWEST_TURN_S: f64 = 2.5;
const LONGEST_PAUSE_S: f64 = 30.0;

struct Beat {
    first_s: f64,
    last_s: f64,
    periods: f64,
}

#[derive(Default)]
pub struct Rhythm {
    beats: Vec<Beat>,
}

impl Rhythm {
    /// Whether a click falls on a known beat, some of which may have gone unheard.
    pub fn keeps(&mut self, at_s: f64) -> bool {
        // Three clicks can be evenly spaced by chance, so a beat is trusted for only as long as it has lasted.
        self.beats.retain(|beat| at_s - beat.last_s <= (1.1 * (beat.last_s - beat.first_s)).min(LONGEST_PAUSE_S));
        self.beats.iter_mut().any(|beat| {
            let period_s = (beat.last_s - beat.first_s) / beat.periods;
            let periods = ((at_s - beat.last_s) / period_s).round();
            let keeps = is_on_time(at_s - beat.last_s - periods * period_s, period_s);
            if keeps {
                (beat.last_s, beat.periods) = (at_s, beat.periods + periods);
            }
            keeps
        })
    }

    /// The places in `earlier_s` of two clicks that are on one beat with this one.
    pub fn begins(&mut self, at_s: f64, earlier_s: &[f64]) -> Option<[usize; 2]> {
        // Periods before and after the middle click, how long one may be, and how many middles are tried.
        let spaced = |before: f64, after: f64, longest_s: f64, searched: usize| {
            (0..earlier_s.len()).rev().take(searched).find_map(|middle| {
                let period_s = (at_s - earlier_s[middle]) / after;
                let due_s = earlier_s[middle] - before * period_s;
                let first = earlier_s.iter().position(|first_s| is_on_time(due_s - first_s, period_s))?;
                (period_s <= longest_s).then_some(([first, middle], before + after))
            })
        };
        // A tick may go unheard. Cracks make such patterns by chance, so they count only until an even one has had time to show.
        let with_a_gap = || {
            let is_learning = self.beats.is_empty() && at_s <= 2.0 * LONGEST_PERIOD_S;
            let mut spacings = [(2.0, 1.0), (1.0, 2.0)].into_iter().filter(|_| is_learning);
            spacings.find_map(|(before, after)| spaced(before, after, SLOWEST_TURN_S, usize::MAX))
        };
        let (pair, periods) = spaced(1.0, 1.0, LONGEST_PERIOD_S, SEARCHED_CLICKS).or_else(with_a_gap)?;
        self.beats.push(Beat { first_s: earlier_s[pair[0]], last_s: at_s, periods });
        Some(pair)
    }
}

/// A drum's speed wanders by a percent or two.
fn is_on_time(error_s: f64, period_s: f64) -> bool {
    error_s.abs() <= 0.01 + 0.015 * period_s
}
