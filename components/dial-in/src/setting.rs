//! Grind settings as people type them: `2.5`, `2,5`, `14 clicks`, `Libra 1 2.2`.

/// Words that say nothing about which dial is meant.
const FILLER: [&str; 16] = [
    "click", "clicks", "step", "steps", "notch", "notches", "setting", "grind", "at", "on", "the", "um", "µm", "μm",
    "micron", "microns",
];

/// The last number in the text is the position. Whatever else it says names the dial.
pub struct Setting<'a> {
    pub position: f64,
    /// Positions compare only on one dial: the same grinder, and the same turn of a multi-turn one.
    pub dial: String,
    before: &'a str,
    number: &'a str,
    after: &'a str,
}

impl<'a> Setting<'a> {
    /// `None` where no one number gives the position: `fine`, `3B`, `1.5.2`, `10-11`, `2 1/2`.
    pub fn parse(text: &'a str) -> Option<Self> {
        const LONGEST: usize = 200;
        let text = Some(text.trim()).filter(|text| text.len() <= LONGEST)?;
        let mut words = text.split(|letter: char| letter.is_whitespace() || "#@~=:;()".contains(letter));
        // A word that starts with a letter is a name, such as DF64.
        let word = words
            .rfind(|word| word.trim_start_matches(['-', '.']).starts_with(|first: char| first.is_ascii_digit()))?;
        let number = word.trim_end_matches(|last: char| last.is_alphabetic() || ".,".contains(last));
        let unit = word[number.len()..].trim_matches(['.', ',']).to_lowercase();
        if !unit.is_empty() && !FILLER.contains(&&*unit) {
            return None;
        }
        let position = number.replace(',', ".").parse::<f64>().ok().filter(|position| position.abs() < 1e5)?;
        let start = word.as_ptr().addr() - text.as_ptr().addr();
        let (before, after) = (&text[..start], &text[start + number.len()..]);
        let rest = format!("{before} {after}").to_lowercase();
        let names = rest
            .split(|letter: char| !letter.is_alphanumeric())
            .filter(|word| !word.is_empty() && !FILLER.contains(word));
        Some(Self { position, dial: names.collect::<Vec<_>>().join(" "), before, number, after })
    }

    fn decimals(&self) -> usize {
        self.number.split_once(['.', ',']).map_or(0, |(_, fraction)| fraction.len())
    }

    /// Another position in the same words, unless it would lie past the dial's zero.
    pub fn moved(&self, by: f64) -> Option<String> {
        let position = ((self.position + by) * 1e3).round() / 1e3 + 0.0;
        if position < 0.0 && self.position >= 0.0 {
            return None;
        }
        let needed = position.to_string().split_once('.').map_or(0, |(_, fraction)| fraction.len());
        let number = format!("{position:.*}", needed.max(self.decimals()));
        let number = if self.number.contains(',') { number.replace('.', ",") } else { number };
        Some(format!("{}{number}{}", self.before, self.after))
    }
}

/// The coarsest usual step that every setting lies on.
pub fn step_size<'a>(settings: impl Iterator<Item = &'a Setting<'a>> + Clone) -> f64 {
    let fits = |step: f64| {
        settings.clone().all(|setting| (setting.position / step - (setting.position / step).round()).abs() < 1e-6)
    };
    let whole_numbers = settings.clone().all(|setting| setting.decimals() == 0);
    // Settings in the hundreds are microns, which nobody moves one at a time.
    let microns = settings.clone().all(|setting| setting.position >= 100.0);
    let steps =
        [(10.0, microns), (5.0, microns), (1.0, whole_numbers), (0.5, true), (0.25, true), (0.1, true), (0.05, true)];
    steps.into_iter().find(|(step, possible)| *possible && fits(*step)).map_or(0.01, |(step, _)| step)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_setting_is_read_and_written_back_in_its_own_words() {
        let cases = [
            ("2.5", 2.5, "", "1.5"),
            (" 2,5 ", 2.5, "", "1,5"),
            ("14 Clicks", 14.0, "", "13 Clicks"),
            ("14clicks", 14.0, "", "13clicks"),
            ("#1", 1.0, "", "#0"),
            ("-3", -3.0, "", "-4"),
            ("12 on the DF64", 12.0, "df64", "11 on the DF64"),
            ("Libra 1 2.0", 2.0, "libra 1", "Libra 1 1.0"),
            ("1 - 1.2", 1.2, "1", "1 - 0.2"),
        ];
        for (text, position, dial, one_less) in cases {
            let setting = Setting::parse(text).unwrap();
            assert_eq!((setting.position, &*setting.dial, &*setting.moved(-1.0).unwrap()), (position, dial, one_less));
        }
        assert_eq!(Setting::parse("0.5").unwrap().moved(-1.0), None);
    }

    #[test]
    fn no_position_is_guessed() {
        for text in ["", "None", "fine", "3B", "1.5.2", "10-11", "2 1/2", "DF64", "1e99"] {
            assert!(Setting::parse(text).is_none(), "{text}");
        }
    }

    #[test]
    fn the_step_is_the_grid_that_the_settings_lie_on() {
        for (texts, step) in [(["14", "12"], 1.0), (["2,5", "3"], 0.5), (["1.2", "2.0"], 0.1), (["250", "230"], 10.0)] {
            assert_eq!(step_size(texts.map(|text| Setting::parse(text).unwrap()).iter()), step);
        }
    }
}
