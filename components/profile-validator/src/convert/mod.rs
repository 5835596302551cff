//! One machine's profile in another's format. No value is made up: what has no counterpart is
//! listed as lost, or refused where the phase would make no sense without it.

mod from_decent;
mod to_gaggimate;
mod to_gaggiuino;

use serde_json::Value;

use crate::document::Document;
use crate::model::{Firmware, Phase, rounded};
use crate::{Conversion, Problem, ProfileError};

pub fn to(source: Document, format: Firmware) -> Result<Conversion, ProfileError> {
    let write = match format {
        Firmware::Gaggimate => to_gaggimate::write,
        Firmware::Gaggiuino => to_gaggiuino::write,
        Firmware::Decent => {
            let message = "Decent profiles are read, but not written. Convert to gaggimate or gaggiuino.";
            return Err(ProfileError::UnsupportedFormat(message.into()));
        }
    };
    let (mut profile, notes) = source.read();
    refuse(notes.errors)?;
    if source.format == format {
        return Ok(Conversion { document: source.text, losses: Vec::new() });
    }
    let mut ledger = Ledger { losses: notes.particular, refusals: Vec::new() };
    if source.format == Firmware::Decent {
        from_decent::fit(&mut profile, format, &mut ledger);
    }
    let json = write(&profile, &mut ledger);
    refuse(ledger.refusals)?;
    let converted = Document { text: format!("{json:#}"), format, json };
    refuse(converted.read().1.errors)?;
    Ok(Conversion { document: converted.text, losses: ledger.losses })
}

fn refuse(problems: Vec<Problem>) -> Result<(), ProfileError> {
    if problems.is_empty() { Ok(()) } else { Err(ProfileError::Invalid(problems)) }
}

struct Ledger {
    losses: Vec<Problem>,
    refusals: Vec<Problem>,
}

impl Ledger {
    fn lose(&mut self, owner: &str, field: &str, message: &str) {
        self.losses.push(Problem::new("not_carried", field, format!("{owner}: {message}")));
    }

    fn refuse(&mut self, phase: &Phase, key: &str, what: &str) {
        let message = format!("{}: {what}. Give the phase a pressure or a flow, then convert again.", phase.title());
        self.refusals.push(Problem::new("no_counterpart", &phase.field(key), message));
    }
}

/// A number as a person would write it: `9`, not `9.0`.
fn number(value: f64) -> Value {
    let value = rounded(value);
    if value.fract() == 0.0 { (value as i64).into() } else { value.into() }
}
