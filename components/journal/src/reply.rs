//! The pieces that the journal's replies are made of.

use demitasse_sdk::tool::{self, Failure, More, Outcome};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Map, Value, json};

pub type Result<T> = std::result::Result<T, Failure>;

pub const COFFEES: &str = "gaggimate://coffees";
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'/');

pub fn uri(folder: &str, name: &str) -> String {
    format!("{folder}/{}", utf8_percent_encode(name, ESCAPED))
}

/// A success, with the keys of each of `parts`.
pub fn reply(action: &str, parts: impl IntoIterator<Item = Value>) -> Outcome {
    let mut object = Map::from_iter([("success".into(), true.into()), ("action".into(), action.into())]);
    for part in parts {
        if let Value::Object(keys) = part {
            object.extend(keys);
        }
    }
    Ok(object.into())
}

/// A page of `names` under `key`, and how to go on.
pub fn names(key: &str, names: Vec<&str>, offset: u32) -> Vec<Value> {
    let (page, more) = tool::page(names.into_iter().skip(offset as usize), offset, &());
    vec![json!({key: page}), json!(more)]
}

/// A page of `text` as `content`, and how to go on.
pub fn content(text: &str, offset: u32) -> Vec<Value> {
    const CAUTION: &str = "Read every part before you rewrite the file.";
    let (page, more) = tool::page_of_text(text, offset);
    let more = more.map(|more| More { more: format!("{} {CAUTION}", more.more), ..more });
    vec![json!({"content": page}), json!(more)]
}
