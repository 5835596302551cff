//! A dry run's figures, for a person.

use demitasse_sdk::contract::profiles::Phase;

use crate::{Ending, Range};

/// `Phase 2 "Bloom"`, counting from 1.
pub fn title(phase: &Phase) -> String {
    let name = if phase.name.is_empty() { String::new() } else { format!(" {:?}", phase.name) };
    format!("Phase {}{name}", u64::from(phase.number) + 1)
}

/// In whole units, since nothing here is known more closely.
pub fn range(Range { low, high }: Range, unit: &str) -> String {
    match (low.round(), high.round()) {
        _ if high < 1.0 => format!("under 1 {unit}"),
        (low, high) if low == high => format!("{high} {unit}"),
        (low, high) => format!("{low} to {high} {unit}"),
    }
}

/// `endings` has each one's share of all runs.
pub fn phase(phase: &Phase, length_s: Option<Range>, endings: &[(Ending, f32)]) -> String {
    let Some(length_s) = length_s else { return format!("{}: never reached", title(phase)) };
    let percent = |share: f32| (share * 100.0).round_ties_even();
    let mut parts: Vec<_> = match endings {
        [(only, 1.0)] => vec![word(*only).into()],
        _ => endings.iter().map(|(ending, share)| format!("{} {} %", word(*ending), percent(*share))).collect(),
    };
    let unreached = percent(1.0 - endings.iter().map(|(_, share)| share).sum::<f32>());
    parts.extend((unreached > 0.0).then(|| format!("not reached {unreached} %")));
    format!("{}: {}, ends by {}", title(phase), range(length_s, "s"), parts.join(", "))
}

/// As in a shot's `ended_by`.
pub fn word(ending: Ending) -> &'static str {
    match ending {
        Ending::Duration => "duration",
        Ending::Pressure => "pressure",
        Ending::Flow => "flow",
        Ending::Weight => "weight",
        Ending::WaterPumped => "water_pumped",
        Ending::Ratio => "ratio",
        Ending::SafetyTimeout => "safety_timeout",
        Ending::Manual => "manual",
        Ending::Unknown => "unknown",
    }
}
