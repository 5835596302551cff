//! Notices beans that nobody marked: the bean probe falls further than a drum can cool, and stays down.

use std::collections::VecDeque;

const FASTEST_COOLING_C_PER_S: f64 = 0.3;
const POUR_C: f64 = 6.0;
/// A reading that lasts no longer than this, high or low, is a glitch.
const GLITCH_S: f64 = 5.0;

#[derive(Clone, Debug, Default)]
pub struct PourWatch {
    now_s: f64,
    /// Times and readings, back to the newest that is older than a glitch.
    recent: VecDeque<(f64, f64)>,
    /// The least that an empty drum could read by now.
    coolest_empty_c: f64,
    /// When the probe last read at least that.
    fell_at_s: f64,
}

impl PourWatch {
    pub fn take(&mut self, elapsed_s: f64, bean_c: f64) {
        self.now_s += elapsed_s;
        self.recent.push_back((self.now_s, bean_c));
        while self.recent.get(1).is_some_and(|(time_s, _)| *time_s <= self.now_s - GLITCH_S) {
            self.recent.pop_front();
        }
        let lowest_c = self.readings().fold(bean_c, f64::min);
        self.coolest_empty_c = (self.coolest_empty_c - FASTEST_COOLING_C_PER_S * elapsed_s).max(lowest_c);
        if bean_c >= self.coolest_empty_c {
            self.fell_at_s = self.now_s;
        }
    }

    /// `None` unless the probe shows a pour now.
    pub fn poured_ago_s(&self) -> Option<f64> {
        let highest_c = self.readings().reduce(f64::max)?;
        (self.coolest_empty_c - highest_c >= POUR_C).then_some(self.now_s - self.fell_at_s)
    }

    fn readings(&self) -> impl Iterator<Item = f64> {
        self.recent.iter().map(|(_, bean_c)| *bean_c)
    }
}
