//! How the puck met what the profile asked of it.

use demitasse_sdk::contract::figures::Finding;

use super::{remark, warning};
use crate::channeling::Channeling;
use crate::kind::{PUCK_BAR, held_pressure};
use crate::signals::{Series, Signals};
use crate::{extraction, facts};

/// From here up, the profile is after espresso's pressure.
const ESPRESSO_BAR: f64 = 5.5;
/// A pump that has no target is held back by the puck from here up.
const FULL_BAR: f64 = 8.0;
const CHOKED_ML_S: f64 = 0.4;
const CHOKED_FOR_S: f64 = 10.0;
const STARVED_FOR_S: f64 = 12.0;
const GUSHING_ML_S: f64 = 4.5;
/// At full pressure, this fills a usual cup in about 12 s.
const FAST_ML_S: f64 = 3.0;
/// A larger cup is filter coffee or tea, whose bed is meant to hold no pressure.
const LARGEST_ESPRESSO_G: f64 = 100.0;

/// One of `choked`, `too_fine`, `gusher` and `too_coarse`.
pub fn grind(signals: &Signals) -> Option<Finding> {
    let (steady, brew) = (&signals.steady, &signals.brew);
    let pressure = signals.measure(signals.pressure, steady).mean().ok()?;
    let pump_flow = signals.measure(signals.pump_flow, steady).mean().ok()?;
    // A pump that pushes against a relief valve still counts its water, so the scale knows better.
    let flow = extraction::pour_rates(signals, steady).mean().unwrap_or(pump_flow);
    let evidence = [("avg_pressure_bar", pressure), ("avg_flow_ml_s", flow)];
    if pressure >= ESPRESSO_BAR && flow < CHOKED_ML_S && signals.length_s(steady) >= CHOKED_FOR_S {
        return Some(warning("choked", None, "The puck let almost nothing through at full pressure.", &evidence));
    }
    if let Some(too_fine) = too_fine(signals) {
        return Some(too_fine);
    }
    let gusher = || warning("gusher", None, "The puck gave little resistance.", &evidence);
    if has_collapsed(signals) {
        return Some(gusher());
    }
    let allowed_bar = signals.measure(signals.target_pressure, brew).max().ok()?;
    if allowed_bar < ESPRESSO_BAR || signals.length_s(brew) < 2.0 {
        return None;
    }
    let pump_set_the_flow = steady.clone().filter(|&at| signals.is_flow_bound(at)).count() * 2 > steady.len();
    let is_weak = pressure < f64::from(PUCK_BAR) && flow >= 1.0;
    let peak_bar = signals.measure(signals.pressure, brew).max().ok()?;
    if flow >= GUSHING_ML_S && !pump_set_the_flow || is_weak && flow >= FAST_ML_S {
        Some(gusher())
    } else if is_weak {
        Some(warning("too_coarse", None, "The puck held almost no pressure at the profile's flow.", &evidence))
    } else if pressure >= FULL_BAR && flow >= FAST_ML_S && !pump_set_the_flow {
        Some(warning("too_coarse", None, "The coffee ran fast at full pressure.", &evidence))
    } else if pump_set_the_flow && peak_bar < allowed_bar / 2.0 {
        let message = "The puck held under half of the pressure that the profile allows. Some like it so.";
        Some(remark("too_coarse", None, message, &[("peak_pressure_bar", peak_bar), ("allowed_bar", allowed_bar)]))
    } else {
        None
    }
}

fn too_fine(signals: &Signals) -> Option<Finding> {
    let starved: Vec<_> = signals.pumping.clone().filter(|&at| is_starved(signals, at)).collect();
    let held_s: f64 = starved.iter().map(|&at| signals.length_s(&(at..at + 1))).sum();
    let flow = starved.iter().map(|&at| value(signals.pump_flow, at)).sum::<f64>() / starved.len() as f64;
    let message = "The puck held the pump at its pressure limit, well short of the flow that it should have had.";
    (held_s >= STARVED_FOR_S).then(|| {
        warning("too_fine", Some(signals.time_at(starved[0])), message, &[("held_s", held_s), ("flow_ml_s", flow)])
    })
}

/// Whether the pump pushes as hard as it may, and little comes through.
fn is_starved(signals: &Signals, at: usize) -> bool {
    /// A higher target for the flow is only a cap.
    const LARGEST_AIM_ML_S: f64 = 2.5;
    let (bar, target_flow) = (value(signals.pressure, at), value(signals.target_flow, at));
    let is_aim = target_flow > 0.0 && target_flow <= LARGEST_AIM_ML_S;
    let slow_ml_s = if is_aim { (0.7 * target_flow).min(1.0) } else { 0.7 };
    let is_pushing = signals.is_pressure_bound(at) || target_flow > 0.0 || bar >= FULL_BAR;
    bar >= ESPRESSO_BAR && is_pushing && value(signals.pump_flow, at) < slow_ml_s
}

fn value(series: Series, at: usize) -> f64 {
    series.map_or(0.0, |values| values[at].into())
}

pub fn collapse(signals: &Signals) -> Option<Finding> {
    let message =
        "The cup filled before the puck held any pressure. Check the dose and the basket, and grind much finer.";
    let held_bar = held_pressure(signals).filter(|_| has_collapsed(signals))?;
    Some(warning("collapsed_puck", None, message, &[("peak_pressure_bar", held_bar.into())]))
}

fn has_collapsed(signals: &Signals) -> bool {
    let pour_g_s = facts::final_weight_g(signals)
        .ok()
        .filter(|grams| *grams <= LARGEST_ESPRESSO_G)
        .map_or(0.0, |grams| grams / signals.length_s(&signals.pumping).max(1.0));
    pour_g_s >= FAST_ML_S && held_pressure(signals).is_some_and(|bar| bar < PUCK_BAR)
}

pub fn channel(signals: &Signals, channeling: &Channeling) -> Option<Finding> {
    let rise = channeling.strongest().filter(|rise| rise.risk().is_indicated())?;
    let message = "The puck suddenly let more through, which may be a channel.";
    let finding = warning("channeling", Some(signals.time_at(rise.sample)), message, &[]);
    Some(Finding { evidence: rise.evidence().into(), ..finding })
}
