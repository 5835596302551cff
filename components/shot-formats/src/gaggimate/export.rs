//! The web page's export, `shot-<id>.json`.

use demitasse_sdk::contract::shots::Shot;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Columns, Log, Transition};
use crate::details::Details;
use crate::json::{List, Number, Optional, Text, parse};
use crate::trace::Trace;
use crate::{MAX_PHASES, Result};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Export<'a> {
    id: Number,
    version: Number,
    /// The label, or in early exports the whole profile.
    #[serde(borrow)]
    profile: Option<&'a RawValue>,
    profile_id: Text,
    timestamp: Number,
    duration: Number,
    volume: Number,
    rating: Number,
    incomplete: Optional<bool>,
    samples_expected: Number,
    notes: Optional<Notes>,
    final_exit_reason: Number,
    phase_transitions: List<PhaseMark, MAX_PHASES>,
    samples: List<Sample>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Profile {
    label: Text,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Notes {
    rating: Number,
    bean_type: Text,
    grind_setting: Text,
    dose_in: Number,
    notes: Text,
}

impl Notes {
    pub fn describe(&self, details: &mut Details, listed_rating: Number) {
        details
            .positive("rating", if self.rating.0 > 0.0 { self.rating.0 } else { listed_rating.0 })
            .positive("dose_g", self.dose_in.0)
            .text("grind_setting", &self.grind_setting.0)
            .text("coffee", &self.bean_type.0)
            .text("notes", &self.notes.0);
    }
}

/// The aliases here and in `Sample` are the names that a dump uses.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PhaseMark {
    #[serde(alias = "sample_index")]
    sample_index: usize,
    #[serde(alias = "phase_number")]
    phase_number: u32,
    #[serde(default, alias = "phase_name")]
    phase_name: Text,
    #[serde(default, alias = "transition_reason")]
    transition_reason: Number,
}

impl From<PhaseMark> for Transition {
    fn from(mark: PhaseMark) -> Self {
        Self {
            first_sample: mark.sample_index,
            number: mark.phase_number,
            name: mark.phase_name.0,
            previous_exit: mark.transition_reason.0 as u8,
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Sample {
    #[serde(alias = "time_ms")]
    t: Number,
    #[serde(alias = "target_temperature_c")]
    tt: Number,
    #[serde(alias = "temperature_c")]
    ct: Number,
    #[serde(alias = "target_pressure_bar")]
    tp: Number,
    #[serde(alias = "pressure_bar")]
    cp: Number,
    #[serde(alias = "pump_flow_ml_s")]
    fl: Number,
    #[serde(alias = "target_flow_ml_s")]
    tf: Number,
    #[serde(alias = "puck_flow_ml_s")]
    pf: Number,
    #[serde(alias = "scale_flow_ml_s")]
    vf: Number,
    #[serde(alias = "scale_weight_g")]
    v: Number,
    #[serde(alias = "estimated_weight_g")]
    ev: Number,
    #[serde(alias = "water_pumped_ml")]
    wp: Number,
    #[serde(alias = "systemInfo")]
    system_info: Option<Status>,
}

#[derive(Deserialize)]
struct Status {
    raw: Option<u16>,
}

pub(super) fn read_samples(samples: &[Sample]) -> Result<(Trace, Columns)> {
    let column = |field: fn(&Sample) -> Number| samples.iter().map(|sample| field(sample).0 as f32).collect();
    let trace = Trace::new("gaggimate-json", samples.iter().map(|sample| (sample.t.0 / 1000.0) as f32).collect())?;
    let status: Option<_> = samples.iter().map(|sample| sample.system_info.as_ref()?.raw).collect();
    let columns = Columns {
        target_temperature: column(|sample| sample.tt),
        temperature: column(|sample| sample.ct),
        target_pressure: column(|sample| sample.tp),
        pressure: column(|sample| sample.cp),
        pump_flow: column(|sample| sample.fl),
        target_flow: column(|sample| sample.tf),
        puck_flow: column(|sample| sample.pf),
        scale_flow: column(|sample| sample.vf),
        weight: column(|sample| sample.v),
        estimated_weight: column(|sample| sample.ev),
        water_pumped: column(|sample| sample.wp),
        status: status.unwrap_or_default(),
    };
    Ok((trace, columns))
}

/// Says so if the log behind a JSON file was not whole, and returns whether it was.
pub(super) fn check_whole(trace: &mut Trace, marked_incomplete: bool, expected: Number) -> bool {
    let count = trace.time_s().len();
    let cut_off = marked_incomplete || expected.0 > count as f64;
    if cut_off {
        trace.cut_off(format!("The log was cut off or never closed: it has {count} samples."));
    }
    !cut_off
}

pub fn decode(text: &str) -> Result<Shot> {
    let export: Export = parse(text)?;
    let (mut trace, columns) = read_samples(&export.samples.0)?;
    let label = match export.profile.map(RawValue::get) {
        Some(profile) if profile.starts_with('{') => parse::<Profile>(profile)?.label,
        Some(label) => parse(label)?,
        None => Text::default(),
    };
    trace.details.number("id", export.id.0).start(export.timestamp.0);
    trace.details.text("profile_name", &label.0).text("profile_id", &export.profile_id.0);
    export.notes.0.describe(&mut trace.details, export.rating);
    let log = Log {
        version: export.version.0 as u8,
        columns,
        transitions: export.phase_transitions.0.into_iter().map(Transition::from).collect(),
        exit: export.final_exit_reason.0 as u8,
        duration_ms: export.duration.0,
        final_weight_g: export.volume.0,
        has_end: check_whole(&mut trace, export.incomplete.0, export.samples_expected),
    };
    log.into_shot(trace)
}
