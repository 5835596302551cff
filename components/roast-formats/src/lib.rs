//! Roast logs in, one typed roast out, and back again.

mod artisan;
mod builder;
mod literal;
mod roastpilot;
mod table;

use std::borrow::Cow;

use demitasse_sdk::contract::roasts::{LogError, LogFormat, Roast};
use table::Table;

wit_bindgen::generate!({
    path: "../../wit",
    inline: "package demitasse:built-in; world formats { export demitasse:coffee/roast-formats@0.1.0; }",
    with: {
        "demitasse:coffee/figures@0.1.0": demitasse_sdk::contract::figures,
        "demitasse:coffee/roasts@0.1.0": demitasse_sdk::contract::roasts,
    },
    generate_all,
});

const MAX_FILE_BYTES: usize = 16 << 20;

/// Reads a log of any known format.
pub fn decode(bytes: &[u8]) -> Result<Roast, LogError> {
    if bytes.len() > MAX_FILE_BYTES {
        return Err(LogError::TooLarge("The file is over 16 MiB. Keep one roast in each log.".into()));
    }
    let text = String::from_utf8_lossy(bytes);
    let mut roast = decode_text(text.trim_start_matches('\u{feff}'))?;
    if matches!(text, Cow::Owned(_)) {
        roast.warnings.push(demitasse_sdk::LETTERS_REPLACED.into());
    }
    Ok(roast)
}

fn decode_text(text: &str) -> Result<Roast, LogError> {
    if text.trim().is_empty() {
        Err(LogError::NoSamples("The file is empty. Save or export the roast again.".into()))
    } else if roastpilot::jsonl::recognises(text) {
        roastpilot::jsonl::read(text)
    } else if text.trim_start().starts_with('{') {
        decode_document(&literal::parse(text)?)
    } else if let Some(table) = Table::find(text, artisan::csv::REQUIRED_COLUMNS) {
        artisan::csv::read(&table)
    } else if let Some(table) = Table::find(text, roastpilot::csv::REQUIRED_COLUMNS) {
        roastpilot::csv::read(&table)
    } else {
        Err(unrecognised())
    }
}

fn decode_document(document: &serde_json::Value) -> Result<Roast, LogError> {
    if document.get("timex").is_some() {
        artisan::profile::read(document)
    } else if document.get("beans_added_at_utc").is_some() {
        roastpilot::summary::read(document)
    } else {
        Err(unrecognised())
    }
}

fn unrecognised() -> LogError {
    LogError::Unrecognised(
        "This is not a roast log in UTF-8. Give an Artisan .alog, JSON or CSV (with Time1 and BT columns), or \
         RoastPilot's roast.jsonl, roast.csv or summary.json."
            .into(),
    )
}

/// Writes a roast as a file.
pub fn encode(roast: &Roast, format: LogFormat) -> Result<Vec<u8>, LogError> {
    builder::check_size(roast.time_s.len(), roast.events.len())?;
    match format {
        LogFormat::Jsonl => Ok(roastpilot::jsonl::write(roast)),
        LogFormat::Csv => Ok(roastpilot::csv::write(roast)),
        LogFormat::Summary => Ok(roastpilot::summary::write(roast)),
        LogFormat::Alog => Ok(literal::to_python(&artisan::profile::write(roast)?)),
        LogFormat::ArtisanJson => Ok(artisan::profile::write(roast)?.to_string().into_bytes()),
        LogFormat::ArtisanCsv => artisan::csv::write(roast),
    }
}

pub struct RoastFormats;

impl exports::demitasse::coffee::roast_formats::Guest for RoastFormats {
    fn decode(bytes: Vec<u8>) -> Result<Roast, LogError> {
        decode(&bytes)
    }

    fn encode(roast: Roast, format: LogFormat) -> Result<Vec<u8>, LogError> {
        encode(&roast, format)
    }
}

demitasse_sdk::component!();
#[cfg(target_arch = "wasm32")]
export!(RoastFormats);
