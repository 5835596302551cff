//! What a profile does, whichever machine it was written for.

use std::fmt;

pub use demitasse_sdk::contract::profiles::{Curve, Firmware, Origin, Quantity};

/// A GaggiMate ends every phase after this long, whatever the profile says.
pub const LONGEST_PHASE_S: f64 = 300.0;
pub const SHORTEST_PHASE_S: f64 = 0.5;
/// A GaggiMate's value for "keep what there was when the phase began". See [`Profile::held_setting`].
pub const HOLD: f64 = -1.0;

pub trait Machine {
    fn name(self) -> &'static str;
    /// This machine's name for a field. A Decent has no such field.
    fn field(self, gaggimate: &'static str, gaggiuino: &'static str) -> &'static str;
}

impl Machine for Firmware {
    fn name(self) -> &'static str {
        ["GaggiMate", "Gaggiuino", "Decent"][self as usize]
    }

    fn field(self, gaggimate: &'static str, gaggiuino: &'static str) -> &'static str {
        match self {
            Self::Gaggimate => gaggimate,
            Self::Gaggiuino => gaggiuino,
            Self::Decent => "",
        }
    }
}

pub struct Profile {
    pub format: Firmware,
    pub name: String,
    pub temperature_c: f64,
    pub dose_g: Option<f64>,
    pub utility: bool,
    pub makes_espresso: bool,
    /// In a GaggiMate's `standard` type, a weight stop switches off its phase's duration.
    pub weight_overrides_time: bool,
    /// Those that run: a skipped phase is left out.
    pub phases: Vec<Phase>,
    /// What ends the whole shot.
    pub stops: Vec<Stop>,
}

impl Profile {
    pub fn pumps(&self) -> bool {
        self.phases.iter().any(|phase| phase.pump.runs())
    }

    /// How long the phase can last with a scale connected, if the profile bounds it.
    pub fn time_limit_s(&self, phase: &Phase) -> Option<f64> {
        phase.duration_s.filter(|_| !(self.weight_overrides_time && self.weight_stop(phase).is_some()))
    }

    /// The weight in the cup that ends the phase, and the field that sets it.
    pub fn weight_stop<'a>(&self, phase: &'a Phase) -> Option<(f64, &'a str)> {
        let grams = |stop: &'a Stop| match stop.quantity {
            Quantity::Weight if stop.above => Some((stop.value, &*stop.field)),
            Quantity::Ratio if stop.above => Some((stop.value * self.dose_g?, &*stop.field)),
            _ => None,
        };
        phase.stops.iter().filter_map(grams).min_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// What [`HOLD`] keeps `quantity` at in the phase at `place`, unless that is a measured value. Without
    /// `adaptive` it is the setpoint or the limit of the phase before, whether or not that was reached.
    pub fn held_setting(&self, place: usize, quantity: Quantity) -> Option<f64> {
        if self.phases[place].origin != Origin::Previous {
            return None;
        }
        match place.checked_sub(1).map(|before| self.phases[before].pump.setting_of(quantity)) {
            Some(HOLD) => self.held_setting(place - 1, quantity),
            setting => setting.or(Some(0.0)),
        }
    }

    pub fn shot_stop(&self, quantity: Quantity) -> Option<&Stop> {
        self.stops.iter().find(|stop| stop.quantity == quantity)
    }
}

pub struct Phase {
    /// Its place in the document, from 0.
    pub index: usize,
    /// For a Decent, the field of the step or of its time, which stands for all its parts.
    pub step: Option<String>,
    pub name: String,
    pub preinfusion: bool,
    pub valve_open: bool,
    pub duration_s: Option<f64>,
    pub temperature_c: Option<f64>,
    pub pump: Pump,
    pub origin: Origin,
    pub ramp: Option<Ramp>,
    pub stops: Vec<Stop>,
}

impl Phase {
    pub fn title(&self) -> String {
        phase_title(self.index, &self.name)
    }

    pub fn field(&self, key: &str) -> String {
        self.step.clone().unwrap_or_else(|| format!("phases[{}].{key}", self.index))
    }

    /// Its ramp's curve, measure and length. One with no length of its own ends with the phase.
    pub fn ramp_span(&self) -> Option<(Curve, Quantity, f64)> {
        let Ramp { curve, over, length } = self.ramp?;
        let stop = || self.stops.iter().find(|stop| stop.quantity == over).map(|stop| stop.value);
        match length.or_else(stop) {
            Some(length) => Some((curve, over, length)),
            None => Some((curve, Quantity::Time, self.duration_s?)),
        }
    }
}

pub fn phase_title(index: usize, name: &str) -> String {
    let number = index + 1;
    if name.is_empty() { format!("Phase {number}") } else { format!("Phase {number} {}", quoted(&name.into())) }
}

/// A value from the document as JSON, cut short so that a message stays a sentence.
pub fn quoted(value: &serde_json::Value) -> String {
    const LONGEST: usize = 60;
    let text = value.to_string();
    text.char_indices().nth(LONGEST).map_or_else(|| text.clone(), |(end, _)| format!("{}…", &text[..end]))
}

#[derive(Clone, Copy)]
pub enum Pump {
    /// Percent of full power.
    Power(f64),
    /// `limit` caps the other of pressure and flow, with 0 for none. Either value may be [`HOLD`].
    Controlled { quantity: Quantity, setpoint: f64, limit: f64 },
    /// Steered by hand during the shot.
    Manual,
}

impl Pump {
    pub fn runs(self) -> bool {
        !matches!(self, Self::Power(level) | Self::Controlled { setpoint: level, .. } if level == 0.0)
    }

    pub fn setpoint_of(self, wanted: Quantity) -> Option<f64> {
        match self {
            Self::Controlled { quantity, setpoint, .. } if quantity == wanted && setpoint != HOLD => Some(setpoint),
            _ => None,
        }
    }

    /// The setpoint or the limit, as it is written.
    pub fn setting_of(self, wanted: Quantity) -> f64 {
        match self {
            Self::Controlled { quantity, setpoint, .. } if quantity == wanted => setpoint,
            Self::Controlled { limit, .. } => limit,
            _ => 0.0,
        }
    }

    /// The most pressure or flow that it asks for, as a setpoint or as a limit.
    pub fn ceiling_of(self, wanted: Quantity) -> Option<f64> {
        match self {
            Self::Controlled { quantity, limit, .. } if quantity != wanted && limit > 0.0 => Some(limit),
            _ => self.setpoint_of(wanted),
        }
    }
}

pub trait Measure {
    fn noun(self) -> &'static str;
    fn unit(self) -> &'static str;
    fn amount(self, value: f64) -> String;
    /// The one that a pump's limit applies to.
    fn other(self) -> Self;
}

impl Measure for Quantity {
    fn noun(self) -> &'static str {
        ["time", "pressure", "flow", "weight", "water pumped", "ratio"][self as usize]
    }

    fn unit(self) -> &'static str {
        ["s", "bar", "ml/s", "g", "ml", "× the dose"][self as usize]
    }

    fn amount(self, value: f64) -> String {
        format!("{} {}", rounded(value), self.unit())
    }

    fn other(self) -> Self {
        if self == Self::Pressure { Self::Flow } else { Self::Pressure }
    }
}

/// Without the tail that a 32-bit float leaves: 1.2999999523 is 1.3.
pub fn rounded(value: f64) -> f64 {
    (value * 1e3).round() / 1e3
}

pub const GAGGIMATE_CURVES: [&str; 5] = ["instant", "linear", "ease-in", "ease-out", "ease-in-out"];
pub const GAGGIUINO_CURVES: [&str; 5] = ["INSTANT", "LINEAR", "EASE_IN", "EASE_OUT", "EASE_IN_OUT"];

/// What the words of either list mean.
pub const CURVES: [Option<Curve>; 5] =
    [None, Some(Curve::Linear), Some(Curve::EaseIn), Some(Curve::EaseOut), Some(Curve::EaseInOut)];

pub fn curve_word(words: [&str; 5], curve: Curve) -> &str {
    words[curve as usize + 1]
}

#[derive(Clone, Copy)]
pub struct Ramp {
    pub curve: Curve,
    pub over: Quantity,
    pub length: Option<f64>,
}

#[derive(Clone)]
pub struct Stop {
    pub quantity: Quantity,
    pub above: bool,
    pub value: f64,
    pub field: String,
}

impl fmt::Display for Stop {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(
            formatter,
            "{} {} {}",
            self.quantity.noun(),
            if self.above { "≥" } else { "≤" },
            self.quantity.amount(self.value)
        )
    }
}
