//! Finds the charge in the bean curve.
//!
//! Cold beans bury the probe, which falls at once and levels off within a minute or so. Air cools a
//! drum over many minutes. So a fall is a charge if it is a *plunge*, faster than air can manage,
//! or a *dip*: gentler, but sudden, and already levelling off with no help from the controls.

use std::ops::Range;

use demitasse_sdk::Named;
use demitasse_sdk::contract::figures::Figure;
use demitasse_sdk::contract::roasts::{ChargeWatch, Roast, RoastEvent};
use demitasse_sdk::roasts::{CHARGE, FAN, HEAT, measured, round3};

use crate::curve::{Curve, GLITCH_S};

pub const LEAST_FALL_C: f64 = 8.0;
const ROOM_C: f64 = 20.0;
const KNEE_SPAN_S: f64 = 30.0;

const PLUNGE_SPAN_S: f64 = 10.0;
/// A drum with its door open and its fan at full loses about 7 % of its lead over the room in 10 s.
const PLUNGE_SHARE: f64 = 0.10;

const DIP_SPAN_S: f64 = 15.0;
/// The least fall over `DIP_SPAN_S` that stands clear of a probe's whole-degree steps.
const DIP_FALL_C: f64 = 4.0;
/// A fall is sudden if the one before it was at most this share of it, and has levelled off likewise.
const CALM_SHARE: f64 = 0.4;
const LEVELS_OFF_WITHIN_S: f64 = 60.0;
const CONTROL_LOOKBACK_S: f64 = 45.0;
const CONTROL_STEP_PERCENT: f32 = 20.0;

/// A roast turns this soon after the charge, and then climbs for at least so long and so far.
const TURNS_WITHIN_S: f64 = 180.0;
const ROAST_CLIMB_S: f64 = 180.0;
const ROAST_CLIMB_C: f64 = 15.0;
/// A climb is timed to this share of its height, so that a level top adds nothing.
const CLIMB_SHARE: f64 = 0.9;
/// A climb that takes longer is no more like a roast. It may be a preheat.
const FULL_ROAST_CLIMB_S: f64 = 480.0;

/// A sudden fall of the bean temperature.
struct Fall {
    knee: usize,
    /// The sample at which its shape showed it to be a charge, if it has.
    confirmed: Option<usize>,
    is_plunge: bool,
    /// Its steepest part, as a share of the lead over the room.
    strength: f64,
}

/// Every sudden fall in the samples before `end`, in order. Each confirmation uses only the samples up to it.
fn falls(curve: &Curve, end: usize, least_fall_c: f64) -> Vec<Fall> {
    let lead_c = |sample: usize| (curve.bean_c[sample] - ROOM_C).max(ROOM_C);
    let mut falls: Vec<Fall> = Vec::new();
    let mut steepest_c = 0.0;
    for sample in 1..end {
        let (fast_c, slow_c) = (curve.fall(sample, PLUNGE_SPAN_S), curve.fall(sample, DIP_SPAN_S));
        let is_plunge = fast_c >= least_fall_c.max(PLUNGE_SHARE * (lead_c(sample) + fast_c));
        let age_s = |fall: &Fall| curve.time_s[sample] - curve.time_s[fall.knee];
        let is_open = falls.last().is_some_and(|fall| age_s(fall) <= LEVELS_OFF_WITHIN_S);
        let is_known_plunge = is_open && falls.last().is_some_and(|fall| fall.is_plunge);

        // A plunge may interrupt a gentle fall, and gets a knee of its own.
        if (is_plunge && !is_known_plunge) || (!is_open && slow_c >= DIP_FALL_C) {
            let knee = curve.knee(sample, KNEE_SPAN_S);
            if is_plunge || curve.fall(knee, DIP_SPAN_S) <= CALM_SHARE * slow_c {
                falls.push(Fall { knee, confirmed: is_plunge.then_some(sample), is_plunge, strength: 0.0 });
                steepest_c = 0.0;
            }
        }
        let Some(fall) = falls.last_mut().filter(|fall| age_s(fall) <= LEVELS_OFF_WITHIN_S) else { continue };
        steepest_c = slow_c.max(steepest_c);
        fall.strength = steepest_c / lead_c(fall.knee);
        let is_deep = curve.bean_c[fall.knee] - curve.bean_c[sample] >= least_fall_c;
        if fall.confirmed.is_none() && is_deep && slow_c <= CALM_SHARE * steepest_c {
            fall.confirmed = Some(sample);
        }
    }
    falls
}

/// The pour: the knee as it looks once the fall is just deep enough to be real. Seen any earlier
/// it drifts towards the peak of the preheat, and any later it slides down the fall.
fn pour(curve: &Curve, fall: &Fall, least_fall_c: f64) -> usize {
    let mut peak_c = f64::NEG_INFINITY;
    let knee_s = curve.time_s[fall.knee];
    let deep = curve.between(knee_s - 2.0, knee_s + KNEE_SPAN_S - PLUNGE_SPAN_S).find(|&sample| {
        peak_c = peak_c.max(curve.bean_c[sample]);
        peak_c - curve.bean_c[sample] >= least_fall_c
    });
    deep.map_or(fall.knee, |deep| curve.knee(deep, KNEE_SPAN_S))
}

/// The sample at which the beans went in, with the benefit of hindsight: the likeliest fall that a
/// roast follows, else the first whose shape is proof enough.
pub fn find(curve: &Curve) -> Option<usize> {
    let falls = falls(curve, curve.len(), LEAST_FALL_C);
    let likeliest = batches(curve, &falls).max_by(|(_, one), (_, other)| one.total_cmp(other));
    let proven = falls.iter().filter(|fall| fall.confirmed.is_some() && turn(curve, fall).is_some());
    let fall = likeliest.map(|(fall, _)| fall).or_else(|| proven.min_by_key(|fall| !fall.is_plunge))?;
    Some(pour(curve, fall, LEAST_FALL_C))
}

/// The time of each plunge that a climb follows. A log of several batches has several.
pub fn plunges_s(curve: &Curve) -> Vec<f64> {
    let falls = falls(curve, curve.len(), LEAST_FALL_C);
    let plunges = batches(curve, &falls).filter(|(fall, _)| fall.is_plunge);
    plunges.map(|(fall, _)| curve.time_s[pour(curve, fall, LEAST_FALL_C)]).collect()
}

/// Each fall that a climb follows, with a score of how like a charge it is. The probe falls as hard when a batch
/// leaves, but an empty drum warms it again much sooner than beans do.
fn batches<'a>(curve: &'a Curve, falls: &'a [Fall]) -> impl Iterator<Item = (&'a Fall, f64)> {
    falls.iter().enumerate().filter_map(|(place, fall)| {
        let turn = turn(curve, fall)?;
        let later = curve.between(curve.time_s[turn] + ROAST_CLIMB_S, f64::INFINITY).next()?;
        let starts_a_roast = curve.bean_c[fall.knee] - curve.bean_c[turn] >= LEAST_FALL_C
            && (fall.confirmed.is_some() || eases(curve, fall.knee, turn))
            && curve.bean_c[later] - curve.bean_c[turn] >= ROAST_CLIMB_C;
        starts_a_roast.then(|| {
            let next_fall = falls[place..].iter().find(|next| next.confirmed.is_some() && next.knee > turn);
            let climb_s = climb_s(curve, turn..next_fall.map_or(curve.len(), |next| next.knee));
            (fall, fall.strength * (climb_s / FULL_ROAST_CLIMB_S).min(1.0).powi(2))
        })
    })
}

/// The lowest point after a fall, unless the curve goes on falling as it does when the roaster cools.
fn turn(curve: &Curve, fall: &Fall) -> Option<usize> {
    let knee_s = curve.time_s[fall.knee];
    let lowest = curve.lowest(curve.between(knee_s, knee_s + TURNS_WITHIN_S))?;
    (curve.time_s[lowest] < knee_s + TURNS_WITHIN_S - DIP_SPAN_S).then_some(lowest)
}

/// How long the curve takes from the first of these samples to near their top.
fn climb_s(curve: &Curve, samples: Range<usize>) -> f64 {
    let (start, end_s) = (samples.start, curve.time_s[samples.start] + 2.0 * FULL_ROAST_CLIMB_S);
    let readings = &curve.bean_c[start..samples.end.min(curve.between(f64::NEG_INFINITY, end_s).end)];
    let height_c = readings.iter().copied().fold(readings[0], f64::max) - readings[0];
    let steps = readings.iter().take_while(|&&reading| reading - readings[0] < CLIMB_SHARE * height_c).count();
    curve.time_s[start + steps] - curve.time_s[start]
}

/// Whether a fall does most of its way in its first half, as a probe settling on beans does.
fn eases(curve: &Curve, knee: usize, turn: usize) -> bool {
    let halfway_c = curve.reading_at(curve.time_s[knee].midpoint(curve.time_s[turn])).unwrap_or(f64::INFINITY);
    halfway_c - curve.bean_c[turn] <= (curve.bean_c[knee] - curve.bean_c[turn]) / 4.0
}

/// Looks for the charge as the log grows.
pub fn watch(roast: &Roast) -> ChargeWatch {
    let curve = Curve::of(roast);
    let configured_c = roast.details.number("auto_t0_drop_threshold_c").filter(|&threshold_c| threshold_c > 0.0);
    let threshold_c = configured_c.map_or(LEAST_FALL_C, |threshold_c| threshold_c.min(LEAST_FALL_C));
    let withdrawn = roast.events.iter().rfind(|event| event.kind == CHARGE).filter(|_| roast.mark(CHARGE).is_none());

    // The newest samples could be a glitch, so they only vouch for those before them.
    let voucher = |sample: usize| curve.between(curve.time_s[sample] + GLITCH_S, f64::INFINITY).next();
    let vouched = (0..curve.len()).rfind(|&sample| voucher(sample).is_some()).map_or(0, |last| last + 1);
    let found = falls(&curve, vouched, threshold_c).into_iter().find_map(|fall| {
        let knee_s = curve.time_s[fall.knee];
        let is_unexplained = || knee_s - curve.time_s[0] >= PLUNGE_SPAN_S && !controls_cooled(roast, &curve, knee_s);
        let counts = withdrawn.is_none_or(|event| knee_s > event.time_s) && (fall.is_plunge || is_unexplained());
        fall.confirmed.filter(|_| counts).map(|confirmed| (pour(&curve, &fall, threshold_c), confirmed))
    });

    let recent = curve.between(curve.time_s.last().map_or(0.0, |now_s| now_s - LEVELS_OFF_WITHIN_S), f64::INFINITY);
    let peak_c = found.map(|(knee, _)| curve.bean_c[knee]).or(curve.bean_c[recent].iter().copied().reduce(f64::max));
    let detected_c = found.map(|(_, confirmed)| curve.bean_c[confirmed]);
    let drop_c = peak_c.zip(detected_c.or(curve.bean_c.last().copied())).map(|(peak_c, now_c)| peak_c - now_c);
    let shared = [
        measured("charge_temperature_c", peak_c, "no reading yet"),
        measured("detected_bean_temperature_c", detected_c, "no charge yet"),
        Figure::new("drop_threshold_c", threshold_c),
    ];
    let charge = found.map(|(knee, confirmed)| {
        let (time_s, confirmed_s) = (curve.time_s[knee], curve.time_s[voucher(confirmed).unwrap_or(confirmed)]);
        let evidence = [
            Figure::new("source", "auto_t0"),
            measured("drop_c", drop_c, "no reading yet"),
            // RoastPilot's name for the peak before the fall.
            Figure::new("turning_point_monotonic_seconds", round3(time_s)),
            Figure::new("confirmed_at_monotonic_seconds", round3(confirmed_s)),
            Figure::new("confirmed_at_utc", roast.utc(confirmed_s)),
        ];
        RoastEvent { kind: CHARGE.into(), time_s, payload: [&shared[..], &evidence].concat() }
    });
    ChargeWatch { charge, status: [&shared[..], &[measured("current_drop_c", drop_c, "no reading yet")]].concat() }
}

/// Whether the heat was cut or the fan raised just before a fall began.
fn controls_cooled(roast: &Roast, curve: &Curve, knee_s: f64) -> bool {
    // The knee can be placed a sample or two before its cause.
    let samples = curve.between(knee_s - CONTROL_LOOKBACK_S, knee_s + 3.0);
    [(HEAT, 1.0), (FAN, -1.0)].into_iter().any(|(name, warming)| {
        let levels = roast.channel(name).map_or(&[][..], |levels| &levels[samples.clone()]);
        levels.last().is_some_and(|now| levels.iter().any(|earlier| (earlier - now) * warming >= CONTROL_STEP_PERCENT))
    })
}
