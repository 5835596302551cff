//! Shot files in, one typed shot out. The format is told from the content, never from a name.

mod decent;
mod details;
mod gaggimate;
mod gaggiuino;
mod json;
mod outline;
mod trace;

use std::borrow::Cow;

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

const MAX_FILE_BYTES: usize = 16 << 20;
/// Seven hours at a GaggiMate's rate. Also the most entries that any list in a file may have.
const MAX_SAMPLES: usize = 100_000;
const MAX_PHASES: usize = 256;

type Result<T> = std::result::Result<T, FormatError>;

/// Reads one shot.
pub fn decode(bytes: &[u8]) -> Result<Shot> {
    screen(bytes)?;
    if bytes.starts_with(gaggimate::slog::MAGIC) {
        return gaggimate::slog::decode(bytes);
    }
    if bytes.starts_with(gaggimate::index::MAGIC) {
        return Err(not_a_shot(gaggimate::index::DESCRIPTION));
    }
    if bytes.starts_with(b"\xFF\xFE") || bytes.starts_with(b"\xFE\xFF") {
        return Err(FormatError::Unrecognised("This is UTF-16 text. Save the file as UTF-8.".into()));
    }
    let text = String::from_utf8_lossy(text_of(bytes));
    let mut shot = if text.starts_with("{'") {
        Err(not_a_shot("written like an Artisan roast log, which `demitasse roast analyze` reads"))
    } else if text.starts_with(['{', '[']) {
        outline::decode(&text)
    } else if demitasse_sdk::decent::is_shot(&text) {
        decent::tcl::decode(&text)
    } else {
        Err(not_a_shot("in no known format"))
    }?;
    if matches!(text, Cow::Owned(_)) {
        shot.warnings.push(demitasse_sdk::LETTERS_REPLACED.into());
    }
    Ok(shot)
}

/// Reads a GaggiMate's `index.bin` or `recent.bin`.
pub fn decode_index(bytes: &[u8]) -> Result<Vec<IndexEntry>> {
    screen(bytes)?;
    gaggimate::index::decode(bytes)
}

/// Refuses what a machine sends in place of a file, and what is too large.
fn screen(bytes: &[u8]) -> Result<()> {
    const GZIP: &[u8] = b"\x1F\x8B";
    if bytes.is_empty() {
        Err(FormatError::InProgress(
            "The file is empty: the machine is still writing it, or never did. Try again when the shot has ended."
                .into(),
        ))
    } else if bytes.len() > MAX_FILE_BYTES {
        Err(FormatError::Malformed(format!(
            "The file is over the limit of {} MiB, far more than any shot. Check that it is the right file.",
            MAX_FILE_BYTES >> 20
        )))
    } else if bytes.starts_with(GZIP) {
        Err(FormatError::WebPage(
            "This is gzip data, which is how a GaggiMate sends its HTML web page in place of a missing file. \
             Check the shot's id; if you compressed the file yourself, unpack it."
                .into(),
        ))
    } else if text_of(bytes).starts_with(b"<") {
        Err(FormatError::WebPage(
            "This is an HTML web page, which a GaggiMate sends in place of a missing file. Check the shot's id.".into(),
        ))
    } else {
        Ok(())
    }
}

fn text_of(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(bytes).trim_ascii_start()
}

fn not_a_shot(what: &str) -> FormatError {
    FormatError::Unrecognised(format!(
        "This file is {what}, so it is not a shot. Give a GaggiMate .slog or JSON export, a Gaggiuino shot, or a \
         Decent or Visualizer shot."
    ))
}

fn damaged(cause: impl std::fmt::Display) -> FormatError {
    FormatError::Malformed(format!("The file is damaged: {cause}. Download or export it again."))
}

pub struct ShotFormats;

impl exports::demitasse::coffee::shot_formats::Guest for ShotFormats {
    fn decode(bytes: Vec<u8>) -> Result<Shot> {
        decode(&bytes)
    }

    fn decode_index(bytes: Vec<u8>) -> Result<Vec<IndexEntry>> {
        decode_index(&bytes)
    }
}

demitasse_sdk::component!();
#[cfg(target_arch = "wasm32")]
export!(ShotFormats);
