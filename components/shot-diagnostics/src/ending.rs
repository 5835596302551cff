//! Why each phase and the shot ended. Newer logs say; for the rest it is inferred, or unknown.

use std::ops::Range;

use demitasse_sdk::Named;
use demitasse_sdk::contract::figures::Figure;

use crate::facts;
use crate::sheet::Sheet;
use crate::signals::{Series, Signals, Stage};

/// Machines stop early by up to this much, to allow for the last drips.
const STOP_AHEAD_G: f64 = 3.0;
/// People type round durations, and no other stop favours them.
const ROUND_S: f64 = 5.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Ending<'a> {
    Logged(&'a str),
    Inferred(&'a str),
    Unknown,
}

impl<'a> Ending<'a> {
    pub fn reason(self) -> &'a str {
        match self {
            Self::Logged(reason) | Self::Inferred(reason) => reason,
            Self::Unknown => "unknown",
        }
    }

    pub fn describe(self, sheet: &mut Sheet) {
        sheet.figure("ended_by", self.reason());
        if let Self::Inferred(_) = self {
            sheet.figure("ended_by_inferred", true);
        }
    }

    fn logged_or(details: &'a [Figure], infer: impl FnOnce() -> Option<&'static str>) -> Self {
        match details.text("ended_by") {
            Some(reason) if details.flag("ended_by_inferred") == Some(true) => Self::Inferred(reason),
            Some(reason) => Self::Logged(reason),
            None => infer().map_or(Self::Unknown, Self::Inferred),
        }
    }
}

pub fn of_shot<'a>(signals: &Signals<'a>) -> Ending<'a> {
    Ending::logged_or(signals.details, || {
        let last = signals.stages.last().filter(|_| !facts::lacks_end(signals))?;
        let (final_g, target_g) = (facts::final_weight_g(signals).ok(), signals.details.number("target_weight_g"));
        let weight_stop_armed = signals.details.flag("weight_stop_armed");
        let has_tail = signals.pumping.end < signals.time.len();
        // A GaggiMate waits for the last drips unless a person stopped it.
        if weight_stop_armed.is_some() && final_g.is_some() && !has_tail && has_scale_to_the_end(signals) {
            return Some("manual");
        }
        if final_g.zip(target_g).is_some_and(|(grams, target)| grams >= target - STOP_AHEAD_G) {
            return Some("weight");
        }
        let met =
            stop_met(signals, last.details, &last.samples).or(stop_met(signals, signals.details, &signals.pumping));
        if met.is_some() || target_g.is_some() || knows_stops(last) {
            return met;
        }
        match (weight_stop_armed?, lasted_a_round_time(signals, &last.samples)) {
            (true, false) if has_tail => Some("weight"),
            (false, true) => Some("duration"),
            _ => None,
        }
    })
}

/// For any phase but the last, which ends as the shot does.
pub fn of_phase<'a>(signals: &Signals, stage: &Stage<'a>) -> Ending<'a> {
    Ending::logged_or(stage.details, || {
        if knows_stops(stage) {
            stop_met(signals, stage.details, &stage.samples)
        } else {
            let is_filled = stage.named_preinfusion && ends_as_pressure_climbs(signals, &stage.samples);
            (is_filled && !lasted_a_round_time(signals, &stage.samples)).then_some("pressure")
        }
    })
}

fn has_scale_to_the_end(signals: &Signals) -> bool {
    signals.weight.is_ok() && signals.details.number("scale_lost_s").is_none()
}

fn knows_stops(stage: &Stage) -> bool {
    stage.details.iter().any(|figure| figure.name.starts_with("stop_"))
}

/// The stop, of those in the profile, that the readings had met when a stretch ended.
fn stop_met(signals: &Signals, stops: &[Figure], samples: &Range<usize>) -> Option<&'static str> {
    // The stop fell between the last sample and the next.
    let around = [samples.clone().last()?, samples.end.min(signals.time.len() - 1)];
    let passed = |stop: &str, series: Series, is_past: &dyn Fn(f64, f64) -> bool| {
        let (Some(limit), Ok(values)) = (stops.number(stop), series) else { return false };
        around.iter().any(|&at| is_past(values[at].into(), limit))
    };
    let (above, below) = (|value, limit| value >= limit - 0.15, |value, limit| value <= limit + 0.15);
    let pumped_ml = match signals.water_pumped {
        Ok(water) => Ok(f64::from(water[around[1]] - water[samples.start.saturating_sub(1)])),
        Err(_) => signals.integral(signals.pump_flow, samples),
    };
    if stops.number("stop_duration_s").is_some_and(|limit| is_about(real_length_s(signals, samples), limit)) {
        Some("duration")
    } else if passed("stop_weight_g", signals.weight, &|grams, limit| grams >= (limit - STOP_AHEAD_G).max(0.8 * limit))
    {
        Some("weight")
    } else if passed("stop_pressure_above_bar", signals.pressure, &above)
        || passed("stop_pressure_below_bar", signals.pressure, &below)
    {
        Some("pressure")
    } else if passed("stop_flow_above_ml_s", signals.pump_flow, &above)
        || passed("stop_flow_below_ml_s", signals.pump_flow, &below)
    {
        Some("flow")
    } else {
        (pumped_ml.ok()? >= 0.9 * stops.number("stop_water_ml")?).then_some("water_pumped")
    }
}

/// A clock that counts samples runs slow; the shot's duration shows by how much.
fn real_length_s(signals: &Signals, samples: &Range<usize>) -> f64 {
    const UNLOGGED_S: f64 = 0.4;
    let stretch = facts::duration_s(signals) / (signals.time_at(signals.time.len()) + UNLOGGED_S);
    signals.length_s(samples) * stretch.clamp(1.0, 1.25)
}

fn is_about(length_s: f64, expected_s: f64) -> bool {
    (length_s - expected_s).abs() <= 0.28 + 0.003 * expected_s
}

fn lasted_a_round_time(signals: &Signals, samples: &Range<usize>) -> bool {
    let length_s = real_length_s(signals, samples);
    is_about(length_s, (length_s / ROUND_S).round().max(1.0) * ROUND_S)
}

fn ends_as_pressure_climbs(signals: &Signals, samples: &Range<usize>) -> bool {
    let (Ok(pressure), Some(last)) = (signals.pressure, samples.clone().last()) else { return false };
    let second_before = last.saturating_sub(signals.samples_in(1.0)).max(samples.start);
    pressure[last] - pressure[second_before] >= 0.8
}
