//! Advice on the grind: how many steps, which way, and what to expect.

use demitasse_sdk::contract::figures::Figure;

use crate::case::Case;
use crate::goal::Goal;
use crate::grinder::Grinder;
use crate::reply::{counted, tenths};
use crate::setting::Setting;
use crate::{Advice, AdviceError, Change, Confidence, ExpectedTime};

/// The furthest to go at once on a dial where no long move has been seen.
const BOLDEST_STEPS: f64 = 12.0;

impl ExpectedTime {
    pub fn figures(self) -> [Figure; 2] {
        [Figure::new("expected_time_s", tenths(self.time_s)), Figure::new("expected_spread_s", tenths(self.spread_s))]
    }

    pub fn words(self) -> String {
        format!("expect {:.0} ± {:.0} s", self.time_s, self.spread_s.max(1.0))
    }
}

/// The steps finer that are likeliest to meet the goal. Negative is coarser.
pub fn best_move(grinder: &Grinder, goal: &Goal) -> f64 {
    let now_s = grinder.forecast(0.0).time_s;
    if goal.is_met_by(now_s) {
        return 0.0;
    }
    let boldest = (3.0 * grinder.longest_move).clamp(BOLDEST_STEPS, 200.0);
    let ideal = (goal.time_s / now_s).ln() / grinder.step_effect().0;
    let near = |factor: f64| (ideal.abs() * factor).min(boldest);
    let moves = (near(0.7).floor() as u32..=near(1.4).ceil() as u32).map(|steps| f64::from(steps).copysign(ideal));
    moves
        .map(|steps| (steps, grinder.chance(steps, goal)))
        .max_by(|a, b| a.1.total_cmp(&b.1))
        .map_or(0.0, |best| grinder.within_dial(best.0))
}

/// A move toward the target time.
pub fn toward_goal(case: &Case, grinder: &Grinder, finer: f64) -> Advice {
    let chance = grinder.chance(finer, &case.goal);
    let confidence = match chance {
        0.7.. if grinder.moves > 0 => Confidence::High,
        0.4.. => Confidence::Medium,
        _ => Confidence::Low,
    };
    turn(case, grinder, finer, confidence).with("chance_on_target", (chance * 100.0).round() / 100.0)
}

/// The least move that can be tasted, for reasons other than time.
pub fn nudge(case: &Case, grinder: &Grinder, finer: bool) -> Advice {
    const NOTICEABLE: f64 = 0.08;
    let steps = (NOTICEABLE / grinder.step_effect().0).round().max(1.0);
    turn(case, grinder, grinder.within_dial(if finer { steps } else { -steps }), Confidence::Low)
}

fn turn(case: &Case, grinder: &Grinder, finer: f64, confidence: Confidence) -> Advice {
    let direction = if finer > 0.0 { "finer" } else { "coarser" };
    let from = case.last.grind.unwrap_or_default();
    let setting = Setting::parse(from);
    let up = if grinder.higher_is_finer { finer } else { -finer };
    let to = setting.as_ref().and_then(|setting| setting.moved(up * grinder.step_size));
    let numbers = if grinder.higher_is_finer { "higher" } else { "lower" };
    let dial = match &to {
        Some(to) if grinder.direction_is_known => format!(" ({from} → {to})"),
        Some(to) => format!(" ({from} → {to}, if {numbers} is finer on your grinder)"),
        None => String::new(),
    };
    let forecast = grinder.forecast(finer);
    let effect = if case.last.run.flow_controlled {
        format!("expect {} pressure", if finer > 0.0 { "more" } else { "less" })
    } else {
        forecast.words()
    };
    let summary = format!("Grind {} {direction}{dial}, {effect}.", counted(finer.abs() as usize, "step"));
    let mut advice =
        Advice::new(Change::Grind, confidence, summary).with("direction", direction).with("steps", finer.abs());
    advice.figures.extend(setting.as_ref().map(|_| Figure::new("step_size", grinder.step_size)));
    advice.recipe.grind_setting = to.filter(|_| grinder.direction_is_known);
    if case.last.run.flow_controlled {
        return advice;
    }
    advice.figures.extend(forecast.figures());
    let (effect, doubt) = grinder.step_effect();
    let (percent, doubt) = (effect.exp_m1() * 100.0, doubt * effect.exp() * 100.0);
    let assumed = format!("A step is assumed to change the time by about {percent:.0} %");
    match grinder.moves {
        _ if setting.is_none() => {
            advice.inferring(format!("{assumed}. Note each grind setting as a number, and it will be learnt."))
        }
        0 => advice.inferring(format!("{assumed}. A shot at another setting will show what it does on this grinder.")),
        moves => advice.with("step_effect_percent", tenths(percent)).inferring(format!(
            "A step of {} changes the time by {percent:.1} ± {doubt:.1} %, learnt from {} of setting.",
            grinder.step_size,
            counted(moves, "change")
        )),
    }
}

pub fn forecast(case: &Case, grind_setting: &str) -> Result<ExpectedTime, AdviceError> {
    let current = case.last.grind.unwrap_or_default();
    let settings = Setting::parse(current).zip(Setting::parse(grind_setting));
    let Some((from, to)) = settings.filter(|(from, to)| from.dial == to.dial) else {
        let message = format!(
            "{grind_setting:?} cannot be set beside the last shot's {current:?}. Write both alike, with one number."
        );
        return Err(AdviceError::BadInput(message));
    };
    let grinder = case.grinder().ok_or_else(|| {
        AdviceError::NoShot("No shot of this coffee and profile has run to its weight. Pull one that does.".into())
    })?;
    let up = (to.position - from.position) / grinder.step_size;
    Ok(grinder.forecast(if grinder.higher_is_finer { up } else { -up }))
}
