//! Delimited text, as programs write it and as spreadsheets save it again.

use csv::{Reader, ReaderBuilder, StringRecord, Terminator, Trim, WriterBuilder};
use demitasse_sdk::contract::roasts::LogError;

use crate::builder::Builder;

const DELIMITERS: [u8; 4] = *b"\t,;|";
const MAX_LINES_ABOVE_HEADER: usize = 20;
const MAX_LINE_BYTES: usize = 64 << 10;
const FORMULA_STARTS: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];

pub struct Table<'a> {
    text: &'a str,
    delimiter: u8,
    header: Vec<String>,
    /// The records above the header.
    pub preamble: Vec<StringRecord>,
}

pub struct Row<'a> {
    table: &'a Table<'a>,
    cells: &'a StringRecord,
}

impl<'a> Table<'a> {
    /// Looks for a header with these columns, whatever their case and the delimiter.
    pub fn find(text: &'a str, required: [&str; 2]) -> Option<Self> {
        if text.split(['\n', '\r']).any(|line| line.len() > MAX_LINE_BYTES) {
            return None;
        }
        DELIMITERS.into_iter().find_map(|delimiter| {
            let mut preamble = Vec::new();
            let top = &text[..text.floor_char_boundary(MAX_LINE_BYTES)];
            for record in reader(top, delimiter).into_records().take(MAX_LINES_ABOVE_HEADER + 1).flatten() {
                let header: Vec<_> = record.iter().map(column_key).collect();
                if required.iter().all(|name| header.contains(&column_key(name))) {
                    return Some(Self { text, delimiter, header, preamble });
                }
                preamble.push(record);
            }
            None
        })
    }

    /// The first column with one of these names.
    pub fn column(&self, names: &[&str]) -> Option<usize> {
        self.header.iter().position(|key| names.iter().any(|name| *key == column_key(name)))
    }

    /// Visits each row of data. Empty rows, repeated headers and a last line cut short are skipped.
    pub fn read_rows(
        &self,
        builder: &mut Builder,
        mut visit: impl FnMut(&Row, &mut Builder) -> Result<(), LogError>,
    ) -> Result<(), LogError> {
        let mut records = reader(self.text, self.delimiter).into_records().skip(self.preamble.len() + 1).peekable();
        while let Some(Ok(cells)) = records.next() {
            if cells.iter().all(str::is_empty) || self.is_header(&cells) {
                continue;
            }
            let (row, is_last) = (Row { table: self, cells: &cells }, records.peek().is_none());
            // Such a cell runs to the end of the file, and takes the rest of the roast with it.
            let has_open_quote = || !self.text[row.start()..].matches('"').count().is_multiple_of(2);
            if is_last && cells.iter().any(|cell| cell.contains(['\n', '\r'])) && has_open_quote() {
                return Err(row.malformed("has a quotation mark that is never closed"));
            }
            if is_last && cells.len() < self.header.len() && !self.text.ends_with(['\n', '\r']) {
                builder.warnings.push("The last line is cut short, and was left out.".into());
                break;
            }
            if cells.iter().skip(self.header.len()).any(|cell| !cell.is_empty()) {
                return Err(row.malformed("has more cells than the header has columns"));
            }
            visit(&row, builder)?;
            builder.check_size()?;
        }
        Ok(())
    }

    fn is_header(&self, cells: &StringRecord) -> bool {
        cells.iter().zip(&self.header).all(|(cell, key)| column_key(cell) == *key)
    }
}

impl Row<'_> {
    /// The cell's text, or `None` if it is empty or says that there is no value.
    pub fn text(&self, column: Option<usize>) -> Option<&str> {
        let cell = self.cells.get(column?)?;
        let blank = ["", "-", "n/a", "na", "#n/a", "nan", "null", "none"].iter().any(|w| cell.eq_ignore_ascii_case(w));
        (!blank).then(|| cell.strip_prefix('\'').filter(|text| text.starts_with(FORMULA_STARTS)).unwrap_or(cell))
    }

    /// No roast has a value in the thousands, so a comma can only be a decimal one.
    pub fn number(&self, column: Option<usize>) -> Result<Option<f64>, LogError> {
        self.parsed(column, "a number", |text| {
            text.trim_end_matches(['%', ' ']).replace(',', ".").replace('−', "-").parse().ok()
        })
    }

    pub fn parsed<T>(
        &self,
        column: Option<usize>,
        wanted: &str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Result<Option<T>, LogError> {
        let refuse = |text: &str| self.malformed(&format!("has \"{text:.40}\" where {wanted} belongs"));
        self.text(column).map(|text| parse(text).ok_or_else(|| refuse(text))).transpose()
    }

    fn start(&self) -> usize {
        self.cells.position().map_or(0, |position| position.byte() as usize)
    }

    pub fn malformed(&self, problem: &str) -> LogError {
        // The reader's own count is one short after a CRLF.
        let line = 1 + self.table.text.bytes().take(self.start() + 1).filter(|&byte| byte == b'\n').count();
        LogError::Malformed(format!("Line {line} {problem}. Correct or remove that line, or export the log again."))
    }
}

fn reader(text: &str, delimiter: u8) -> Reader<&[u8]> {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(delimiter).has_headers(false).flexible(true).trim(Trim::All).from_reader(text.as_bytes())
}

/// A name without its case, spaces and underscores.
pub fn column_key(name: &str) -> String {
    name.chars()
        .filter(|character| !character.is_whitespace() && !"_-".contains(*character))
        .collect::<String>()
        .to_lowercase()
}

/// Keeps a spreadsheet from running the text as a formula.
pub fn inert(text: &str) -> String {
    if text.starts_with(FORMULA_STARTS) { format!("'{text}") } else { text.to_owned() }
}

pub fn write(delimiter: u8, rows: impl IntoIterator<Item = Vec<String>>) -> Vec<u8> {
    let mut builder = WriterBuilder::new();
    let mut writer = builder.delimiter(delimiter).flexible(true).terminator(Terminator::CRLF).from_writer(Vec::new());
    for row in rows {
        writer.write_record(row).expect("memory takes every write");
    }
    writer.into_inner().expect("memory takes every write")
}

/// A number to three decimals as Python prints it, `38.0`, or nothing.
pub fn decimal(number: Option<f64>) -> String {
    number.map(|number| format!("{:?}", demitasse_sdk::roasts::round3(number))).unwrap_or_default()
}
