//! Grades each piece of advice by the shot that came after it.

use crate::case::Case;
use crate::shot::Shot;
use crate::{Advice, Change, Confidence};

/// Eight shots in ten fall within this many standard deviations.
const RANGE: f64 = 1.28;
const LATEST_GRADES: usize = 10;
const FEWEST_GRADES: usize = 3;

/// Each part is `None` where the notes or the log do not tell.
struct Grade {
    followed: Option<bool>,
    /// What it expected came about. Known only for advice that was followed.
    held: Option<bool>,
}

/// Says how the last advice went, and lowers the confidence if advice has often not held.
pub fn apply(case: &Case, mut advice: Advice) -> Advice {
    let grade_at = |at: usize| {
        let next = &case.shots[at];
        let before = case.shots[..at].iter().rfind(|shot| shot.coffee == next.coffee)?;
        Some(grade(case, before.past.advice.as_ref()?, before, next))
    };
    if let Some(Grade { followed: Some(followed), held }) = grade_at(case.shots.len() - 1) {
        advice = advice.with("last_advice_followed", followed).inferring(match (followed, held) {
            (false, _) => "The last advice was not followed.",
            (_, Some(true)) => "The last advice was followed, and did what it said.",
            (_, Some(false)) => "The last advice was followed, and did not do what it said.",
            (_, None) => "The last advice was followed.",
        });
        if let Some(held) = held {
            advice = advice.with("last_advice_held", held);
        }
    }
    let record: Vec<_> = (0..case.shots.len()).rev().filter_map(|at| grade_at(at)?.held).take(LATEST_GRADES).collect();
    let (held, graded) = (record.iter().filter(|held| **held).count(), record.len());
    if graded < FEWEST_GRADES {
        return advice;
    }
    advice.confidence = advice.confidence.min(match held as f64 / graded as f64 {
        ..0.5 => Confidence::Low,
        ..0.75 => Confidence::Medium,
        _ => Confidence::High,
    });
    advice.inferring(format!("Of the last {graded} pieces of advice that were followed, {held} did what they said."))
}

fn grade(case: &Case, advice: &Advice, before: &Shot, next: &Shot) -> Grade {
    let is_near = |got: Option<f64>, asked: Option<f64>, within: f64| Some((got? - asked?).abs() <= within);
    let moved = case.steps_finer(before, next);
    let followed = match advice.change {
        Change::Grind => moved.zip(advice.finer_steps).map(|(moved, asked)| (0.5..=1.5).contains(&(moved / asked))),
        Change::Yield | Change::TimeLimit => is_near(next.yield_g, advice.recipe.yield_g, 1.5),
        Change::Temperature => is_near(next.temperature_c, advice.recipe.temperature_c, 0.5),
        Change::Profile => Some(next.profile != before.profile),
        Change::Keep | Change::Repeat | Change::PuckPrep | Change::WarmUp => {
            moved.map(|moved| moved == 0.0 && next.profile == before.profile)
        }
        Change::Start | Change::Ask => None,
    };
    let in_range = advice.expected.and_then(|it| is_near(next.time_s, Some(it.time_s), RANGE * it.spread_s.max(1.0)));
    let puck_moved = || Some((next.puck_s? - before.puck_s?) * advice.finer_steps? > 0.0);
    let tasted_better = || Some(next.enjoyed() || next.rating? > before.rating?).filter(|_| next.rating.is_some());
    Grade { followed, held: in_range.or_else(puck_moved).or_else(tasted_better).filter(|_| followed == Some(true)) }
}
