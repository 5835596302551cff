//! Tells a coffee from the other runs that a machine logs. A name counts only where the data agrees,
//! since "Swiss Water decaf" is a coffee.

use std::ops::RangeInclusive;

use demitasse_sdk::Named;

use crate::facts;
use crate::signals::{Signals, has_word, mentions};

/// Any puck holds more than this at some point, unless it is ground for filter coffee.
pub const PUCK_BAR: f32 = 2.5;
const EMPTY_CUP_G: f64 = 3.0;
const ESPRESSO_G: RangeInclusive<f64> = 10.0..=100.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Coffee,
    Flush,
    Backflush,
    /// Tea too.
    Water,
    Unknown,
}

impl Kind {
    pub fn name(self) -> &'static str {
        ["coffee", "flush", "backflush", "water", "unknown"][self as usize]
    }
}

/// The kind of run, and why.
pub fn classify(signals: &Signals) -> (Kind, &'static str) {
    let name = signals.details.text("profile_name").unwrap_or_default();
    let named_cleaning =
        mentions(name, &["flush", "descal", "rinse", "purge"]) || has_word(name, &["clean", "cleaning"]);
    let named_backflush = mentions(name, &["backflush", "back flush", "back-flush", "blind basket"]);
    let held_bar = held_pressure(signals);
    let is_open = held_bar.is_none_or(|bar| bar < PUCK_BAR);
    let is_cup_empty = facts::final_weight_g(signals).ok().is_none_or(|grams| grams < EMPTY_CUP_G);
    let pump_flow = signals.measure(signals.pump_flow, &signals.pumping).mean().unwrap_or(0.0);
    let is_cup_of_espresso = facts::final_weight_g(signals).is_ok_and(|grams| ESPRESSO_G.contains(&grams));
    let allowed_bar = signals.measure(signals.target_pressure, &signals.pumping).max().unwrap_or(0.0);

    match (signals.details.text("beverage"), held_bar) {
        (Some("cleaning" | "descale" | "calibrate"), _) if is_open => (Kind::Flush, "a cleaning profile"),
        (Some("cleaning" | "descale" | "calibrate"), _) => (Kind::Backflush, "a cleaning profile under pressure"),
        (Some("tea" | "tea_portafilter"), _) => (Kind::Water, "a tea profile"),
        _ if named_backflush && is_cup_empty => (Kind::Backflush, "named so, and nothing in the cup"),
        _ if is_cup_empty && pressure_cycles(signals) >= 3 => (Kind::Backflush, "pressure cycles, nothing in the cup"),
        (_, Some(_)) if is_open && (named_cleaning || named_backflush) => (Kind::Flush, "named so, and low pressure"),
        (_, None) if named_cleaning => (Kind::Flush, "named so"),
        _ if is_open && !mentions(name, &["decaf", "swiss"]) && has_word(name, &["tea", "water"]) => {
            (Kind::Water, "named so, and no puck's pressure")
        }
        (_, Some(..PUCK_BAR)) if is_cup_of_espresso && signals.details.text("coffee").is_some() => {
            (Kind::Coffee, "a coffee was named, and its cup filled")
        }
        (_, Some(..1.5)) if pump_flow >= 3.5 => (Kind::Flush, "fast flow at no pressure"),
        (_, Some(..1.8)) if pump_flow >= 7.0 => (Kind::Flush, "fast flow at no pressure"),
        (_, Some(..0.8)) if pump_flow * signals.length_s(&signals.pumping) > 60.0 => {
            (Kind::Water, "a slow pour at no pressure")
        }
        (_, Some(..1.5)) if allowed_bar >= 5.5 && !is_cup_empty => (Kind::Water, "a coffee profile with no puck"),
        (_, Some(..0.8)) => (Kind::Unknown, "pressure never rose"),
        (_, Some(_)) => (Kind::Coffee, "a puck held pressure"),
        (_, None) => (Kind::Unknown, "no pressure sensor"),
    }
}

/// The highest pressure that lasted a second.
pub fn held_pressure(signals: &Signals) -> Option<f32> {
    let pressure = &signals.pressure.ok()?[signals.leftover_pressure_end()..signals.pumping.end];
    let means = pressure.chunks(signals.samples_in(1.0)).map(|bars| bars.iter().sum::<f32>() / bars.len() as f32);
    Some(means.fold(0.0, f32::max))
}

/// How often the pump drove the pressure up after a rest.
fn pressure_cycles(signals: &Signals) -> usize {
    let (Ok(pressure), Ok(pump_flow)) = (signals.pressure, signals.pump_flow) else { return 0 };
    let has_target = |at: usize| signals.target_pressure.is_ok_and(|target| target[at] > 0.0);
    let (mut cycles, mut rested) = (0, true);
    for at in signals.pumping.clone() {
        if pump_flow[at] < 0.05 && !has_target(at) {
            rested = true;
        } else if rested && pump_flow[at] > 0.5 && pressure[at] > 6.0 {
            (cycles, rested) = (cycles + 1, false);
        }
    }
    cycles
}
