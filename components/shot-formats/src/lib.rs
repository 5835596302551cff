//! Shot files in, one typed shot out.

use demitasse_sdk::contract::shots::{FormatError, IndexEntry, Shot};

wit_bindgen::generate!({
    path: "../../wit",
    inline: "package demitasse:built-in; world formats { export demitasse:coffee/shot-formats@0.1.0; }",
    with: {
        "demitasse:coffee/figures@0.1.0": demitasse_sdk::contract::figures,
        "demitasse:coffee/shots@0.1.0": demitasse_sdk::contract::shots,
    },
    generate_all,
});

pub struct ShotFormats;

impl exports::demitasse::coffee::shot_formats::Guest for ShotFormats {
    fn decode(bytes: Vec<u8>) -> Result<Shot, FormatError> {
        Err(FormatError::Unrecognised(format!("These {} bytes are in no known format.", bytes.len())))
    }

    fn decode_index(bytes: Vec<u8>) -> Result<Vec<IndexEntry>, FormatError> {
        Err(FormatError::Unrecognised(format!("These {} bytes are in no known format.", bytes.len())))
    }
}

demitasse_sdk::component!();
#[cfg(target_arch = "wasm32")]
export!(ShotFormats);
