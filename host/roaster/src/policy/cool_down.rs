//! What a hot roaster must go through, whatever is commanded: an open door, cooling, or a hold until it is cool.

use super::{Controls, Needs};

/// How long the door stays open, with the drum turning, to let hot beans out.
pub const EMPTYING_S: f64 = 15.0;
/// As long as a Hottop's own programme cools.
pub const COOLING_S: f64 = 300.0;
/// Probes that read cool may still be climbing when a heater is found on.
const SHORTEST_HOLD_S: f64 = 10.0;

/// The seconds that remain of each.
#[derive(Clone, Copy, Debug, Default)]
pub struct CoolDown {
    emptying_s: f64,
    pub cooling_s: f64,
    /// Set while a drum that may hold beans is left to cool.
    holding_s: Option<f64>,
    /// The drop came before any reading, so the beans are only assumed to be hot.
    is_assumed: bool,
}

impl CoolDown {
    pub fn to_meet(needs: Needs) -> Self {
        let holding_s = needs.holding.then_some(SHORTEST_HOLD_S);
        let mut cool_down = Self { cooling_s: needs.cooling_s, holding_s, ..Self::default() };
        if needs.emptying {
            cool_down.begin_drop(false);
        }
        cool_down
    }

    pub fn begin_drop(&mut self, has_reading: bool) {
        self.is_assumed = !has_reading && (self.is_assumed || self.cooling_s == 0.0);
        (self.emptying_s, self.cooling_s) = (EMPTYING_S, COOLING_S);
    }

    pub fn is_emptying(&self) -> bool {
        self.emptying_s > 0.0
    }

    pub fn is_holding(&self) -> bool {
        self.holding_s.is_some()
    }

    pub fn is_pending(&self) -> bool {
        self.is_emptying() || self.is_holding() || self.cooling_s > 0.0
    }

    pub fn hold_until_cool(&mut self) {
        self.holding_s.get_or_insert(0.0);
    }

    pub fn end_hold(&mut self) {
        self.holding_s = None;
    }

    /// The probes are in the drum, so they say nothing of hot beans that have reached the tray.
    pub fn probes_read(&mut self, is_hot: bool) {
        if std::mem::take(&mut self.is_assumed) && !is_hot {
            self.cooling_s = 0.0;
        }
        if !is_hot {
            self.emptying_s = 0.0;
            self.holding_s.take_if(|left_s| *left_s <= 0.0);
        }
    }

    /// Time counts only while the roaster reports that it is doing the thing.
    pub fn count_down(&mut self, elapsed_s: f64, reported: Controls) {
        let after = |left_s: f64, is_doing_it| if is_doing_it { (left_s - elapsed_s).max(0.0) } else { left_s };
        self.emptying_s = after(self.emptying_s, reported.door);
        self.cooling_s = after(self.cooling_s, reported.cooling);
        self.holding_s = self.holding_s.map(|left_s| after(left_s, reported.heat == 0));
    }

    pub fn added_to(&self, wanted: Controls) -> Controls {
        Controls {
            heat: wanted.heat,
            fan: if self.is_pending() { 100 } else { wanted.fan },
            door: wanted.door || self.is_emptying(),
            drum: wanted.drum || self.is_pending(),
            cooling: wanted.cooling || self.cooling_s > 0.0,
        }
    }
}
