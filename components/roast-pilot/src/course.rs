//! The bean curve of a plan, one value a second from the charge: from a log, or drawn through a few targets.

use std::ops::RangeInclusive;

use demitasse_sdk::Named;
use demitasse_sdk::contract::figures::Figure;
use demitasse_sdk::contract::roasts::Roast;
use demitasse_sdk::roasts::{BEAN, CHARGE, DROP, ENVIRONMENT, FAN, FIRST_CRACK, HEAT, minutes};

use crate::PlanError;

const LENGTH_S: RangeInclusive<f64> = 240.0..=1800.0;
const TURNS_WITHIN_S: usize = 240;
const LONGEST_GAP_S: f64 = 60.0;
const SMOOTHING_S: usize = 30;
/// A Hottop's probe falls to this share of the charge temperature, this fast.
const DIP: (f64, f64) = (0.34, 20.0);
/// The drum's stored heat then lifts it by so many degrees, this fast.
const REBOUND: (f64, f64) = (45.0, 170.0);
const USUAL_CHARGE_C: f64 = 180.0;
const USUAL_FIRST_CRACK_C: f64 = 180.0;
const USUAL_DEVELOPMENT_PERCENT: f64 = 20.0;

#[derive(Default)]
pub struct Course {
    pub bean_c: Vec<f64>,
    pub first_crack_s: Option<f64>,
    /// These four are known only from a Hottop's log: another roaster's mean nothing here.
    pub heat: Option<Vec<f64>>,
    pub fan: Option<Vec<f64>>,
    pub preheat: Option<f64>,
    pub env_c: Option<Vec<f64>>,
}

impl Course {
    pub fn of_log(roast: &Roast) -> Result<Self, PlanError> {
        let (Some(charge_s), Some(drop_s)) = (roast.mark_s(CHARGE), roast.mark_s(DROP)) else {
            return Err(invalid("That roast has no charge or no drop. Choose a finished one."));
        };
        let seconds = whole_seconds(drop_s - charge_s)?;
        let inside = roast.time_s.iter().copied().filter(|time_s| (charge_s..drop_s).contains(time_s));
        let times: Vec<_> = [charge_s].into_iter().chain(inside).chain([drop_s]).collect();
        let has_gap = times.windows(2).any(|pair| pair[1] - pair[0] > LONGEST_GAP_S);
        let series = |name| (0..=seconds).map(|second| between(roast, name, charge_s + second as f64)).collect();
        let bean_c: Option<Vec<f64>> = series(BEAN);
        let bean_c = bean_c.filter(|_| !has_gap).ok_or_else(|| {
            invalid("That roast has over a minute without bean readings between charge and drop. Choose another.")
        })?;

        let is_hottop = match roast.details.text("machine") {
            Some(machine) => machine.to_lowercase().contains("hottop"),
            None => roast.details.text("format").is_none_or(|format| format.starts_with("roastpilot")),
        };
        let own = |name| series(name).filter(|_| is_hottop);
        let heat = own(HEAT).filter(|heat: &Vec<f64>| heat.iter().any(|level| *level > 0.0));
        Ok(Self {
            bean_c: smoothed(&bean_c),
            first_crack_s: roast
                .mark_s(FIRST_CRACK)
                .filter(|at| (charge_s..drop_s).contains(at))
                .map(|at| at - charge_s),
            preheat: heat.as_ref().and(between(roast, HEAT, charge_s - 30.0)),
            fan: heat.as_ref().and(own(FAN)),
            env_c: own(ENVIRONMENT),
            heat,
        })
    }

    pub fn through(targets: &[Figure]) -> Result<Self, PlanError> {
        let (Some(crack_s), Some(drop_c)) = (targets.number("first_crack_s"), targets.number("drop_c")) else {
            return Err(invalid("A plan needs a past roast, or both first_crack_s (from the charge) and drop_c."));
        };
        let charge_c = target(targets, "charge_c", 70.0..=250.0)?.unwrap_or(USUAL_CHARGE_C);
        let crack_c = target(targets, "first_crack_c", 160.0..=215.0)?.unwrap_or(USUAL_FIRST_CRACK_C);
        if drop_c <= crack_c {
            return Err(invalid(format!("drop_c must be above first crack, which is planned at {crack_c} °C.")));
        }
        let share = development_percent(targets)?.unwrap_or(USUAL_DEVELOPMENT_PERCENT) / 100.0;
        let seconds = whole_seconds(crack_s / (1.0 - share))?;

        let start_c = DIP.0 * charge_c;
        let unforced = |time_s: f64| {
            start_c + (charge_c - start_c) * (-time_s / DIP.1).exp() + REBOUND.0 * (1.0 - (-time_s / REBOUND.1).exp())
        };
        let rise = (crack_c - unforced(crack_s)) / crack_s;
        // After first crack the rate of rise changes evenly, and never falls below half its mean.
        let developing_s = seconds as f64 - crack_s;
        let mean_rise = (drop_c - crack_c) / developing_s;
        let first_rise = rise.min(1.5 * mean_rise);
        let bean_c = |time_s: f64| match time_s - crack_s {
            ..0.0 => unforced(time_s) + rise * time_s,
            after_s => crack_c + after_s * (first_rise + (mean_rise - first_rise) * after_s / developing_s),
        };
        let bean_c = (0..=seconds).map(|second| bean_c(second as f64)).collect();
        Ok(Self { bean_c, first_crack_s: Some(crack_s), ..Self::default() })
    }

    pub fn drop_s(&self) -> usize {
        self.bean_c.len() - 1
    }

    pub fn turning_point_s(&self) -> usize {
        (0..TURNS_WITHIN_S).min_by(|a, b| self.bean_c[*a].total_cmp(&self.bean_c[*b])).unwrap_or_default()
    }

    /// The mean rate of rise over `span_s` from `from_s`, or over the last such span.
    pub fn rise(&self, from_s: usize, span_s: usize) -> f64 {
        let to_s = (from_s + span_s).min(self.drop_s());
        (self.bean_c[to_s] - self.bean_c[to_s - span_s]) / span_s as f64
    }
}

pub fn development_percent(targets: &[Figure]) -> Result<Option<f64>, PlanError> {
    target(targets, "development_percent", 5.0..=40.0)
}

fn target(targets: &[Figure], name: &str, range: RangeInclusive<f64>) -> Result<Option<f64>, PlanError> {
    match targets.number(name) {
        Some(value) if !range.contains(&value) => {
            Err(invalid(format!("{name} must be from {} to {}, not {value}.", range.start(), range.end())))
        }
        value => Ok(value),
    }
}

pub fn invalid(message: impl Into<String>) -> PlanError {
    PlanError::Invalid(message.into())
}

fn whole_seconds(length_s: f64) -> Result<usize, PlanError> {
    if LENGTH_S.contains(&length_s) {
        return Ok(length_s.round() as usize);
    }
    let [length, shortest, longest] = [length_s, *LENGTH_S.start(), *LENGTH_S.end()].map(minutes);
    Err(PlanError::OutOfReach(format!("It lasts {length} from charge to drop. Plan {shortest} to {longest}.")))
}

/// A channel between its samples, and level beyond them.
fn between(roast: &Roast, channel: &str, time_s: f64) -> Option<f64> {
    let Some(before) = roast.sample_at(time_s) else { return roast.reading(channel, 0) };
    let (from, Some(to)) = (roast.reading(channel, before)?, roast.reading(channel, before + 1)) else {
        return roast.reading(channel, before);
    };
    Some(from + (to - from) * (time_s - roast.time_s[before]) / (roast.time_s[before + 1] - roast.time_s[before]))
}

/// Takes out whole-degree steps with a local parabola, which is narrow in the dip and so keeps its shape.
fn smoothed(values: &[f64]) -> Vec<f64> {
    let around = |at: usize| {
        let reach = SMOOTHING_S.min(at / 3).min(values.len() - 1 - at);
        let weight = |other: usize| (3 * reach * (reach + 1)) as f64 - 1.0 - 5.0 * at.abs_diff(other).pow(2) as f64;
        let window = at - reach..=at + reach;
        window.clone().map(|other| weight(other) * values[other]).sum::<f64>() / window.map(weight).sum::<f64>()
    };
    (0..values.len()).map(around).collect()
}
