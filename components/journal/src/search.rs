//! Ranks the guides' sections against a few words, by BM25.

use demitasse_notebook::markdown::Document;

const MOST_HITS: usize = 4;
const MOST_TERMS: usize = 16;
const LONGEST_PASSAGE: usize = 1500;
/// A word in a heading or a file name counts as this many in the text.
const HEADING_WEIGHT: usize = 3;
const FILLER: &str = "a an and are can do does for how i in is it my of on or should the to what when why with";

pub struct Hit<'a> {
    pub guide: &'a str,
    pub heading: &'a str,
    pub text: &'a str,
}

pub fn best<'a>(guides: &'a [(&'a str, String)], query: &str) -> Vec<Hit<'a>> {
    let terms = terms(query);
    let passages: Vec<_> = guides.iter().flat_map(|(guide, text)| passages(guide, text)).collect();
    let counts: Vec<Vec<usize>> = passages
        .iter()
        .map(|passage| {
            let (title, text) =
                (format!("{} {}", passage.guide, passage.heading).to_lowercase(), passage.text.to_lowercase());
            terms.iter().map(|term| HEADING_WEIGHT * occurrences(&title, term) + occurrences(&text, term)).collect()
        })
        .collect();
    let total = passages.len() as f32;
    let mean_length = passages.iter().map(|passage| passage.text.len()).sum::<usize>() as f32 / total;
    let rarities: Vec<_> = (0..terms.len())
        .map(|term| counts.iter().filter(|counts| counts[term] > 0).count() as f32)
        .map(|holders| (1.0 + (total - holders + 0.5) / (holders + 0.5)).ln())
        .collect();
    let score = |passage: &Hit, counts: &[usize]| -> f32 {
        let damping = 1.2 * (0.25 + 0.75 * passage.text.len() as f32 / mean_length);
        counts.iter().zip(&rarities).map(|(&count, rarity)| rarity * count as f32 / (count as f32 + damping)).sum()
    };
    let mut scored: Vec<_> =
        passages.into_iter().zip(&counts).map(|(hit, counts)| (score(&hit, counts), hit)).collect();
    scored.retain(|(score, _)| *score > 0.0);
    scored.sort_by(|(one, _), (other, _)| other.total_cmp(one));
    scored.into_iter().take(MOST_HITS).map(|(_, hit)| hit).collect()
}

/// The query's words without their endings, so that `channels` finds `channeling`.
fn terms(query: &str) -> Vec<String> {
    let query = query.to_lowercase();
    let words = query.split(|letter: char| !letter.is_alphanumeric());
    let words = words.filter(|word| !word.is_empty() && !FILLER.split(' ').any(|filler| filler == *word));
    let stems = words.take(MOST_TERMS).map(|word| {
        let shorter = ["ness", "ling", "ing", "ed", "es", "s", "e"].iter().filter_map(|end| word.strip_suffix(end));
        shorter.chain([word]).find(|stem| stem.len() >= 4).unwrap_or(word).to_owned()
    });
    stems.collect()
}

/// How many words start with `term`.
fn occurrences(text: &str, term: &str) -> usize {
    text.match_indices(term)
        .filter(|(at, _)| !text[..*at].ends_with(|before: char| before.is_ascii_alphabetic()))
        .count()
}

/// A guide's sections, with long ones cut at a line's end.
fn passages<'a>(guide: &'a str, text: &'a str) -> Vec<Hit<'a>> {
    let mut passages = Vec::new();
    for (heading, mut rest) in Document::parse(text).passages() {
        while !rest.trim().is_empty() {
            let most = &rest[..rest.floor_char_boundary(LONGEST_PASSAGE)];
            let end = most.rfind('\n').filter(|_| most.len() < rest.len()).map_or(most.len(), |at| at + 1);
            passages.push(Hit { guide, heading, text: rest[..end].trim() });
            rest = &rest[end..];
        }
    }
    passages
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_section_about_a_word_comes_before_one_that_mentions_it() {
        let guides = [
            ("MILK", "# Milk\nA channel of foam.\n## Oat\nSplits when hot.".to_owned()),
            ("PUCK", "# Puck\nEven beds.\n## Channeling\nWater finds a weak spot.".to_owned()),
        ];
        let found = |query| best(&guides, query).iter().map(|hit| hit.heading).collect::<Vec<_>>();
        assert_eq!(found("What is CHANNELLING?"), ["Channeling", "Milk"]);
        assert!(found("the zebra").is_empty());
    }
}
