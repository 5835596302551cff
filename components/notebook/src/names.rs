//! From what people call a coffee to the name of its file.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Leaves room for a file system that stores names decomposed.
const LONGEST_SLUG: usize = 150;
const SEPARATORS: &str = "-—–:|_";
/// Left out or typed differently without meaning another coffee.
const PUNCTUATION: &str = ".,;!?'\"`’‘“”„«»()[]/\\&、。・\u{fe0f}\u{200c}\u{200d}";

/// Equal for texts that differ only in letter case, spacing or Unicode composition.
pub fn fold(text: &str) -> String {
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    if text.is_ascii() { text.to_ascii_lowercase() } else { text.to_uppercase().to_lowercase().nfc().collect() }
}

/// A file's name without `.md`.
pub fn stem(file: &str) -> &str {
    match file.split_at_checked(file.len().saturating_sub(3)) {
        Some((stem, end)) if end.eq_ignore_ascii_case(".md") => stem,
        _ => file,
    }
}

fn is_separator(letter: char) -> bool {
    letter.is_whitespace() || SEPARATORS.contains(letter)
}

fn is_spelling(letter: char) -> bool {
    letter.is_alphanumeric() || is_combining_mark(letter) && !PUNCTUATION.contains(letter)
}

/// Lower-case words joined by `-`. Combining marks stay, since many scripts spell with them.
pub fn slug(name: &str) -> String {
    let name: String = name.to_lowercase().nfc().collect();
    let words = name.split(is_separator).map(|word| word.replace(|letter| !is_spelling(letter), ""));
    shorten(words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-"))
}

/// The slug that Gaggimate MCP makes, which has no combining marks.
pub fn slug_without_marks(name: &str) -> String {
    slug(name).replace(is_combining_mark, "")
}

/// What tells two names apart although their slugs are the same, such as emoji or `+`.
pub fn symbols(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(|&letter| !is_spelling(letter) && !is_separator(letter) && !PUNCTUATION.contains(letter))
}

/// The slug followed by the code of each symbol. Never empty, and never one of Windows' device names.
pub fn exact_slug(name: &str) -> String {
    let slug = slug(name);
    let is_device = ["con", "prn", "aux", "nul"].contains(&slug.as_str())
        || slug.len() == 4 && ["com", "lpt"].contains(&slug.trim_end_matches(|last: char| last.is_ascii_digit()));
    let start = if slug.is_empty() || is_device { format!("coffee-{slug}") } else { slug };
    let codes: String = symbols(name).take(8).map(|symbol| format!("-{:x}", symbol as u32)).collect();
    format!("{}{codes}", start.trim_end_matches('-'))
}

/// A slug that is cut ends in a hash of the whole, so that it still stands for one name.
fn shorten(slug: String) -> String {
    if slug.len() <= LONGEST_SLUG {
        return slug;
    }
    let hash = slug.bytes().fold(0_u32, |hash, byte| hash.wrapping_mul(257).wrapping_add(byte.into()));
    format!("{}-{hash:08x}", slug[..slug.floor_char_boundary(LONGEST_SLUG - 9)].trim_end_matches('-'))
}

/// `stem.md`, or `stem-2.md` and so on: a name that no file system confuses with one of `taken`.
pub fn free_file(stem: &str, taken: &[String]) -> String {
    let taken: std::collections::BTreeSet<_> = taken.iter().map(|file| fold(file)).collect();
    let mut files = [format!("{stem}.md")].into_iter().chain((2..).map(|number| format!("{stem}-{number}.md")));
    files.find(|file| !taken.contains(&fold(file))).expect("the numbers never run out")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slugs_keep_the_letters_of_any_script() {
        for (name, expected) in [
            ("Café Três Irmãos São João Añejo Nº 2", "café-três-irmãos-são-joão-añejo-nº-2"),
            ("Cafe\u{301} — Lot_7: A|B", "café-lot-7-a-b"),
            ("丸山珈琲 エチオピア ☕\u{fe0f}", "丸山珈琲-エチオピア"),
            ("मॉनसून मालाबार", "मॉनसून-मालाबार"),
            ("../../etc/passwd", "etcpasswd"),
        ] {
            assert_eq!(slug(name), expected);
        }
    }

    #[test]
    fn an_exact_slug_is_a_file_name_everywhere() {
        assert_eq!(exact_slug("☕"), "coffee-2615");
        assert_eq!(exact_slug("A+"), "a-2b");
        assert_eq!(exact_slug("NUL"), "coffee-nul");
        assert_ne!(exact_slug(&"珈".repeat(60)), exact_slug(&"珈".repeat(61)));
        assert!(exact_slug(&"珈☕".repeat(500)).len() < 250);
    }

    #[test]
    fn a_new_file_differs_in_more_than_case_or_composition() {
        let taken = ["CAFE\u{301}.MD", "café-2.md", "STRASSE.md"].map(String::from);
        assert_eq!(free_file("café", &taken), "café-3.md");
        assert_eq!(free_file("straße", &taken), "straße-2.md");
    }
}
