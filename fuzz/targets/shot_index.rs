//! A GaggiMate's `index.bin`.
#![no_main]

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let Ok(entries) = shot_formats::decode_index(file) else { return };
    assert!(entries.is_sorted_by(|a, b| a.id < b.id));
    entries.iter().for_each(|entry| demitasse_fuzz::check_figures(&entry.details));
});
