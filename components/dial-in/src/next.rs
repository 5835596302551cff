//! The one change after a shot. Faults of the shot come first, then time, then taste.

use demitasse_sdk::contract::figures::Figure;

use crate::Basis::{Inferred, Measured, Reported};
use crate::Confidence::{High, Low, Medium};
use crate::case::Case;
use crate::grinder::Grinder;
use crate::reply::tenths;
use crate::shot::Doubt;
use crate::taste::{self, Lean};
use crate::{Advice, Change, Evidence, grind, templates};

impl Case<'_> {
    pub fn advise(&self) -> Advice {
        let mut advice = self.choose();
        advice.evidence.splice(0..0, self.facts());
        advice.figures.extend(
            self.last.extraction_percent().map(|percent| Figure::new("extraction_yield_percent", tenths(percent))),
        );
        advice
    }

    fn choose(&self) -> Advice {
        let last = self.last;
        let lean = Lean::of(last);
        let enjoyed = last.liked() && lean.is_none();
        let doubt = last.doubt(self.goal.yield_g);
        if enjoyed && !self.goal.time_is_stated && self.goal.yield_g.is_none() {
            return Advice::new(Change::Keep, High, "Keep it: you liked this one, so expect the same again.");
        }
        if doubt == Some(Doubt::Channeled) || lean == Some(Lean::Uneven) {
            return self.uneven();
        }
        if last.has_finding("low_temperature") {
            return Advice::new(
                Change::WarmUp,
                Medium,
                "Let the machine heat for 10 minutes more and change nothing else, expect a less sour cup.",
            )
            .because(last.evidence(Measured, "The water was well below its set temperature."));
        }
        match doubt {
            Some(_) if last.has_finding("choked") => self.choked(),
            Some(doubt) => self.unfinished(doubt, lean),
            None => match self.grinder() {
                Some(grinder) => self.finished(&grinder, lean),
                None => self.unfinished(Doubt::Unmeasured, lean),
            },
        }
    }

    fn uneven(&self) -> Advice {
        const TRIES_AT_PREPARATION: usize = 3;
        let last = self.last;
        let sign = if last.channeled() {
            last.evidence(Inferred, "The curves suggest channeling, so this shot's time says little about the grind.")
        } else {
            last.evidence(Inferred, "Sour and bitter at once points to water passing unevenly through the puck.")
        };
        let in_a_row =
            self.recent().take_while(|shot| shot.channeled() || Lean::of(shot) == Some(Lean::Uneven)).count();
        let gentler = templates::NATURAL;
        if in_a_row >= TRIES_AT_PREPARATION
            && templates::named_in(&last.profile).is_none_or(|used| used.name != gentler.name)
        {
            // A machine that logs no pressure cannot set one.
            let pressure = last.peak_bar.map_or("", |_| " and runs at 7.5 bar");
            let summary =
                format!("Switch to the {} profile, which blooms{pressure}, expect steadier flow.", gentler.label);
            return Advice { template: Some(gentler.name.into()), ..Advice::new(Change::Profile, Low, summary) }
                .because(sign)
                .inferring(format!("That makes {in_a_row} shots in a row, so preparation alone has not cured it."));
        }
        let summary = "Keep the grind and work on the puck: stir out clumps, level it and tamp flat. Expect a slower, steadier shot.";
        Advice::new(Change::PuckPrep, Medium, summary).because(sign)
    }

    /// The one grind advice from a shot that was cut off: it rests on pressure and flow, not on the yield.
    fn choked(&self) -> Advice {
        const STEPS: f64 = 5.0;
        Advice::new(
            Change::Grind,
            Medium,
            "Grind about five steps coarser, expect it to flow. There is no time to predict from yet.",
        )
        .with("direction", "coarser")
        .with("steps", STEPS)
        .because(self.last.evidence(Measured, "The puck choked: full pressure gave almost no flow."))
        .inferring("More pressure will not help: in published measurements, flow stopped rising above about 5 bar.")
    }

    fn unfinished(&self, doubt: Doubt, lean: Option<Lean>) -> Advice {
        let last = self.last;
        let target_g = last.target_g.or(self.goal.yield_g);
        let missed_g = target_g.filter(|target| last.yield_g.is_some_and(|got| got < 0.95 * target));
        let again = "Pull it again unchanged, on a scale, and let it stop at its weight.";
        let cause = match doubt {
            Doubt::StoppedByHand => "It was stopped by hand",
            Doubt::OutOfTime => "It was stopped by a time limit",
            Doubt::EndedShort => "It ended short of its weight for an unknown reason",
            Doubt::Channeled | Doubt::Unmeasured => "Its time or yield was not fully recorded",
        };
        let advice = match (doubt, missed_g) {
            (Doubt::OutOfTime, Some(target_g)) => {
                let (forecast, _) = taste::time_to_reach(self, target_g).unzip();
                let needed_s = forecast.zip(last.time_s).map_or(0.0, |(then, now)| then.time_s + then.spread_s - now);
                let more_s = ((needed_s / 5.0).ceil() * 5.0).clamp(5.0, 120.0);
                let summary =
                    format!("Allow the last phase {more_s} s more, expect it to reach {} g.", tenths(target_g));
                let mut advice = Advice::new(Change::TimeLimit, Medium, summary).with("direction", "more");
                (advice.longer_s, advice.recipe.yield_g) = (Some(more_s), Some(tenths(target_g)));
                advice
            }
            (_, Some(_)) => Advice::new(Change::Repeat, Medium, again),
            _ => lean
                .and_then(|lean| taste::correct(self, lean, None))
                .unwrap_or_else(|| Advice::new(Change::Repeat, Medium, again)),
        };
        advice.because(last.evidence(Inferred, format!("{cause}, so no grind advice rests on it.")))
    }

    fn finished(&self, grinder: &Grinder, lean: Option<Lean>) -> Advice {
        const LEAST_PRESSURE_BAR: f64 = 4.0;
        let (last, goal) = (self.last, &self.goal);
        let by_taste =
            || lean.and_then(|lean| taste::correct(self, lean, Some(grinder).filter(|_| !goal.time_is_stated)));
        if last.run.flow_controlled {
            let advice = match last.peak_bar.filter(|peak| *peak < LEAST_PRESSURE_BAR) {
                Some(peak) if lean != Some(Lean::Bitter) => grind::nudge(self, grinder, true)
                    .because(last.evidence(Measured, format!("Pressure reached only {peak:.1} bar."))),
                _ => by_taste().unwrap_or_else(|| Advice::new(Change::Keep, Low, "Keep it, and say how it tastes.")),
            };
            return advice.inferring("The pump set the flow, so the time says little about the grind.");
        }
        let finer = grind::best_move(grinder, goal);
        let against_taste = if finer > 0.0 { lean == Some(Lean::Bitter) } else { lean == Some(Lean::Sour) };
        let advice = if finer != 0.0 && (goal.time_is_stated || !against_taste) {
            grind::toward_goal(self, grinder, finer)
        } else if let Some(wanted) =
            goal.yield_g.filter(|wanted| last.yield_g.is_some_and(|got| (got / wanted - 1.0).abs() > 0.1))
        {
            taste::change_yield(self, wanted, Medium, "the yield that you asked for")
        } else {
            by_taste().unwrap_or_else(|| self.keep(grinder, lean))
        };
        advice.with("target_time_s", goal.time_s).because(goal.why.clone())
    }

    fn keep(&self, grinder: &Grinder, lean: Option<Lean>) -> Advice {
        let forecast = grinder.forecast(0.0);
        let (confidence, remark) = match self.last.rating {
            _ if lean.is_some() => {
                (Low, " Within this goal nothing is left to try for the taste, so consider another profile.")
            }
            Some(4.0..) => (High, ""),
            Some(_) => (Low, " Say whether it was sour, bitter or thin, and there will be something to change."),
            None => (Medium, " Taste decides from here."),
        };
        let mut advice = Advice::new(Change::Keep, confidence, format!("Keep it, {}.{remark}", forecast.words()));
        advice.figures.extend(forecast.figures());
        if !self.goal.is_met_by(forecast.time_s) {
            advice.inferring("A whole step would overshoot the target by more than this setting misses it.")
        } else if self.last.time_s.is_some_and(|seconds| !self.goal.is_met_by(seconds)) {
            advice.inferring("This shot was off the target, but taken with those before it the setting is on it.")
        } else {
            advice
        }
    }

    fn facts(&self) -> Vec<Evidence> {
        let last = self.last;
        let weighed = last.yield_g.filter(|_| !last.run.yield_typed);
        let cup = weighed.map(|grams| format!(" and gave {grams:.1} g")).unwrap_or_default();
        let noted = [
            last.dose_g.map(|grams| format!("{} g in", tenths(grams))),
            last.yield_g.filter(|_| weighed.is_none()).map(|grams| format!("{} g out", tenths(grams))),
            last.grind.map(|grind| format!("grind {grind}")),
        ];
        let noted: Vec<_> = noted.into_iter().flatten().chain(taste::notes(last)).collect();
        let facts = [
            last.time_s.map(|seconds| (Measured, format!("It ran {seconds:.1} s{cup}."))),
            (!noted.is_empty()).then(|| (Reported, format!("Noted: {}.", noted.join(", ")))),
            last.extraction_percent()
                .map(|percent| (Measured, format!("The refractometer's reading gives {percent:.1} % extraction."))),
        ];
        facts.into_iter().flatten().map(|(basis, text)| last.evidence(basis, text)).collect()
    }
}
