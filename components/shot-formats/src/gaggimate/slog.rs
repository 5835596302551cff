//! The binary shot log, `.slog`.

use std::cmp::Ordering;

use demitasse_sdk::contract::shots::{FormatError, Shot};

use super::bytes::Record;
use super::{Columns, Log, Transition};
use crate::trace::Trace;
use crate::{Result, damaged};

pub const MAGIC: &[u8] = b"SHOT";

const NEWEST_VERSION: u8 = 9;
const SHORT_HEADER: usize = 128;
const LONG_HEADER: usize = 512;
const MAX_TRANSITIONS: usize = 12;
const UNKNOWN_WATER: u16 = 0xFFFF;

/// Where things are in a file, once the header has been found to agree with itself.
struct Layout {
    version: u8,
    header_size: usize,
    sample_size: usize,
    mask: u32,
    /// Time is `u32` milliseconds, not a `u16` count of intervals.
    wide_time: bool,
}

impl Layout {
    fn read(bytes: &[u8]) -> Result<Self> {
        let cut_header = || damaged(format_args!("it is cut off inside its header, after {} bytes", bytes.len()));
        let start = Record(bytes.get(..16).ok_or_else(cut_header)?);
        let (version, stated_size, mask) = (bytes[4], usize::from(bytes[5]), start.u32(12));
        let header_size = usize::from(start.u16(6));
        let unsupported = |cause: String| {
            FormatError::UnsupportedLayout(format!(
                "This .slog (version {version}) has an unsupported layout: {cause}. Export the shot as JSON from the \
                 machine's web page, or update Demitasse."
            ))
        };
        if !(1..=NEWEST_VERSION).contains(&version) {
            return Err(unsupported(format!("only versions 1 to {NEWEST_VERSION} are known")));
        }
        // One branch of the firmware wrote version 6 with version 5's samples.
        let wide_time = version >= 6 && (version, stated_size, mask) != (6, 26, 0x1FFF);
        let sample_size = 2 * (mask.count_ones() as usize + usize::from(wide_time));
        if mask & 1 == 0 {
            return Err(unsupported("its samples have no time".into()));
        }
        if stated_size != 0 && stated_size != sample_size {
            return Err(unsupported(format!(
                "it states {stated_size} bytes a sample, but its fields take {sample_size}"
            )));
        }
        if header_size < if version >= 5 { LONG_HEADER } else { SHORT_HEADER } {
            return Err(unsupported(format!("a header of {header_size} bytes is too short")));
        }
        if bytes.len() < header_size {
            return Err(cut_header());
        }
        Ok(Self { version, header_size, sample_size, mask, wide_time })
    }

    /// The raw values of one field, none if the mask lacks it. Fields lie in the order of their bits.
    fn field<'a>(&self, samples: &'a [u8], bit: u32) -> impl Iterator<Item = u16> + 'a {
        let offset = 2 * ((self.mask & ((1 << bit) - 1)).count_ones() as usize + usize::from(self.wide_time));
        let samples = if self.mask & (1 << bit) == 0 { &[] } else { samples };
        samples.chunks_exact(self.sample_size).map(move |sample| Record(sample).u16(offset))
    }

    fn columns(&self, samples: &[u8]) -> Columns {
        let tenths = |bit| self.field(samples, bit).map(|raw| f32::from(raw) / 10.0).collect();
        let flow = |bit| self.field(samples, bit).map(|raw| f32::from(raw as i16) / 100.0).collect();
        let water = |raw| if raw == UNKNOWN_WATER { f32::NAN } else { f32::from(raw) / 10.0 };
        Columns {
            target_temperature: tenths(1),
            temperature: tenths(2),
            target_pressure: tenths(3),
            pressure: tenths(4),
            pump_flow: flow(5),
            target_flow: flow(6),
            puck_flow: flow(7),
            scale_flow: flow(8),
            weight: tenths(9),
            estimated_weight: tenths(10),
            status: self.field(samples, 12).collect(),
            water_pumped: if self.version >= 7 { self.field(samples, 13).map(water).collect() } else { Vec::new() },
        }
    }
}

pub fn decode(bytes: &[u8]) -> Result<Shot> {
    let layout = Layout::read(bytes)?;
    let (header, body) = bytes.split_at(layout.header_size);
    let header = Record(header);
    let (interval_ms, stated, duration_ms) = (header.u16(8), header.u32(16) as usize, header.u32(20));
    let present = body.len() / layout.sample_size;
    if present == 0 && stated == 0 && duration_ms == 0 {
        return Err(FormatError::InProgress(
            "The file has a header and no samples yet: the machine is still writing it. Try again when the shot has \
             ended."
                .into(),
        ));
    }
    if interval_ms == 0 && !layout.wide_time {
        return Err(damaged("its sample interval is 0"));
    }
    let count = if stated == 0 { present } else { stated.min(present) };
    let (samples, spare) = body.split_at(count * layout.sample_size);
    let time_s = samples.chunks_exact(layout.sample_size).map(Record).map(|sample| {
        let ms = if layout.wide_time { sample.u32(0) } else { u32::from(sample.u16(0)) * u32::from(interval_ms) };
        ms as f32 / 1000.0
    });

    let mut trace = Trace::new("gaggimate-slog", time_s.collect())?;
    match stated.cmp(&count) {
        Ordering::Less => trace.cut_off(format!(
            "The log was never closed: the shot is still being written, or the machine lost power. It has {count} \
             samples so far."
        )),
        Ordering::Greater => trace.cut_off(format!("The file is cut off: it has {count} of {stated} samples.")),
        Ordering::Equal if spare.is_empty() => {}
        Ordering::Equal => trace.cut_off(format!("{} bytes after the last sample are left out.", spare.len())),
    }
    trace.details.start(header.u32(24).into());
    trace.details.text("profile_id", &header.text(28, 32)).text("profile_name", &header.text(60, 48));
    if header.is_simulated() {
        trace.details.flag("simulated", true);
    }
    let has_phases = layout.version >= 5;
    let log = Log {
        version: layout.version,
        columns: layout.columns(samples),
        transitions: if has_phases { transitions(header)? } else { Vec::new() },
        exit: if has_phases { header.0[459] } else { 0 },
        duration_ms: duration_ms.into(),
        final_weight_g: header.tenths(108),
        has_end: stated == trace.time_s().len(),
    };
    log.into_shot(trace)
}

fn transitions(header: Record) -> Result<Vec<Transition>> {
    const SIZE: usize = 29;
    let used = usize::from(header.0[458]);
    if used > MAX_TRANSITIONS {
        return Err(damaged(format_args!("its header counts {used} phases and has room for {MAX_TRANSITIONS}")));
    }
    let entries = header.0[110..110 + used * SIZE].chunks(SIZE).map(Record);
    Ok(entries
        .map(|entry| Transition {
            first_sample: entry.u16(0).into(),
            number: entry.0[2].into(),
            previous_exit: entry.0[3],
            name: entry.text(4, 25).into_owned(),
        })
        .collect())
}
