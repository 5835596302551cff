//! What the policy does by itself, as time passes and readings arrive.

use super::pour::PourWatch;
use super::{Alert, Controls, Load, NoReading, Policy, Reading};

const WARNING_MARGIN_C: f64 = 10.0;
/// A warning is repeated only after the probe has been this much further from its limit.
const WARNING_RESET_C: f64 = 3.0;
const WARNING_SHARE_OF_UNATTENDED: f64 = 0.9;
const FROZEN_HEAT: u8 = 80;
const FROZEN_S: f64 = 240.0;

impl Policy {
    /// Takes in the state that the roaster has reported for `elapsed_s` more seconds.
    pub fn count_down(&mut self, elapsed_s: f64, reported: Controls) {
        self.cool_down.count_down(elapsed_s, reported);
        self.wind_down();
    }

    /// Takes in what the probes showed after `elapsed_s` more seconds.
    pub fn observe(&mut self, elapsed_s: f64, probes: Result<Reading, NoReading>) -> Option<Alert> {
        let was_missing = std::mem::replace(&mut self.missing, probes.err());
        let reading = match probes {
            Ok(reading) => reading,
            Err(cause) if was_missing == Some(cause) => return None,
            Err(cause) => {
                self.hold();
                return Some(Alert::NoReading(cause));
            }
        };
        let previous = self.reading.replace(reading);
        self.cool_down.probes_read(self.is_hot());
        self.notice_beans(elapsed_s, reading.bean_c);
        self.wind_down();

        let is_stuck = previous == Some(reading) && self.wanted.heat >= FROZEN_HEAT;
        self.frozen_s = if is_stuck { self.frozen_s + elapsed_s } else { 0.0 };
        let was_unattended_s = self.unattended_s;
        self.unattended_s += if self.wanted.heat > 0 { elapsed_s } else { 0.0 };

        let is_back = was_missing.is_some() && previous.is_some();
        self.trip().or(is_back.then_some(Alert::ReadingsBack)).or_else(|| self.warn(was_unattended_s))
    }

    fn trip(&mut self) -> Option<Alert> {
        let has_beans = self.drops_at_limit();
        if self.margin_c() <= 0.0 && (has_beans || self.is_roasting()) {
            self.stop();
            if has_beans {
                self.open_door();
                self.is_dropped_unasked = !self.is_in_session;
            }
            Some(Alert::OverTemperature)
        } else if self.wanted.heat > 0 && self.unattended_s >= self.limits.unattended_s {
            self.stop();
            Some(Alert::Unattended)
        } else if self.frozen_s >= FROZEN_S {
            self.hold();
            Some(Alert::Frozen)
        } else {
            None
        }
    }

    fn drops_at_limit(&self) -> bool {
        self.has_beans() || self.has_unseen_load
    }

    fn warn(&mut self, was_unattended_s: f64) -> Option<Alert> {
        let warning_s = self.limits.unattended_s * WARNING_SHARE_OF_UNATTENDED;
        if was_unattended_s < warning_s && warning_s <= self.unattended_s {
            return Some(Alert::NearlyUnattended);
        }
        self.warned_of_limit &= self.margin_c() <= WARNING_MARGIN_C + WARNING_RESET_C;
        let is_near = self.margin_c() <= WARNING_MARGIN_C && (self.wanted.heat > 0 || self.drops_at_limit());
        (is_near && !std::mem::replace(&mut self.warned_of_limit, true)).then_some(Alert::NearLimit)
    }

    fn notice_beans(&mut self, elapsed_s: f64, bean_c: f64) {
        if !self.is_roasting() || self.cool_down.is_emptying() {
            self.pour = PourWatch::default();
        }
        self.pour.take(elapsed_s, bean_c);
        if self.poured_ago_s().is_some() {
            self.load = Load::Beans;
        }
    }
}
