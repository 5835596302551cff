//! How each phase of a logged shot ended. Newer logs say; otherwise the profile's stops are held
//! against the readings.

use demitasse_sdk::Named;
use demitasse_sdk::contract::profiles::{Firmware, Phase, Profile};

use crate::log::Log;
use crate::marks::{self, Mark, logged_ending, nearest_stop};
use crate::phases::{MOST_COMING_G, Readings, SAFETY_TIMEOUT_S, time_limit_s};
use crate::{Ending, PhaseRun};

pub fn of(log: &Log, profile: &Profile) -> Vec<PhaseRun> {
    let mut readings = marks::readings(log, profile);
    // A fast shot is stopped many grams early, and some logs end there. The cup's final weight shows what was coming.
    if let (Some(final_g), Some(last)) = (log.shot.details.number("final_weight_g"), readings.last_mut()) {
        last.coming_g = (final_g as f32 - last.weight_g.unwrap_or(0.0)).clamp(0.0, MOST_COMING_G);
    }
    let marks = marks::all(log, profile, &readings);
    let judge = Judge { log, profile, readings: &readings };
    let mut runs = Vec::new();
    let mut add = |place: usize, start: usize, end: usize, ending: Option<Ending>, logged: Option<Ending>| {
        runs.push(PhaseRun {
            number: profile.phases[place].number,
            start_s: log.shot.time_s[start],
            end_s: log.shot.time_s[end],
            ending: logged.or(ending).unwrap_or(Ending::Unknown),
            logged: logged.is_some(),
        });
    };
    let mut next_place = 0;
    for (at, &Mark { place, sample, logged }) in marks.iter().enumerate() {
        for skipped in next_place..place {
            add(skipped, sample, sample, judge.early_end(&profile.phases[skipped], sample, sample), None);
        }
        next_place = place + 1;
        match marks.get(at + 1) {
            Some(next) => {
                add(place, sample, next.sample, judge.early_end(&profile.phases[place], sample, next.sample), logged)
            }
            None => add(place, sample, log.pump_off, judge.last_end(place, sample), logged_ending(&log.shot.details)),
        }
    }
    runs
}

struct Judge<'a> {
    log: &'a Log<'a>,
    profile: &'a Profile,
    readings: &'a [Readings],
}

impl Judge<'_> {
    /// A phase ends between two samples.
    fn around(&self, end: usize) -> &[Readings] {
        &self.readings[end.saturating_sub(1)..=end]
    }

    /// How much longer a phase ran than a limit, in units of what the clock can be out by.
    fn overrun(&self, limit_s: f32, start: usize, end: usize) -> f32 {
        let start_s = if start == 0 { 0.0 } else { self.readings[start].time_s };
        (self.readings[end].time_s - start_s - limit_s) / (0.45 + 0.015 * limit_s)
    }

    fn by_its_rules(&self, phase: &Phase, start: usize, end: usize, slack: f32) -> Option<Ending> {
        let stop = |slack| {
            nearest_stop(&phase.stops, &self.readings[start.saturating_sub(1)], self.around(end), self.profile, slack)
        };
        let lasted = |limit_s: f32, slack| self.overrun(limit_s, start, end).abs() <= slack;
        let has_weight =
            self.readings[end].weight_g.is_some() && self.log.shot.details.flag("weight_stop_armed") != Some(false);
        let due = |slack| {
            time_limit_s(phase, self.profile, has_weight)
                .filter(|&limit_s| lasted(limit_s, slack))
                .and(Some(Ending::Duration))
        };
        let timed_out = self.profile.firmware == Firmware::Gaggimate && lasted(SAFETY_TIMEOUT_S, 1.0);
        due(1.0).or(stop(slack)).or(due(slack)).or(timed_out.then_some(Ending::SafetyTimeout))
    }

    /// Another phase followed, so one of this phase's own rules ended it, however the samples fell.
    fn early_end(&self, phase: &Phase, start: usize, end: usize) -> Option<Ending> {
        self.by_its_rules(phase, start, end, 4.0)
    }

    fn last_end(&self, place: usize, start: usize) -> Option<Ending> {
        let (Self { log, profile, .. }, end) = (self, self.log.pump_off);
        let (details, phase) = (&log.shot.details, &profile.phases[place]);
        let has_tail = details.number("pump_off_s").is_some();
        if details.flag("incomplete") == Some(true) && !has_tail {
            return None;
        }
        let shot_stop = nearest_stop(&profile.stops, &Readings::default(), self.around(end), profile, 1.0);
        // The shot ends with this phase only if all that follow end at once.
        let rest_is_skipped =
            profile.phases[place + 1..].iter().all(|later| self.by_its_rules(later, end, end, 1.5).is_some());
        let own = self.by_its_rules(phase, start, end, 1.0).filter(|_| rest_is_skipped);
        // A GaggiMate waits for the last drips unless a person stopped it, whatever weight was dialled in.
        let dialled = (has_tail && details.flag("weight_stop_armed") == Some(true)).then_some(Ending::Weight);
        let overran = phase.duration_s.is_some_and(|limit_s| self.overrun(limit_s, start, end) > 1.0)
            && !profile.weight_overrides_time;
        shot_stop.or(own).or(dialled).or((!overran && !has_tail).then_some(Ending::Manual))
    }
}
