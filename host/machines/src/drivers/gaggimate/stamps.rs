//! The few fields of a log and of the index by which a shot is known. `shot-formats` reads the rest.

use crate::device::stamp::Stamp;
use crate::outcome::Outcome;
use demitasse_contract::machines::MachineError;

const INDEX_HEADER_BYTES: usize = 32;
const ENTRY_BYTES: usize = 128;

pub fn of_log(number: u32, log: &[u8]) -> Option<Stamp> {
    Some(Stamp { number, length: field(log, 20)?, start: field(log, 24)? }).filter(|_| log.starts_with(b"SHOT"))
}

pub fn of_index(index: &[u8]) -> Outcome<Vec<Stamp>> {
    let stamp =
        |entry: &[u8]| Some(Stamp { number: field(entry, 0)?, start: field(entry, 4)?, length: field(entry, 8)? });
    let read = || -> Option<Vec<Stamp>> {
        let (header, entries) = index.split_at_checked(INDEX_HEADER_BYTES)?;
        let count = field(header, 8).filter(|_| header.starts_with(b"SIDX\x01\0"))?;
        entries.get(..(count as usize).checked_mul(ENTRY_BYTES)?)?.chunks(ENTRY_BYTES).rev().map(stamp).collect()
    };
    let mut stamps = read().ok_or_else(|| {
        MachineError::Device(
            "The machine's list of shots is cut off or in an unknown format. Try again, rebuild the history on the \
             machine's web page, or update Demitasse."
                .into(),
        )
    })?;
    // Of two entries with one number, the later one counts.
    stamps.sort_by_key(|stamp| stamp.number);
    stamps.dedup_by_key(|stamp| stamp.number);
    Ok(stamps)
}

fn field(bytes: &[u8], at: usize) -> Option<u32> {
    Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?))
}
