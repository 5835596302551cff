//! Text that a machine can store and give back.

use std::borrow::Cow;

use serde_json::Value;

/// Without the control characters that a GaggiMate echoes unescaped, which makes its replies invalid JSON, and
/// without NUL, at which it cuts text. The vertical tab, a word processor's line break, becomes a space.
pub fn storable(text: &str) -> Cow<'_, str> {
    let is_unfit = |letter: char| letter < ' ' && !"\u{8}\t\n\u{c}\r".contains(letter);
    if text.contains(is_unfit) { text.replace('\u{b}', " ").replace(is_unfit, "").into() } else { text.into() }
}

/// Makes every text in `value` [`storable`].
pub fn make_storable(value: &mut Value) {
    match value {
        Value::String(text) => *text = storable(text).into_owned(),
        Value::Array(items) => items.iter_mut().for_each(make_storable),
        Value::Object(fields) => fields.values_mut().for_each(make_storable),
        _ => {}
    }
}
