//! Python literals, which are parsed and never evaluated. JSON's spellings are read too, so that
//! Artisan's two profile formats share one reader and one set of limits.

use std::io::{Result as Written, Write};

use demitasse_sdk::contract::roasts::LogError;
use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};
use serde_json::{Map, Value};

const MAX_DEPTH: usize = 32;
const MAX_VALUES: usize = 1_000_000;

pub fn parse(text: &str) -> Result<Value, LogError> {
    let mut parser = Parser { length: text.len(), rest: text, values: 0 };
    let value = parser.value(0)?;
    if parser.rest.trim().is_empty() { Ok(value) } else { Err(parser.expected("the end of the file")) }
}

struct Parser<'a> {
    length: usize,
    rest: &'a str,
    values: usize,
}

impl Parser<'_> {
    fn value(&mut self, depth: usize) -> Result<Value, LogError> {
        self.values += 1;
        if depth > MAX_DEPTH || self.values > MAX_VALUES {
            return Err(LogError::TooLarge(format!(
                "The file nests over {MAX_DEPTH} levels deep or holds over {MAX_VALUES} values, which no roast log \
                 does. Check that it is the right file."
            )));
        }
        if self.take("{") {
            self.dict(depth)
        } else if self.take("[") {
            self.list("]", depth)
        } else if self.take("(") {
            self.list(")", depth)
        } else if self.take("'") || self.take("u'") {
            self.string('\'')
        } else if self.take("\"") || self.take("u\"") {
            self.string('"')
        } else {
            self.word()
        }
    }

    fn dict(&mut self, depth: usize) -> Result<Value, LogError> {
        let mut entries = Map::new();
        while !self.take("}") {
            let key = match self.value(depth + 1)? {
                Value::String(key) => key,
                Value::Number(key) => key.to_string(),
                _ => return Err(self.expected("a name or a number as the key")),
            };
            if !self.take(":") {
                return Err(self.expected("a colon"));
            }
            entries.insert(key, self.value(depth + 1)?);
            self.separator("}")?;
        }
        Ok(entries.into())
    }

    fn list(&mut self, close: &str, depth: usize) -> Result<Value, LogError> {
        let mut items = Vec::new();
        while !self.take(close) {
            items.push(self.value(depth + 1)?);
            self.separator(close)?;
        }
        items.shrink_to_fit();
        Ok(items.into())
    }

    fn separator(&mut self, close: &str) -> Result<(), LogError> {
        if self.take(",") || self.rest.starts_with(close) { Ok(()) } else { Err(self.expected("a comma")) }
    }

    fn string(&mut self, quote: char) -> Result<Value, LogError> {
        let mut escaped = false;
        let end = self.rest.find(|character| {
            let closes = character == quote && !escaped;
            escaped = character == '\\' && !escaped;
            closes
        });
        let (raw, rest) = self.rest.split_at(end.ok_or_else(|| self.expected("a closing quote"))?);
        self.rest = &rest[1..];
        Ok(unescape(raw).into())
    }

    fn word(&mut self) -> Result<Value, LogError> {
        let end = self.rest.find(|character: char| !character.is_ascii_alphanumeric() && !"+-.".contains(character));
        let (word, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        let value = match word {
            "True" | "true" => true.into(),
            "False" | "false" => false.into(),
            "None" | "null" => Value::Null,
            // `nan` and `inf` parse, and become null.
            number => number.parse::<f64>().map_err(|_| self.expected("a plain value"))?.into(),
        };
        self.rest = rest;
        Ok(value)
    }

    fn take(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_ascii_start();
        self.rest.strip_prefix(token).inspect(|rest| self.rest = rest).is_some()
    }

    fn expected(&self, what: &str) -> LogError {
        let offset = self.length - self.rest.len();
        LogError::Malformed(format!(
            "The file is damaged or cut short: expected {what} at byte {offset}. Save or copy it again."
        ))
    }
}

/// Resolves backslash sequences, and leaves unknown ones as they are, like Python.
pub fn unescape(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('\\') {
        let (character, length) = escaped_character(after).unwrap_or(('\\', 0));
        plain.push_str(before);
        plain.push(character);
        rest = &after[length..];
    }
    plain + rest
}

/// The character that follows a backslash, and how many bytes spell it.
fn escaped_character(text: &str) -> Option<(char, usize)> {
    let hex = |start: usize, digits: usize| u32::from_str_radix(text.get(start..start + digits)?, 16).ok();
    let code = |digits: usize| Some((char::from_u32(hex(1, digits)?)?, digits + 1));
    let surrogate_pair = || {
        let units = [hex(1, 4)? as u16, hex(7, 4).filter(|_| text.get(5..7) == Some("\\u"))? as u16];
        Some((char::decode_utf16(units).next()?.ok()?, 11))
    };
    match text.chars().next()? {
        'n' => Some(('\n', 1)),
        'r' => Some(('\r', 1)),
        'b' => Some(('\x08', 1)),
        'f' => Some(('\x0c', 1)),
        't' => Some(('\t', 1)),
        literal @ ('\\' | '\'' | '"' | '/') => Some((literal, 1)),
        'x' => code(2),
        'u' => code(4).or_else(surrogate_pair),
        'U' => code(8),
        _ => None,
    }
}

/// The inner escaping that Artisan gives free text.
pub fn escape(text: &str) -> String {
    let spell = |character: char| match u32::from(character) {
        0x5c => "\\\\".into(),
        0x20..0x7f => character.to_string(),
        code @ ..0x100 => format!("\\x{code:02x}"),
        code @ ..0x1_0000 => format!("\\u{code:04x}"),
        code => format!("\\U{code:08x}"),
    };
    text.chars().map(spell).collect()
}

/// As Python's `repr` writes it.
pub fn to_python(value: &Value) -> Vec<u8> {
    write(value, Spelling::Python)
}

/// As Python's `json.dumps` writes it, with a space after each comma and colon.
pub fn to_spaced_json(value: &Value) -> Vec<u8> {
    write(value, Spelling::Json)
}

fn write(value: &Value, spelling: Spelling) -> Vec<u8> {
    let mut serializer = Serializer::with_formatter(Vec::new(), spelling);
    value.serialize(&mut serializer).expect("memory takes every write");
    serializer.into_inner()
}

#[derive(Clone, Copy)]
enum Spelling {
    Python,
    Json,
}

impl Spelling {
    fn put(self, out: &mut (impl Write + ?Sized), python: &str, json: &str) -> Written<()> {
        out.write_all(if matches!(self, Self::Python) { python } else { json }.as_bytes())
    }
}

impl Formatter for Spelling {
    fn write_null<W: Write + ?Sized>(&mut self, out: &mut W) -> Written<()> {
        self.put(out, "None", "null")
    }

    fn write_bool<W: Write + ?Sized>(&mut self, out: &mut W, flag: bool) -> Written<()> {
        if flag { self.put(out, "True", "true") } else { self.put(out, "False", "false") }
    }

    fn begin_string<W: Write + ?Sized>(&mut self, out: &mut W) -> Written<()> {
        self.put(out, "'", "\"")
    }

    fn end_string<W: Write + ?Sized>(&mut self, out: &mut W) -> Written<()> {
        self.begin_string(out)
    }

    fn write_string_fragment<W: Write + ?Sized>(&mut self, out: &mut W, text: &str) -> Written<()> {
        self.put(out, &text.replace('\'', "\\'"), text)
    }

    fn begin_array_value<W: Write + ?Sized>(&mut self, out: &mut W, first: bool) -> Written<()> {
        out.write_all(if first { b"" } else { b", " })
    }

    fn begin_object_key<W: Write + ?Sized>(&mut self, out: &mut W, first: bool) -> Written<()> {
        self.begin_array_value(out, first)
    }

    fn begin_object_value<W: Write + ?Sized>(&mut self, out: &mut W) -> Written<()> {
        out.write_all(b": ")
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn reads_what_python_can_write() {
        let text = r#"{'a': (1, -2.5e1,), u'b': [True, None, nan], "it's": 'x\'\xed\u9178\q', 3: "\ud83d\ude00"}"#;
        let expected = json!({"a": [1.0, -25.0], "b": [true, null, null], "it's": "x'í酸\\q", "3.0": "😀"});
        assert_eq!(parse(text), Ok(expected));
    }

    #[test]
    fn refuses_code() {
        for text in ["{'a': __import__('os')}", "{'a': 1 + 1}", "{'a': [x for x in y]}", "{'a': 1} or 2"] {
            assert!(matches!(parse(text), Err(LogError::Malformed(_))), "{text}");
        }
    }

    #[test]
    fn limits_nesting_and_count() {
        assert!(parse(&("[".repeat(32) + &"]".repeat(32))).is_ok());
        assert!(matches!(parse(&"[".repeat(100_000)), Err(LogError::TooLarge(_))));
        assert!(matches!(parse(&format!("[{}]", "0,".repeat(MAX_VALUES))), Err(LogError::TooLarge(_))));
    }

    #[test]
    fn writes_like_repr() {
        assert_eq!(
            to_python(&json!({"a": [true, null, 1.0], "b": "it's"})),
            br"{'a': [True, None, 1.0], 'b': 'it\'s'}"
        );
    }
}
