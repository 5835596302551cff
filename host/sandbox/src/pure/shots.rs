//! `shot-formats`.

use super::figures::{self, Checked};
use crate::run::{Export, Function};
use demitasse_contract::shots::{FormatError, IndexEntry, Shot};

type Decoder<T> = Export<(Vec<u8>,), Result<T, FormatError>>;

pub static DECODE: Decoder<Shot> =
    Export::new("shot-formats", "decode", |shot, _| shot.iter().try_for_each(check_shot));
pub static DECODE_INDEX: Decoder<Vec<IndexEntry>> = Export::new("shot-formats", "decode-index", |index, _| {
    index.iter().flatten().try_for_each(|entry| figures::check_figures(&entry.details))
});

pub static FUNCTIONS: &[&dyn Function] = &[&DECODE, &DECODE_INDEX];

pub(super) fn check_shot(shot: &Shot) -> Checked {
    let samples = shot.time_s.len();
    figures::check_series("time-s", &shot.time_s)?;
    if samples == 0 || !shot.time_s.is_sorted() {
        return Err("time-s is empty or runs backwards".into());
    }
    if !shot.phases.is_sorted_by_key(|phase| phase.first_sample)
        || shot.phases.iter().any(|phase| phase.first_sample as usize >= samples)
    {
        return Err("its phases are out of order or begin after the last sample".into());
    }
    shot.phases.iter().try_for_each(|phase| figures::check_figures(&phase.details))?;
    figures::check_channels(&shot.channels, samples)?;
    figures::check_figures(&shot.details)
}
