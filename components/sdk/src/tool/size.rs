//! Keeping a reply under 50 KB, since clients cut a longer one wherever it happens to be.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

const LIMIT: usize = 50_000;
/// For the keys around a page, and for what the host adds.
const MARGIN: usize = 2_000;
/// Even if every letter is escaped, this much text fits a reply.
const LONGEST_PIECE: usize = 6_000;

/// How to go on after a page.
#[derive(Serialize, JsonSchema)]
pub struct More {
    pub next_offset: u32,
    pub more: String,
}

/// As many of `items` as fit a reply that also holds `beside`, and at least one. The first is the one at `offset`.
pub fn page<Item: Serialize>(
    items: impl IntoIterator<Item = Item>,
    offset: u32,
    beside: &impl Serialize,
) -> (Vec<Item>, Option<More>) {
    let (mut taken, mut bytes) = (Vec::new(), MARGIN + size(beside));
    for item in items {
        bytes += size(&item) + 1;
        if bytes > LIMIT && !taken.is_empty() {
            let next_offset = offset + taken.len() as u32;
            let more = format!("This is only a part. For the rest, repeat the call with offset {next_offset}.");
            return (taken, Some(More { next_offset, more }));
        }
        taken.push(item);
    }
    (taken, None)
}

/// A page of whole lines. `offset` counts lines, and a very long line as several.
pub fn page_of_text(text: &str, offset: u32) -> (String, Option<More>) {
    let mut rest = text;
    let pieces = std::iter::from_fn(|| {
        let most = &rest[..rest.floor_char_boundary(LONGEST_PIECE)];
        let piece = most.split_inclusive('\n').next()?;
        rest = &rest[piece.len()..];
        Some(piece)
    });
    let (pieces, more) = page(pieces.skip(offset as usize), offset, &());
    (pieces.concat(), more)
}

/// The last resort, for what cannot be paged: cuts the longest texts and lists, and says so.
pub fn within_limit(json: String) -> String {
    if json.len() <= LIMIT - MARGIN / 2 {
        return json;
    }
    let Ok(mut reply) = serde_json::from_str::<Value>(&json) else { return json };
    for (letters, items) in [(2000, 400), (1000, 200), (500, 100), (500, 50), (300, 25), (200, 12), (100, 6), (50, 2)] {
        cut(&mut reply, letters, items);
        reply["shortened"] = format!(
            "This reply was over 50 KB, so its texts are cut at {letters} bytes and its lists at {items} items."
        )
        .into();
        if size(&reply) <= LIMIT - MARGIN {
            break;
        }
    }
    reply.to_string()
}

pub fn cut_message(mut message: String) -> String {
    cut_text(&mut message, LONGEST_PIECE);
    message
}

fn cut(value: &mut Value, letters: usize, items: usize) {
    match value {
        Value::String(text) => cut_text(text, letters),
        Value::Array(list) => {
            list.truncate(items);
            list.iter_mut().for_each(|item| cut(item, letters, items));
        }
        Value::Object(fields) => fields.values_mut().for_each(|field| cut(field, letters, items)),
        _ => {}
    }
}

fn cut_text(text: &mut String, most: usize) {
    if text.len() > most {
        text.replace_range(text.floor_char_boundary(most).., "…");
    }
}

fn size(value: &impl Serialize) -> usize {
    serde_json::to_vec(value).map_or(0, |json| json.len())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_pages_of_a_text_fit_and_add_up_to_it() {
        for text in ["A line.\n".repeat(20_000), "é\u{1}\"".repeat(40_000), String::new()] {
            let (mut whole, mut offset) = (String::new(), Some(0));
            while let Some(from) = offset {
                let (part, more) = page_of_text(&text, from);
                assert!(json!(part).to_string().len() < 49_000);
                whole += &part;
                offset = more.map(|more| more.next_offset);
            }
            assert!(whole == text);
        }
    }

    #[test]
    fn what_cannot_be_paged_is_cut_and_says_so() {
        let reply = json!({"id": 7, "shots": vec![json!({"notes": "é".repeat(30_000)}); 6], "events": vec![1; 40_000]});
        let json = within_limit(reply.to_string());
        let cut: Value = serde_json::from_str(&json).unwrap();
        assert!(json.len() < 50_000 && cut["shortened"].is_string());
        assert_eq!((&cut["id"], cut["shots"].as_array().unwrap().len()), (&json!(7), 6));
    }
}
