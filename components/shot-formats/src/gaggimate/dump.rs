//! A `.slog` that an archiving script has decoded to JSON, field for field.

use demitasse_sdk::contract::shots::Shot;
use serde::Deserialize;

use super::export::{Notes, PhaseMark, Sample, check_whole, read_samples};
use super::{Log, Transition};
use crate::json::{List, Number, Optional, Text, parse};
use crate::{MAX_PHASES, Result};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Dump {
    format: Format,
    shot: Header,
    phase_transitions: List<PhaseMark, MAX_PHASES>,
    samples: List<Sample>,
    index_entry: Optional<Listing>,
    notes: Optional<Notes>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Format {
    version: Number,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Header {
    id: Number,
    timestamp: Number,
    profile_id: Text,
    profile_name: Text,
    duration_ms: Number,
    final_weight_g: Number,
    sample_count_header: Number,
    incomplete_header: Optional<bool>,
    final_exit_reason: Number,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Listing {
    rating: Number,
}

pub fn decode(text: &str) -> Result<Shot> {
    let Dump { format, shot, phase_transitions, samples, index_entry, notes } = parse(text)?;
    let (mut trace, columns) = read_samples(&samples.0)?;
    trace.details.number("id", shot.id.0).start(shot.timestamp.0);
    trace.details.text("profile_name", &shot.profile_name.0).text("profile_id", &shot.profile_id.0);
    notes.0.describe(&mut trace.details, index_entry.0.rating);
    let log = Log {
        version: format.version.0 as u8,
        columns,
        transitions: phase_transitions.0.into_iter().map(Transition::from).collect(),
        exit: shot.final_exit_reason.0 as u8,
        duration_ms: shot.duration_ms.0,
        final_weight_g: shot.final_weight_g.0,
        has_end: check_whole(&mut trace, shot.incomplete_header.0, shot.sample_count_header),
    };
    log.into_shot(trace)
}
