//! Warnings about a roast.

use demitasse_sdk::contract::figures::{Figure, Finding, Severity};
use demitasse_sdk::roasts::{minutes, round3};

use crate::curve::Curve;
use crate::milestones::Milestones;

/// Marks normally lead the probe by a few seconds.
const MARK_TOLERANCE_S: f64 = 8.0;
/// The late roast begins this long before first crack or, if that is not marked, at this temperature.
const BEFORE_CRACK_S: f64 = 30.0;
const LATE_ROAST_C: f64 = 175.0;
/// Cutting the heat for the drop is no crash.
const BEFORE_DROP_S: f64 = 20.0;
const CRASH_SPAN_S: f64 = 45.0;
/// Rates in °C a minute. A probe that reads whole degrees wobbles by about 1.5.
const CRASH_LOSS: f64 = 4.0;
const FLICK_GAIN: f64 = 3.0;
const STALL_RATE: f64 = 0.5;

fn warning(name: &str, at_s: f64, message: String, evidence: &[(&str, f64)]) -> Finding {
    let evidence = evidence.iter().map(|&(name, value)| Figure::new(name, round3(value))).collect();
    Finding { name: name.into(), severity: Severity::Warning, at_s: Some(at_s as f32), message, evidence }
}

pub fn charge_mark_off(marked: &Milestones, detected: &Milestones) -> Option<Finding> {
    let (marked_s, detected_s) = (marked.charge_s?, detected.charge_s?);
    let late_s = marked_s - detected_s;
    (late_s.abs() > MARK_TOLERANCE_S).then(|| {
        let message = format!(
            "The curve falls {:.0} s {} the charge mark, so times counted from the mark are off by that much.",
            late_s.abs(),
            if late_s > 0.0 { "before" } else { "after" }
        );
        warning("charge_mark_off", detected_s, message, &[("marked_s", marked_s), ("detected_s", detected_s)])
    })
}

/// The first crash, flick and stall of the rate of rise around first crack and after it.
pub fn late_roast(curve: &Curve, rates: &[f64], best: &Milestones, end_s: Option<f64>) -> Vec<Finding> {
    let (Some(charge_s), Some(turn_s)) = (best.charge_s, best.turning_point_s) else { return Vec::new() };
    let roast = curve.between(turn_s, end_s.map_or(f64::INFINITY, |end_s| end_s - BEFORE_DROP_S));
    let is_early = |&sample: &usize| match best.first_crack_s {
        Some(crack_s) => curve.time_s[sample] < crack_s - BEFORE_CRACK_S,
        None => curve.bean_c[sample] < LATE_ROAST_C,
    };
    let late: Vec<usize> = roast.skip_while(is_early).collect();
    let when = |sample: usize| minutes(curve.time_s[sample] - charge_s);
    let change = |name, from: usize, to: usize, verb: &str, taste: &str| {
        let (before, after) = (rates[from], rates[to]);
        let message =
            format!("From {} the rate of rise {verb} from {before:.1} to {after:.1} °C/min, {taste}.", when(from));
        warning(name, curve.time_s[from], message, &[("from_c_per_min", before), ("to_c_per_min", after)])
    };

    let crash = late.iter().find_map(|&from| {
        let to = curve.between(curve.time_s[from], curve.time_s[from] + CRASH_SPAN_S).next_back()?;
        let is_crash = rates[from] - rates[to] >= CRASH_LOSS && rates[to] <= rates[from] / 2.0;
        (is_crash && Some(&to) <= late.last())
            .then(|| change("ror_crash", from, to, "crashed", "which can taste baked"))
    });
    let mut low = late.first().copied().unwrap_or_default();
    let risen = late.iter().position(|&sample| {
        low = if rates[sample] <= rates[low] { sample } else { low };
        rates[sample] - rates[low] >= FLICK_GAIN
    });
    let peak = risen.and_then(|risen| late[risen..].iter().max_by(|&&a, &&b| rates[a].total_cmp(&rates[b])));
    let flick = peak.map(|&peak| change("ror_flick", low, peak, "flicked up", "which can taste roasty"));
    let stall = late.iter().find(|&&sample| rates[sample] < STALL_RATE).map(|&sample| {
        let message = format!("At {} the beans stopped rising, at {:.0} °C.", when(sample), curve.bean_c[sample]);
        warning("stall", curve.time_s[sample], message, &[("ror_c_per_min", rates[sample])])
    });
    [crash, flick, stall].into_iter().flatten().collect()
}
