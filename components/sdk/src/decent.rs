//! The text that the Decent app writes. Its Tcl is read by counting braces, and never evaluated.

use std::borrow::Cow;

/// Whether this is the app's `.shot` file.
pub fn is_shot(text: &str) -> bool {
    text.lines().any(|line| line.starts_with("espresso_elapsed "))
}

/// Keys and their values, one pair to a line unless braces hold a value open. Ends at a brace that never closes.
pub fn entries(mut rest: &str) -> impl Iterator<Item = (&str, &str)> {
    std::iter::from_fn(move || {
        let (key, after) = rest.trim_start().split_once([' ', '\t', '\n'])?;
        let after = after.trim_start_matches([' ', '\t']);
        let (value, next) = match after.strip_prefix('{') {
            Some(inside) => closing_brace(inside).map(|end| (&inside[..end], &inside[end + 1..]))?,
            None => after.split_once('\n').unwrap_or((after, "")),
        };
        rest = next;
        Some((key, value.trim()))
    })
}

/// The items of a Tcl list, without their braces or quotes. None if one of those never closes.
pub fn words(list: &str) -> Option<Vec<&str>> {
    let (mut words, mut rest) = (Vec::new(), list.trim_start());
    while !rest.is_empty() {
        let (start, end) = match rest.as_bytes()[0] {
            b'{' => (1, 1 + closing_brace(&rest[1..])?),
            b'"' => (1, 1 + first_unescaped(&rest[1..], |byte| byte == b'"')?),
            _ => (0, first_unescaped(rest, |byte| byte.is_ascii_whitespace()).unwrap_or(rest.len())),
        };
        words.push(&rest[start..end]);
        rest = rest[start + end..].trim_start();
    }
    Some(words)
}

fn closing_brace(inside: &str) -> Option<usize> {
    let mut depth = 1;
    first_unescaped(inside, |byte| {
        depth += i32::from(byte == b'{') - i32::from(byte == b'}');
        depth == 0
    })
}

fn first_unescaped(text: &str, mut is_wanted: impl FnMut(u8) -> bool) -> Option<usize> {
    let mut escaped = false;
    text.bytes().position(|byte| {
        let found = !escaped && is_wanted(byte);
        escaped = byte == b'\\' && !escaped;
        found
    })
}

/// The Decent app leaves line breaks and other control characters raw in text, which JSON forbids. They become spaces.
/// Zero bytes stay, since they are a sign of damage.
pub fn without_raw_controls(json: &str) -> Cow<'_, str> {
    let (mut mended, mut in_text, mut escaped) = (Cow::Borrowed(json), false, false);
    for (at, byte) in json.bytes().enumerate() {
        match byte {
            b'"' if !escaped => in_text = !in_text,
            1..b' ' if in_text => mended.to_mut().replace_range(at..=at, " "),
            _ => {}
        }
        escaped = byte == b'\\' && !escaped;
    }
    mended
}
