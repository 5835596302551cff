//! What tells one shot from another, without reading its samples.

/// How far a machine's clock may be from ours.
pub const CLOCK_SLACK_S: i64 = 600;
/// Anything earlier counts from a boot, not from 1970.
const EARLIEST_DATE: u32 = 1_000_000_000;

/// Each part is as the machine wrote it.
#[derive(Clone, Copy)]
pub struct Stamp {
    pub number: u32,
    /// In seconds.
    pub start: u32,
    /// In the machine's own unit; 0 until the shot has ended.
    pub length: u32,
}

/// A start in Unix seconds, if the machine's clock was set.
pub fn date(start: u32) -> Option<i64> {
    (start >= EARLIEST_DATE).then_some(start.into())
}
