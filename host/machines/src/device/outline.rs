//! A profile in words, for the person who approves it. The host writes these itself, because a
//! component could describe one profile and send another.

use serde_json::Value;

const LONGEST_QUOTE: usize = 200;

/// The profile as a whole, or one phase. The parts of one machine always list the same subjects.
#[derive(PartialEq)]
pub struct Part {
    pub title: String,
    /// Each subject with its value, which is empty where nothing is set.
    pub settings: Vec<(&'static str, String)>,
}

/// `whole`, then a part for each of the document's phases. `phase` is given each with its index.
pub fn parts(
    document: &Value,
    whole: Vec<(&'static str, String)>,
    phase: impl Fn(usize, &Value) -> Vec<(&'static str, String)>,
) -> Vec<Part> {
    let phases = document["phases"].as_array().into_iter().flatten().enumerate().map(|(index, value)| {
        let name = quoted(value["name"].as_str().unwrap_or_default());
        Part { title: format!("Phase {} {name}", index + 1).trim_end().to_owned(), settings: phase(index, value) }
    });
    [Part { title: "Profile".into(), settings: whole }].into_iter().chain(phases).collect()
}

/// A line for each difference. With nothing `before`, that is a line for each part.
pub fn differences(before: &[Part], after: &[Part]) -> Vec<String> {
    let mut lines = Vec::new();
    for (old, new) in before.iter().zip(after) {
        if old.title != new.title {
            lines.push(format!("{} becomes {}", old.title, new.title));
        }
        for ((subject, was), (_, is)) in old.settings.iter().zip(&new.settings).filter(|(was, is)| was != is) {
            let [was, is] = [was, is].map(|value| if value.is_empty() { "not set" } else { value });
            lines.push(format!("{}: {subject} {was} → {is}", new.title));
        }
    }
    let remark = if before.is_empty() { "" } else { " is added" };
    lines.extend(after.iter().skip(before.len()).map(|part| {
        let set = part.settings.iter().filter(|(_, value)| !value.is_empty());
        let set: Vec<_> = set.map(|(subject, value)| format!("{subject} {value}")).collect();
        format!("{}{remark}: {}", part.title, set.join("; "))
    }));
    lines.extend(before.iter().skip(after.len()).map(|part| format!("{} is removed", part.title)));
    lines
}

/// Someone else's text, unable to pass for a line of ours. Empty for none.
pub fn quoted(text: &str) -> String {
    match text.chars().count() {
        0 => String::new(),
        1..=LONGEST_QUOTE => format!("{text:?}"),
        length => format!("{:?}… ({length} characters)", format!("{text:.LONGEST_QUOTE$}")),
    }
}

/// An absent number is 0 to both machines.
pub fn number(value: &Value) -> f64 {
    (value.as_f64().unwrap_or(0.0) * 1e3).round() / 1e3
}

/// Empty for 0, which means off.
pub fn unless_zero(number: f64, unit: &str) -> String {
    if number == 0.0 { String::new() } else { format!("{number} {unit}") }
}

pub fn if_set(is_set: bool, word: &str) -> String {
    if is_set { word.into() } else { String::new() }
}
