//! A profile in plain words.

use crate::model::Quantity::{Time, Weight};
use crate::model::{
    Firmware, GAGGIMATE_CURVES, HOLD, Machine, Measure, Origin, Phase, Profile, Pump, Quantity, Stop, curve_word,
    rounded,
};

pub fn lines(profile: &Profile) -> Vec<String> {
    std::iter::once(overview(profile)).chain((0..profile.phases.len()).map(|place| describe(profile, place))).collect()
}

fn overview(profile: &Profile) -> String {
    let count = profile.phases.len();
    let kind = if profile.utility { "cleaning program" } else { "profile" };
    let plural = if count == 1 { "" } else { "s" };
    let mut line =
        format!("A {} {kind} of {count} phase{plural} at {} °C", profile.format.name(), rounded(profile.temperature_c));
    if let Some(dose) = profile.dose_g {
        line += &format!(", for a dose of {}", Weight.amount(dose));
    }
    if !profile.stops.is_empty() {
        line += &format!(". The shot ends at {}", either(&profile.stops));
    }
    let longest =
        profile.phases.iter().map(|phase| phase.duration_s).sum::<Option<f64>>().map(|total| Time.amount(total));
    let weight =
        profile.phases.last().and_then(|last| profile.weight_stop(last)).map(|(grams, _)| Weight.amount(grams));
    line + &match (weight, longest) {
        (Some(weight), Some(longest)) if profile.format == Firmware::Gaggimate => {
            format!(". It is set to stop at {weight} in the cup; with no scale it runs for up to {longest}.")
        }
        (_, Some(longest)) => format!(". It runs for up to {longest}."),
        (_, None) => ".".into(),
    }
}

fn describe(profile: &Profile, place: usize) -> String {
    let phase = &profile.phases[place];
    let mut parts = vec![pump(profile, place)];
    parts.extend(approach(phase));
    parts.extend(
        phase.temperature_c.filter(|own| *own != profile.temperature_c).map(|own| format!("at {} °C", rounded(own))),
    );
    parts.extend((!phase.valve_open).then(|| "valve closed".into()));
    let stops = either(&phase.stops);
    parts.push(match phase.duration_s.map(|seconds| Time.amount(seconds)) {
        Some(time) if stops.is_empty() => format!("for {time}"),
        Some(time) if profile.time_limit_s(phase).is_none() => format!("until {stops} (for {time} with no scale)"),
        Some(time) => format!("until {stops}, for {time} at most"),
        None if stops.is_empty() => "until the shot ends".into(),
        None => format!("until {stops}"),
    });
    format!("{}: {}.", phase.title(), parts.join(", "))
}

fn pump(profile: &Profile, place: usize) -> String {
    let pump = profile.phases[place].pump;
    let held = |quantity: Quantity| match profile.held_setting(place, quantity) {
        Some(setting) => format!("{} (as set for the phase before)", quantity.amount(setting)),
        None => format!("the {} measured at its start", quantity.noun()),
    };
    match pump {
        _ if !pump.runs() => "pump off".into(),
        Pump::Power(percent) => format!("pump at {percent} % power"),
        Pump::Manual => "pump steered by hand".into(),
        Pump::Controlled { quantity, setpoint, limit } => {
            let other = quantity.other();
            let level = if setpoint == HOLD { held(quantity) } else { quantity.amount(setpoint) };
            match limit {
                0.0 => level,
                HOLD => format!("{level} within {}", held(other)),
                _ => format!("{level} within {}", other.amount(limit)),
            }
        }
    }
}

fn approach(phase: &Phase) -> Option<String> {
    let (curve, over, length) = phase.ramp_span()?;
    let from = match (phase.origin, phase.pump) {
        (Origin::Fixed(start), Pump::Controlled { quantity, .. }) => format!(" from {}", quantity.amount(start.into())),
        _ => String::new(),
    };
    // A weight stop counts from the start of the shot, and a ramp's own length from that of the phase.
    let span = if over == Weight && phase.ramp?.length.is_none() { "at" } else { "over" };
    Some(format!("reached{from} {span} {} ({})", over.amount(length), curve_word(GAGGIMATE_CURVES, curve)))
}

fn either(stops: &[Stop]) -> String {
    stops.iter().map(Stop::to_string).collect::<Vec<_>>().join(" or ")
}
