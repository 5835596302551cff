//! Where the machine did not run the shot as its profile meant.

use demitasse_sdk::Named;
use demitasse_sdk::contract::figures::Finding;

use super::{remark, warning};
use crate::ending::Ending;
use crate::signals::{Signals, Stage};
use crate::{extraction, facts};

const COLD_BY_C: f64 = 4.0;
const SKIPPED_UNDER_S: f64 = 0.6;
/// The last drips never come to this much.
const OVERRUN_G: f64 = 5.0;

pub fn low_temperature(signals: &Signals) -> Option<Finding> {
    let shortfall = -extraction::temperature_errors(signals).mean().ok()?;
    let message = "The water was well below its target; the machine may not have warmed up.";
    (shortfall >= COLD_BY_C).then(|| warning("low_temperature", None, message, &[("below_target_c", shortfall)]))
}

/// Many profiles have phases that are meant to fall away, so only those that wet the puck count.
pub fn skipped_phase(signals: &Signals) -> Option<Finding> {
    let (first, (_, all_but_last)) = (signals.stages.first()?, signals.stages.split_last()?);
    let is_brief = |stage: &Stage| signals.length_s(&stage.samples) < SKIPPED_UNDER_S;
    let is_wetted = signals.stages.iter().any(|stage| stage.named_preinfusion && !is_brief(stage));
    if first.number > 0 && !is_wetted {
        return Some(warning("skipped_phase", Some(0.0), "The profile's first phase did not run.", &[]));
    }
    let skipped = all_but_last.iter().find(|stage| stage.named_preinfusion && is_brief(stage))?;
    let message = format!("The phase '{:.60}' ended as it began, because its stop was already met.", skipped.name);
    let report = if is_wetted { remark } else { warning };
    Some(report("skipped_phase", Some(signals.time_at(skipped.samples.start)), &message, &[]))
}

pub fn time_limit(signals: &Signals, ending: Ending) -> Option<Finding> {
    let details = signals.details;
    let wanted_weight = details.flag("weight_stop_armed") == Some(true) || details.number("target_weight_g").is_some();
    let grams = facts::final_weight_g(signals).ok().filter(|_| wanted_weight && ending.reason() == "duration")?;
    let message = "The profile's time ran out before its weight was reached.";
    Some(warning("time_limit", facts::pump_off_s(signals).ok(), message, &[("final_weight_g", grams)]))
}

pub fn stop_overrun(signals: &Signals) -> Option<Finding> {
    let (grams, target) = (facts::final_weight_g(signals).ok()?, signals.details.number("target_weight_g")?);
    let message = "The shot ran on well past its weight stop. See that the scale was connected.";
    let evidence = [("final_weight_g", grams), ("target_weight_g", target)];
    (grams - target > OVERRUN_G.max(0.15 * target))
        .then(|| warning("stop_overrun", facts::pump_off_s(signals).ok(), message, &evidence))
}
