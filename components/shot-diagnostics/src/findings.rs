//! The few things that a person should hear about. A good shot has none.

use demitasse_sdk::Named;
use demitasse_sdk::contract::figures::{Figure, Finding, Severity};

use crate::channeling::Channeling;
use crate::ending::Ending;
use crate::kind::Kind;
use crate::sheet::rounded;
use crate::signals::Signals;
use crate::{extraction, facts};

/// From here up, the profile is after espresso's pressure.
const ESPRESSO_BAR: f64 = 5.5;
const CHOKED_ML_S: f64 = 0.4;
const CHOKED_FOR_S: f64 = 10.0;
const GUSHING_ML_S: f64 = 4.5;
/// Under flow control a gusher shows as a puck that holds less than this.
const GUSHING_BAR: f64 = 2.5;
const COLD_BY_C: f64 = 4.0;

pub fn list(signals: &Signals, kind: Kind, channeling: &Channeling, ending: Ending) -> Vec<Finding> {
    if kind != Kind::Coffee && kind != Kind::Unknown {
        return Vec::new();
    }
    let all = [
        flow_fault(signals),
        low_temperature(signals),
        channel(signals, channeling),
        scale_dropout(signals),
        time_limit(signals, ending),
    ];
    let mut findings: Vec<_> = all.into_iter().flatten().collect();
    findings.sort_by(|a, b| a.at_s.unwrap_or(-1.0).total_cmp(&b.at_s.unwrap_or(-1.0)));
    findings
}

fn warning(name: &str, at_s: Option<f64>, message: &str, evidence: &[(&str, f64)]) -> Finding {
    Finding {
        name: name.into(),
        severity: Severity::Warning,
        at_s: at_s.map(|seconds| seconds as f32),
        message: message.into(),
        evidence: evidence.iter().map(|&(name, number)| Figure::new(name, rounded(number, 1))).collect(),
    }
}

fn channel(signals: &Signals, channeling: &Channeling) -> Option<Finding> {
    let rise = channeling.strongest().filter(|rise| rise.risk().is_indicated())?;
    let message = "The puck suddenly let more through, which may be a channel.";
    let finding = warning("channeling", Some(signals.time_at(rise.sample)), message, &[]);
    Some(Finding { evidence: rise.evidence().into(), ..finding })
}

fn flow_fault(signals: &Signals) -> Option<Finding> {
    let (steady, brew) = (&signals.steady, &signals.brew);
    let pressure = signals.measure(signals.pressure, steady).mean().ok()?;
    let pump_flow = signals.measure(signals.pump_flow, steady).mean().ok()?;
    // A pump that pushes against a relief valve still counts its water, so the scale knows better.
    let flow = extraction::pour_rates(signals, steady).mean().unwrap_or(pump_flow);
    let allowed_bar = signals.measure(signals.target_pressure, brew).max().unwrap_or(0.0);
    let evidence = [("avg_pressure_bar", pressure), ("avg_flow_ml_s", flow)];
    let is_gushing = flow >= GUSHING_ML_S || (pressure < GUSHING_BAR && flow >= 1.0);
    if pressure >= ESPRESSO_BAR && flow < CHOKED_ML_S && signals.length_s(steady) >= CHOKED_FOR_S {
        Some(warning("choked", None, "The puck let almost nothing through at full pressure.", &evidence))
    } else if allowed_bar >= ESPRESSO_BAR && is_gushing && signals.length_s(brew) >= 2.0 {
        Some(warning("gusher", None, "The puck gave little resistance.", &evidence))
    } else {
        None
    }
}

fn low_temperature(signals: &Signals) -> Option<Finding> {
    let shortfall = -extraction::temperature_errors(signals).mean().ok()?;
    let message = "The water was well below its target; the machine may not have warmed up.";
    (shortfall >= COLD_BY_C).then(|| warning("low_temperature", None, message, &[("below_target_c", shortfall)]))
}

fn scale_dropout(signals: &Signals) -> Option<Finding> {
    let lost_s = signals.details.number("scale_lost_s")?;
    Some(warning("scale_dropout", Some(lost_s), "The scale dropped out, so later weights may be too low.", &[]))
}

fn time_limit(signals: &Signals, ending: Ending) -> Option<Finding> {
    let details = signals.details;
    let wanted_weight = details.flag("weight_stop_armed") == Some(true) || details.number("target_weight_g").is_some();
    let grams = facts::final_weight_g(signals).ok().filter(|_| wanted_weight && ending.reason() == "duration")?;
    let message = "The profile's time ran out before its weight was reached.";
    Some(warning("time_limit", facts::pump_off_s(signals).ok(), message, &[("final_weight_g", grams)]))
}
