//! Roast logs of one row to a line: RoastPilot's JSONL and CSV, and Artisan's CSV.
#![no_main]

libfuzzer_sys::fuzz_target!(|file: &[u8]| demitasse_fuzz::roasts::check(file));
