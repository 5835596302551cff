//! WAV files: every sample is finite, and there are no more of them than bytes.
#![no_main]

use demitasse_audio::{sample, wav};

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let Ok(mut wav) = wav::Wav::read(file, file.len() as u64) else { return };
    let mut samples = 0;
    while let Ok(Some(piece)) = wav.next_piece() {
        assert!(piece.iter().all(|sample| sample.is_finite()));
        samples += piece.len();
    }
    assert!(samples * wav.channels <= file.len() && sample::RATES.contains(&wav.rate));
});
