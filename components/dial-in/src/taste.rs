//! What the cup asks for, and which lever to pull for it.

use crate::case::Case;
use crate::grinder::{Grinder, YIELD_EXPONENT};
use crate::poroelastic::{Cup, Fit};
use crate::reply::{counted, tenths};
use crate::shot::Shot;
use crate::{Advice, Balance, Change, Confidence, ExpectedTime, Verdict, grind};

const YIELD_STEP: f64 = 0.1;
const TEMPERATURE_STEP_C: f64 = 2.0;

/// The way in which a cup is off.
#[derive(Clone, Copy, PartialEq)]
pub enum Lean {
    Sour,
    Bitter,
    /// Both at once.
    Uneven,
    Thin,
}

impl Lean {
    pub fn of(shot: &Shot) -> Option<Self> {
        let Verdict { balance, acidity, sweetness, bitterness, body, aroma, finish, .. } = shot.past.verdict;
        let score = |axis: Option<f64>| axis.filter(|score| (1.0..=5.0).contains(score)).unwrap_or(3.0);
        // In a cup that was liked, a bright or a dark note is its character.
        let faulted = !shot.liked();
        let sour = balance == Some(Balance::Sour) || faulted && score(acidity) >= 4.0 && score(sweetness) <= 2.5;
        let bitter = balance == Some(Balance::Bitter) || faulted && score(bitterness) >= 4.0;
        let hollow = [sweetness, aroma, finish].into_iter().all(|axis| score(axis) <= 2.0);
        match (sour, bitter, shot.extraction_percent()) {
            _ if shot.rating == Some(5.0) => None,
            (true, true, _) => Some(Self::Uneven),
            (true, ..) => Some(Self::Sour),
            (_, true, _) => Some(Self::Bitter),
            _ if !faulted => None,
            (.., Some(..18.0)) => Some(Self::Sour),
            (.., Some(23.0..)) => Some(Self::Bitter),
            _ if score(body) <= 2.0 => Some(Self::Thin),
            _ => hollow.then_some(Self::Sour),
        }
    }
}

/// What the person said of the cup, in short phrases.
pub fn notes(shot: &Shot) -> Vec<String> {
    let rating = shot.rating.map(|rating| format!("rated {rating}/5"));
    let Verdict { balance, acidity, sweetness, bitterness, body, aroma, finish, .. } = shot.past.verdict;
    let balance = match balance {
        Some(Balance::Sour) => Some("sour".into()),
        Some(Balance::Bitter) => Some("bitter".into()),
        Some(Balance::Balanced) | None => None,
    };
    let axes = ["acidity", "sweetness", "bitterness", "body", "aroma", "finish"].into_iter();
    let axes = axes.zip([acidity, sweetness, bitterness, body, aroma, finish]);
    let axes = axes.filter_map(|(axis, score)| Some(format!("{axis} {}/5", score.filter(|score| *score != 3.0)?)));
    rating.into_iter().chain(balance).chain(axes).collect()
}

/// Yield first, then temperature, then the grind if `grinder` allows it. `None` when none is left.
pub fn correct(case: &Case, lean: Lean, grinder: Option<&Grinder>) -> Option<Advice> {
    let last = case.last;
    let (sign, effect, reason) = match lean {
        Lean::Sour => (1.0, "a sweeter cup", "The cup points to too little extraction."),
        Lean::Bitter => (-1.0, "a smoother cup", "The cup points to too much extraction."),
        Lean::Thin => (-1.0, "more body", "A thin cup is too dilute."),
        Lean::Uneven => return None,
    };
    // A lever that was last pulled this way, and left the same fault, makes way for the next.
    let same_fault = case.recent().take_while(|shot| Lean::of(shot) == Some(lean)).last().unwrap_or(last);
    let opposite = case.recent().nth(1).filter(|before| {
        matches!(
            (Lean::of(before), lean),
            (Some(Lean::Sour), Lean::Bitter | Lean::Thin) | (Some(Lean::Bitter), Lean::Sour)
        )
    });

    let by_yield = last.yield_g.filter(|_| case.goal.yield_g.is_none()).and_then(|now| {
        let tried = same_fault.yield_g.is_some_and(|first| sign * (now / first - 1.0) > 0.7 * YIELD_STEP);
        let at_limit = last.ratio().is_some_and(|ratio| if sign > 0.0 { ratio >= 3.0 } else { ratio <= 1.5 });
        let overshot = opposite.and_then(|before| before.yield_g).filter(|before| sign * (before - now) >= 3.0);
        let to = overshot.map_or(now * (1.0 + sign * YIELD_STEP), |before| f64::midpoint(before, now)).round();
        (!tried && !at_limit && to != now.round()).then(|| change_yield(case, to, Confidence::Medium, effect))
    });
    let by_temperature = last.temperature_c.filter(|_| lean != Lean::Thin).and_then(|now| {
        let tried = same_fault.temperature_c.is_some_and(|first| sign * (now - first) >= 1.0);
        let overshot = opposite.and_then(|before| before.temperature_c).filter(|before| sign * (before - now) >= 1.0);
        let to = tenths(
            overshot.map_or(now + sign * TEMPERATURE_STEP_C, |before| f64::midpoint(before, now)).clamp(86.0, 96.0),
        );
        let direction = if sign > 0.0 { "hotter" } else { "cooler" };
        let summary = format!(
            "Brew {} °C {direction} ({} → {to} °C), expect {effect} in the same time.",
            tenths((to - now).abs()),
            tenths(now)
        );
        let mut advice = Advice::new(Change::Temperature, Confidence::Low, summary).with("direction", direction);
        advice.recipe.temperature_c = Some(to);
        (!tried && sign * (to - now) > 0.0).then_some(advice)
    });
    let by_grind = || Some(grind::nudge(case, grinder?, lean != Lean::Bitter));
    Some(by_yield.or(by_temperature).or_else(by_grind)?.inferring(reason))
}

pub fn change_yield(case: &Case, to_g: f64, confidence: Confidence, effect: &str) -> Advice {
    let from_g = case.last.yield_g.unwrap_or(to_g);
    let (forecast, fit) = time_to_reach(case, to_g).unzip();
    let expect = forecast.map_or_else(|| "expect".into(), |forecast| forecast.words() + " and");
    let summary = format!("Stop at {} g instead of {from_g:.0} g, {expect} {effect}.", tenths(to_g));
    let mut advice =
        Advice::new(Change::Yield, confidence, summary).with("direction", if to_g > from_g { "more" } else { "less" });
    advice.recipe.yield_g = Some(tenths(to_g));
    advice.figures.extend(forecast.into_iter().flat_map(ExpectedTime::figures));
    match fit.flatten() {
        Some(fit) => advice.with("flow_model_error_g", (fit.error_g * 100.0).round() / 100.0).inferring(format!(
            "The time comes from the poroelastic flow model, fitted to {} of this coffee with an error of {:.2} g.",
            counted(fit.shots, "shot"),
            fit.error_g
        )),
        None => advice,
    }
}

/// How long the last shot would take to another yield, and the fit if the flow model could be used.
pub fn time_to_reach(case: &Case, to_g: f64) -> Option<(ExpectedTime, Option<Fit>)> {
    const SCATTER: f64 = 0.06;
    const FITTED_SHOTS: usize = 5;
    let (now_s, now_g) = case.last.time_s.zip(case.last.yield_g)?;
    let cup = |shot: &Shot| Cup::under_steady_pressure(&shot.run.channels, shot.time_s?).filter(|_| !shot.channeled());
    let earlier = case.recent().take(FITTED_SHOTS).skip(1).filter_map(cup);
    let fit = cup(case.last).and_then(|last| Fit::to(&std::iter::once(last).chain(earlier).collect::<Vec<_>>()));
    let modelled = fit.and_then(|fit| Some((now_s + fit.seconds_for(to_g - now_g)?, fit)));
    let time_s = modelled.map_or_else(|| now_s * (to_g / now_g).powf(YIELD_EXPONENT), |(seconds, _)| seconds);
    let spread_s = (SCATTER * time_s).hypot(0.3 * (time_s - now_s));
    Some((ExpectedTime { time_s, spread_s }, modelled.map(|(_, fit)| fit)))
}
