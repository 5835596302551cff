//! The two machines' profile formats, as far as an edit must know them.

use demitasse_sdk::contract::profiles::Firmware;
use serde_json::{Value, json};

use super::validator::{reason, sentence};
use crate::bindings::machines::MachineError;
use crate::bindings::{machine_read, profile_validator};
use crate::reply::{Result, parsed};

/// The formats that a machine here can hold.
#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Gaggimate,
    Gaggiuino,
}

impl Format {
    fn firmware(self) -> Firmware {
        if self == Self::Gaggimate { Firmware::Gaggimate } else { Firmware::Gaggiuino }
    }

    pub fn of_machine() -> Result<Self> {
        match machine_read::describe()?.kind.as_str() {
            "gaggimate" => Ok(Self::Gaggimate),
            "gaggiuino" => Ok(Self::Gaggiuino),
            other => Err(MachineError::Refused(format!("The format of a {other}'s profiles is not known.")).into()),
        }
    }

    pub fn of_phases(phases: &Value) -> Self {
        let is_gaggiuino = ["stopConditions", "restriction"].iter().any(|key| phases[0].get(key).is_some())
            || ["FLOW", "PRESSURE", "MANUAL"].iter().any(|kind| phases[0]["type"] == *kind);
        if is_gaggiuino { Self::Gaggiuino } else { Self::Gaggimate }
    }

    pub fn label_key(self) -> &'static str {
        match self {
            Self::Gaggimate => "label",
            Self::Gaggiuino => "name",
        }
    }

    pub fn temperature_key(self) -> &'static str {
        match self {
            Self::Gaggimate => "temperature",
            Self::Gaggiuino => "waterTemperature",
        }
    }

    /// What a profile has besides its name, temperature and phases.
    pub fn blank(self) -> Value {
        match self {
            Self::Gaggimate => json!({"type": "pro", "description": ""}),
            Self::Gaggiuino => json!({}),
        }
    }

    /// A profile of format `from` in this one. What does not carry over is added to `losses`.
    pub fn adopt(self, profile: Value, from: Self, losses: &mut Vec<String>) -> Result<Value> {
        if from == self { Ok(profile) } else { self.convert(&profile.to_string(), losses) }
    }

    /// The same for a document in any format.
    pub fn convert(self, document: &str, losses: &mut Vec<String>) -> Result<Value> {
        let converted = profile_validator::convert(document, self.firmware())
            .map_err(|error| MachineError::Invalid(reason(error)))?;
        losses.extend(converted.losses.iter().map(sentence));
        Ok(parsed(&converted.document))
    }

    /// Phases of either format in this one.
    pub fn adopt_phases(self, phases: Value, losses: &mut Vec<String>) -> Result<Value> {
        let from = Self::of_phases(&phases);
        // Only whole profiles convert, and nothing of this one but its phases is kept.
        let mut carrier = from.blank();
        (carrier[from.label_key()], carrier[from.temperature_key()]) = ("Phases".into(), 93.into());
        carrier["phases"] = phases;
        Ok(self.adopt(carrier, from, losses)?["phases"].take())
    }
}
