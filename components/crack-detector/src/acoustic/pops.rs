//! Telling one bean's crack from other short sounds.
//!
//! A crack is a single fracture: it starts at once, is over within milliseconds and is rich in high
//! frequencies. A rattle is a crowd of impacts, struck metal rings on, and a consonant or a door
//! comes with a long low sound. Every test is a ratio, so the microphone's gain does not matter.

use std::collections::VecDeque;
use std::ops::Range;

use super::bands::{Bands, Power};

// Milliseconds from the peak.
const JUST_BEFORE: Range<isize> = -24..-4;
const JUST_AFTER: Range<isize> = 10..40;
const NEARBY: Range<isize> = -25..25;
/// As long as a syllable.
const AROUND: Range<isize> = -150..100;
/// How long after a pop it can be judged.
pub const DELAY_S: f64 = AROUND.end as f64 / 1000.0;

const KEPT_MS: usize = 256;
const BLOCK_MS: usize = 100;
const BACKGROUND_BLOCKS: Range<usize> = 5..30;
/// Over the loudest impact in a typical tenth of a second, in power: twice its amplitude.
const OVER_RATTLE: f32 = 4.0;
/// A low sound counts once it doubles the power that the machine itself has there.
const OVER_HUM: f32 = 2.0;
/// Bounces and echoes belong to the pop that caused them.
const LEAST_GAP_MS: usize = 200;

/// A tenth of a second, or what is usual for one.
#[derive(Clone, Copy)]
struct Block {
    high: f32,
    low: f32,
    peak: f32,
}

pub struct Pops {
    threshold: f32,
    bands: Bands,
    recent: [Power; KEPT_MS],
    heard_ms: usize,
    blocks: VecDeque<Block>,
    background: Option<Block>,
    quiet_until_ms: usize,
}

impl Pops {
    pub fn new(threshold_db: f32) -> Self {
        Self {
            threshold: 10_f32.powf(threshold_db / 10.0),
            bands: Bands::new(),
            recent: [Power::default(); KEPT_MS],
            heard_ms: 0,
            blocks: VecDeque::new(),
            background: None,
            quiet_until_ms: 0,
        }
    }

    /// The times of the pops that can now be judged, in seconds from the first sample ever heard.
    pub fn hear(&mut self, samples: &[f32]) -> Vec<f64> {
        let mut pops = Vec::new();
        for power in self.bands.hear(samples) {
            self.recent[self.heard_ms % KEPT_MS] = power;
            self.heard_ms += 1;
            if self.heard_ms.is_multiple_of(BLOCK_MS) {
                self.end_block();
            }
            let at_ms = self.heard_ms.saturating_sub(AROUND.end as usize);
            if at_ms >= self.quiet_until_ms && self.background.is_some_and(|usual| self.is_pop(at_ms, usual)) {
                self.quiet_until_ms = at_ms + LEAST_GAP_MS;
                pops.push(at_ms as f64 / 1000.0);
            }
        }
        pops
    }

    fn is_pop(&self, at_ms: usize, usual: Block) -> bool {
        let peak = self.peak(at_ms, 0);
        let stands_over = |power: f32| peak >= self.threshold * power;
        let outweighed_by_low_sound = || {
            let low = self.mean(at_ms, AROUND).low;
            low > OVER_HUM * usual.low && low - usual.low > peak
        };
        stands_over(usual.high)
            && peak >= OVER_RATTLE * usual.peak
            && NEARBY.into_iter().all(|offset| self.peak(at_ms, offset) <= peak)
            && stands_over(self.mean(at_ms, JUST_BEFORE).high)
            && stands_over(self.mean(at_ms, JUST_AFTER).high)
            && !outweighed_by_low_sound()
    }

    fn end_block(&mut self) {
        let block = -(BLOCK_MS as isize)..0;
        let Power { high, low } = self.mean(self.heard_ms, block.clone());
        let peak = block.map(|offset| self.peak(self.heard_ms, offset)).fold(0.0, f32::max);
        if self.blocks.len() == BACKGROUND_BLOCKS.end {
            self.blocks.pop_front();
        }
        self.blocks.push_back(Block { high, low, peak });
        let median = |of: fn(&Block) -> f32| {
            let mut values: Vec<_> = self.blocks.iter().map(of).collect();
            *values.select_nth_unstable_by(self.blocks.len() / 2, f32::total_cmp).1
        };
        self.background = (self.blocks.len() >= BACKGROUND_BLOCKS.start).then(|| Block {
            high: median(|block| block.high),
            low: median(|block| block.low),
            peak: median(|block| block.peak),
        });
    }

    fn power(&self, at_ms: usize, offset: isize) -> Power {
        self.recent[at_ms.wrapping_add_signed(offset) % KEPT_MS]
    }

    /// Over two milliseconds, so that it does not matter where the boundary between them falls.
    fn peak(&self, at_ms: usize, offset: isize) -> f32 {
        (self.power(at_ms, offset - 1).high + self.power(at_ms, offset).high) / 2.0
    }

    fn mean(&self, at_ms: usize, offsets: Range<isize>) -> Power {
        let count = offsets.len() as f32;
        let (high, low) = offsets
            .map(|offset| self.power(at_ms, offset))
            .fold((0.0, 0.0), |(high, low), power| (high + power.high, low + power.low));
        Power { high: high / count, low: low / count }
    }
}
