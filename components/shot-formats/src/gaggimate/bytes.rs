//! Little-endian fields of a record whose length has been checked.

use std::borrow::Cow;

/// Our simulator ends a header or an index entry with this, in bytes that the firmware leaves at zero.
const SIMULATED_MARK: &[u8] = b"SIMULATE";

#[derive(Clone, Copy)]
pub struct Record<'a>(pub &'a [u8]);

impl<'a> Record<'a> {
    pub fn u16(self, at: usize) -> u16 {
        u16::from_le_bytes([self.0[at], self.0[at + 1]])
    }

    pub fn u32(self, at: usize) -> u32 {
        u32::from(self.u16(at)) | u32::from(self.u16(at + 2)) << 16
    }

    pub fn tenths(self, at: usize) -> f64 {
        f64::from(self.u16(at)) / 10.0
    }

    /// The firmware cuts text at a byte count, which may fall inside a character.
    pub fn text(self, at: usize, size: usize) -> Cow<'a, str> {
        let field = &self.0[at..at + size];
        String::from_utf8_lossy(&field[..field.iter().position(|&byte| byte == 0).unwrap_or(size)])
    }

    pub fn is_simulated(self) -> bool {
        self.0.ends_with(SIMULATED_MARK)
    }
}
