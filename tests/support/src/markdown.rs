//! The parts of a page that tests hold against the product.

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TextMergeStream};

/// Each fenced block's language and text.
pub fn code_blocks(page: &str) -> Vec<(String, String)> {
    let events: Vec<_> = TextMergeStream::new(Parser::new(page)).collect();
    let blocks = events.windows(2).filter_map(|pair| match pair {
        [Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))), Event::Text(text)] => {
            Some((language.to_string(), text.to_string()))
        }
        _ => None,
    });
    blocks.collect()
}

/// What stands between backticks in a sentence.
pub fn code_spans(page: &str) -> impl Iterator<Item = String> {
    Parser::new(page).filter_map(|event| if let Event::Code(code) = event { Some(code.into_string()) } else { None })
}

/// Where each link and picture leads.
pub fn links(page: &str) -> impl Iterator<Item = String> {
    Parser::new(page).filter_map(|event| match event {
        Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => Some(dest_url.into_string()),
        _ => None,
    })
}
