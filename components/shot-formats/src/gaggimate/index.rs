//! The machine's list of shots, `index.bin`.

use demitasse_sdk::contract::shots::{FormatError, IndexEntry};

use super::bytes::Record;
use crate::details::Details;
use crate::{MAX_SAMPLES, Result, damaged};

pub const MAGIC: &[u8] = b"SIDX";
pub const DESCRIPTION: &str = "a GaggiMate's index (the list of its shots, without their samples)";

const HEADER_SIZE: usize = 32;
const ENTRY_SIZE: usize = 128;

pub fn decode(bytes: &[u8]) -> Result<Vec<IndexEntry>> {
    if !bytes.starts_with(MAGIC) {
        return Err(FormatError::Unrecognised(
            "This is not a GaggiMate's index.bin. Check that the address is that of a GaggiMate.".into(),
        ));
    }
    let (header, body) =
        bytes.split_at_checked(HEADER_SIZE).ok_or_else(|| damaged("the index is cut off inside its header"))?;
    let header = Record(header);
    let (version, entry_size, stated) = (header.u16(4), usize::from(header.u16(6)), header.u32(8) as usize);
    if version != 1 || entry_size != ENTRY_SIZE {
        return Err(FormatError::UnsupportedLayout(format!(
            "This index is version {version} with entries of {entry_size} bytes; only version 1 with {ENTRY_SIZE} is \
             known. Update Demitasse."
        )));
    }
    // A list that silently lacked its newest entries would make an old shot the latest.
    let present = body.len() / ENTRY_SIZE;
    if present < stated {
        return Err(FormatError::Malformed(format!(
            "The index is cut off: it has {present} of {stated} entries. Try again, or rebuild the history on the \
             machine's web page."
        )));
    }
    if stated > MAX_SAMPLES {
        return Err(damaged(format_args!("the index is over the limit of {MAX_SAMPLES} entries")));
    }
    // Newest first, so that of two entries with one id the later write survives.
    let mut records: Vec<_> = body.chunks(ENTRY_SIZE).take(stated).map(Record).rev().collect();
    records.sort_by_key(|record| record.u32(0));
    records.dedup_by_key(|record| record.u32(0));
    Ok(records.into_iter().map(entry).collect())
}

fn entry(record: Record) -> IndexEntry {
    let flags = record.0[15];
    let mut details = Details(Vec::with_capacity(10));
    details
        .start(record.u32(4).into())
        .number("duration_s", f64::from(record.u32(8)) / 1000.0)
        .positive("final_weight_g", record.tenths(12))
        .positive("rating", record.0[14].into())
        .flag("completed", flags & 0x01 != 0)
        .flag("deleted", flags & 0x02 != 0)
        .flag("has_notes", flags & 0x04 != 0)
        .text("profile_id", &record.text(16, 32))
        .text("profile_name", &record.text(48, 48))
        .positive("avg_temperature_c", record.tenths(96))
        .positive("peak_pressure_bar", record.tenths(98))
        .positive("avg_flow_ml_s", f64::from(record.u16(100)) / 100.0);
    if record.is_simulated() {
        details.flag("simulated", true);
    }
    IndexEntry { id: record.u32(0), details: details.0 }
}
