//! Writes `.slog` files for the tests.

/// Raw fields from `tt` to `si`, then water pumped: 93 and 92.5 °C, 9 and 8.8 bar, and so on.
const FIELDS: [u16; 13] = [930, 925, 90, 88, 215, 250, 198, (-150_i16) as u16, 361, 402, 77, 0, 612];

/// Four samples, 250 ms apart by tick or 260 ms by clock, with the status bits given.
pub fn slog(version: u8, sample_size: u8, mask: u32, status: [u16; 4]) -> Vec<u8> {
    let header_size: u16 = if version >= 5 { 512 } else { 128 };
    let mut file = vec![0; header_size.into()];
    let mut put = |at: usize, bytes: &[u8]| file[at..at + bytes.len()].copy_from_slice(bytes);
    put(0, &[b'S', b'H', b'O', b'T', version, sample_size]);
    put(6, &header_size.to_le_bytes());
    put(8, &250_u16.to_le_bytes());
    for (at, number) in [(12, mask), (16, 4), (20, 1100), (24, 1_780_000_000)] {
        put(at, &number.to_le_bytes());
    }
    put(28, b"abc");
    put(60, "Café".as_bytes());
    put(108, &363_u16.to_le_bytes());
    if version >= 5 {
        put(110, b"\0\0\0\0Fill");
        put(139, b"\x02\0\x01\x02Brew");
        put(458, &[2, 7]);
    }
    let wide = u32::from(sample_size) > 2 * mask.count_ones();
    for (tick, status) in (0_u16..).zip(status) {
        if wide {
            file.extend((u32::from(tick) * 260).to_le_bytes());
        } else {
            file.extend(tick.to_le_bytes());
        }
        for bit in (1..32).filter(|bit| mask & (1 << bit) != 0) {
            let raw = if bit == 12 { status } else { FIELDS.get(bit - 1).copied().unwrap_or(0xABCD) };
            file.extend(raw.to_le_bytes());
        }
    }
    file
}

pub fn version_5() -> Vec<u8> {
    slog(5, 26, 0x1FFF, [0x04, 0x04, 0x06, 0x14])
}
