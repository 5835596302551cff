//! The named values of a shot, a phase or an index entry. What is unknown is left out.

use demitasse_sdk::contract::figures::Figure;

const MAX_TEXT_CHARS: usize = 2000;
/// A machine whose clock was never set counts from 1970. No supported machine is older than 2014.
const SET_CLOCK_UNIX_S: std::ops::Range<f64> = 1.4e9..4.1e9;

#[derive(Default)]
pub struct Details(pub Vec<Figure>);

impl Details {
    pub fn number(&mut self, name: &str, number: f64) -> &mut Self {
        if number.is_finite() {
            self.0.push(Figure::new(name, number));
        }
        self
    }

    /// For the many fields in which 0 means "none".
    pub fn positive(&mut self, name: &str, number: f64) -> &mut Self {
        if number > 0.0 { self.number(name, number) } else { self }
    }

    pub fn text(&mut self, name: &str, text: &str) -> &mut Self {
        let text = clipped(text);
        if !text.is_empty() {
            self.0.push(Figure::new(name, text));
        }
        self
    }

    pub fn flag(&mut self, name: &str, flag: bool) -> &mut Self {
        self.0.push(Figure::new(name, flag));
        self
    }

    pub fn start(&mut self, clock_s: f64) -> &mut Self {
        // Scripts that rewrite a file often turn its seconds into milliseconds.
        if let Some(unix_s) = [clock_s, clock_s / 1000.0].into_iter().find(|s| SET_CLOCK_UNIX_S.contains(s)) {
            self.number("started_at_unix_s", unix_s.floor());
        }
        self.number("raw_start_s", clock_s)
    }
}

pub fn clipped(text: &str) -> &str {
    text.char_indices().nth(MAX_TEXT_CHARS).map_or(text, |(end, _)| &text[..end])
}
