//! A Decent's Tcl shot file.
#![no_main]

use libfuzzer_sys::{Corpus, fuzz_target};

fuzz_target!(|file: &[u8]| -> Corpus {
    if file.starts_with(b"SHOT") || file.starts_with(b"{") {
        return Corpus::Reject;
    }
    demitasse_fuzz::shots::check(file);
    Corpus::Keep
});
