//! Reading a JSON object field by field, noting each fault and each setting on the way.

use std::cell::RefCell;

use serde_json::Value;

use crate::Problem;
use crate::compare::{Setting, Settings};
use crate::model::{HOLD, Machine, Measure, Profile, Quantity, Stop, phase_title, quoted, rounded};

pub const COLDEST_C: f64 = 25.0;
const MOST_ITEMS: usize = 100;
const MOST_PROBLEMS: usize = 50;

/// What a reading turned up.
#[derive(Default)]
pub struct Notes {
    pub errors: Vec<Problem>,
    pub warnings: Vec<Problem>,
    /// What is set and that another machine has no place for.
    pub particular: Vec<Problem>,
    pub settings: Settings,
}

/// The values that a number may take.
#[derive(Clone, Copy)]
pub struct Range {
    pub least: f64,
    pub most: f64,
    pub unit: &'static str,
    pub may_hold: bool,
}

impl Range {
    pub const TEMPERATURE: Self = Self::up_to(100.0, "°C");
    pub const DOSE: Self = Self::up_to(1000.0, "g");

    pub const fn up_to(most: f64, unit: &'static str) -> Self {
        Self { least: 0.0, most, unit, may_hold: false }
    }

    /// What a pump may be asked for.
    pub fn of_pump(quantity: Quantity) -> Self {
        Self::up_to(if quantity == Quantity::Pressure { 12.0 } else { 15.0 }, quantity.unit())
    }

    /// A stop drives nothing, so it may lie far out of reach.
    pub fn of_stop(quantity: Quantity) -> Self {
        Self::up_to(100_000.0, quantity.unit())
    }
}

/// One object of a profile. A getter whose `default` is `None` reads a required field.
pub struct Fields<'a> {
    pub json: &'a Value,
    path: String,
    /// Opens each message: `Phase 2 "Brew"`.
    owner: String,
    phase: Option<usize>,
    known: RefCell<Vec<&'static str>>,
    notes: &'a RefCell<Notes>,
}

impl<'a> Fields<'a> {
    pub fn root(json: &'a Value, notes: &'a RefCell<Notes>) -> Self {
        Self { json, path: String::new(), owner: "Profile".into(), phase: None, known: RefCell::default(), notes }
            .checked()
    }

    fn checked(self) -> Self {
        if !self.json.is_object() {
            self.error("wrong_type", "", &format!("found {} where an object in braces belongs.", quoted(self.json)));
        }
        self
    }

    fn nested(&self, json: &'a Value, key: &str) -> Self {
        Self { json, path: self.path(key), owner: self.owner.clone(), known: RefCell::default(), ..*self }
    }

    pub fn path(&self, key: &str) -> String {
        let dot = if self.path.is_empty() || key.is_empty() { "" } else { "." };
        format!("{}{dot}{key}", self.path)
    }

    fn note(&self, list: &mut Vec<Problem>, name: &str, key: &str, message: &str) {
        if list.len() < MOST_PROBLEMS {
            let end = if list.len() + 1 == MOST_PROBLEMS { " Any further ones are not listed." } else { "" };
            list.push(Problem::new(name, &self.path(key), format!("{}: {message}{end}", self.owner)));
        }
    }

    pub fn error(&self, name: &str, key: &str, message: &str) {
        self.note(&mut self.notes.borrow_mut().errors, name, key, message);
    }

    pub fn warn(&self, name: &str, key: &str, message: &str) {
        self.note(&mut self.notes.borrow_mut().warnings, name, key, message);
    }

    pub fn particular(&self, key: &str, what: &str) {
        self.note(&mut self.notes.borrow_mut().particular, "not_carried", key, &format!("{what} is not carried over."));
    }

    /// Notes a value as the firmware would store it, for comparing.
    pub fn record(&self, key: &str, label: &str, value: impl Into<Value>, unit: &'static str) {
        let setting = Setting { field: self.path(key), label: label.to_owned(), value: value.into(), unit };
        self.notes.borrow_mut().settings.add(self.phase, setting);
    }

    pub fn stop(&self, key: &str, quantity: Quantity, above: bool, value: f64) -> Stop {
        let label = format!("{} stop{}", quantity.noun(), if above { "" } else { " (falling)" });
        self.record(key, &label, value, quantity.unit());
        Stop { quantity, above, value, field: self.path(key) }
    }

    pub fn raw(&self, key: &'static str) -> Option<&'a Value> {
        self.known.borrow_mut().push(key);
        self.json.get(key)
    }

    /// A null stands for an absent field, except where a value is required.
    pub fn typed<T>(
        &self,
        key: &'static str,
        required: bool,
        wanted: &str,
        read: impl Fn(&'a Value) -> Option<T>,
    ) -> Option<T> {
        let Some(value) = self.raw(key).filter(|value| required || !value.is_null()) else {
            if required && self.json.is_object() {
                self.error("missing", key, &format!("`{key}` is missing. Give {wanted}."));
            }
            return None;
        };
        let read = read(value);
        if read.is_none() {
            self.error("wrong_value", key, &format!("`{key}` is {}. Give {wanted}.", quoted(value)));
        }
        read
    }

    /// Reads a number without recording it.
    pub fn bounded(&self, key: &'static str, range: Range, default: Option<f64>) -> f64 {
        let Range { least, most, unit, may_hold } = range;
        let hold = if may_hold { ", or -1 to hold the value that the phase starts with" } else { "" };
        let wanted = format!("a number from {least} to {most} {unit}{hold}");
        let Some(number) = self.typed(key, default.is_none(), &wanted, Value::as_f64) else {
            return default.unwrap_or(least);
        };
        if !((least..=most).contains(&number) || may_hold && number == HOLD) {
            self.error("out_of_range", key, &format!("`{key}` is {} {unit}. Give {wanted}.", quoted(&self.json[key])));
        }
        number
    }

    pub fn number(&self, key: &'static str, label: &str, range: Range, default: Option<f64>) -> f64 {
        let number = self.bounded(key, range, default);
        self.record(key, label, number, range.unit);
        number
    }

    /// A number for which 0 and absence both mean "not set".
    pub fn unless_zero(&self, key: &'static str, label: &str, range: Range) -> Option<f64> {
        let number = Some(self.bounded(key, range, Some(0.0))).filter(|number| *number != 0.0)?;
        self.record(key, label, number, range.unit);
        Some(number)
    }

    pub fn text(&self, key: &'static str, required: bool) -> &'a str {
        let text = self.typed(key, required, "text in quotes", Value::as_str).unwrap_or_default();
        self.record(key, key, text, "");
        text
    }

    /// The text that a machine lists the profile by.
    pub fn title(&self, key: &'static str) -> String {
        let title =
            self.typed(key, true, "a name in quotes", |value| value.as_str().filter(|text| !text.trim().is_empty()));
        self.record(key, key, title, "");
        title.unwrap_or_default().to_owned()
    }

    pub fn flag(&self, key: &'static str, label: &str) -> bool {
        let flag = self.typed(key, false, "true or false", Value::as_bool).unwrap_or_default();
        self.record(key, label, flag, "");
        flag
    }

    /// Which of `words` the field holds, without recording it.
    pub fn one_of(&self, key: &'static str, words: &[&str], default: Option<usize>) -> usize {
        let wanted = format!("one of {}", words.join(", "));
        let found = self.typed(key, default.is_none(), &wanted, |value| words.iter().position(|word| value == word));
        found.or(default).unwrap_or_default()
    }

    pub fn word(&self, key: &'static str, label: &str, words: &[&str], default: Option<usize>) -> usize {
        let index = self.one_of(key, words, default);
        self.record(key, label, words[index], "");
        index
    }

    /// Reads an object. An absent one reads as empty, so its defaults are recorded too.
    pub fn within<T>(&self, key: &'static str, required: bool, read: impl FnOnce(&Self) -> T) -> T {
        let json = self.typed(key, required, "an object in braces", |value| value.is_object().then_some(value));
        let fields = self.nested(json.unwrap_or(&Value::Null), key);
        let result = read(&fields);
        fields.finish();
        result
    }

    fn items(&self, key: &'static str, required: bool) -> impl Iterator<Item = (usize, Self)> {
        let items = self.typed(key, required, "a list in brackets", Value::as_array).map_or(&[][..], Vec::as_slice);
        if items.len() > MOST_ITEMS {
            self.error("too_many", key, &format!("`{key}` has {} entries. Keep at most {MOST_ITEMS}.", items.len()));
        }
        let items = items.iter().take(MOST_ITEMS).enumerate();
        items.map(move |(index, json)| (index, self.nested(json, &format!("{key}[{index}]"))))
    }

    pub fn each<T>(&self, key: &'static str, read: impl Fn(&Self) -> Option<T>) -> Vec<T> {
        let read_item = |(_, fields): (usize, Self)| {
            let fields = fields.checked();
            let item = read(&fields);
            fields.finish();
            item
        };
        self.items(key, false).filter_map(read_item).collect()
    }

    pub fn phases<T>(&self, key: &'static str, read: impl Fn(usize, &Self) -> Option<T>) -> Vec<T> {
        if self.json[key].as_array().is_some_and(Vec::is_empty) {
            self.error("no_phases", key, &format!("`{key}` is empty. Add at least one phase."));
        }
        let read_phase = |(index, fields): (usize, Self)| {
            let owner = phase_title(index, fields.json["name"].as_str().unwrap_or_default());
            self.notes.borrow_mut().settings.begin_phase(&owner);
            let fields = Self { owner, phase: Some(index), ..fields }.checked();
            let phase = read(index, &fields);
            fields.finish();
            phase
        };
        self.items(key, true).filter_map(read_phase).collect()
    }

    /// A profile that pumps nothing may be cold: that is how a boiler is switched off.
    pub fn check_warmth(&self, profile: &Profile) {
        let key = profile.format.field("temperature", "waterTemperature");
        let inherited = profile.phases.iter().any(|phase| phase.pump.runs() && phase.temperature_c.is_none());
        if self.json[key].as_f64().is_some_and(|degrees| (0.0..COLDEST_C).contains(&degrees)) {
            let message = format!("`{key}` is {} °C. Give {COLDEST_C} to 100 °C.", rounded(profile.temperature_c));
            if inherited { self.error("out_of_range", key, &message) } else { self.warn("too_cold", key, &message) }
        }
    }

    pub fn phase_temperature(&self, key: &'static str) -> Option<f64> {
        let degrees = self.unless_zero(key, "own temperature", Range::TEMPERATURE)?;
        if (0.0..COLDEST_C).contains(&degrees) {
            let advice = format!("It is not an offset: give {COLDEST_C} to 100 °C, or 0 for the profile's.");
            self.error("out_of_range", key, &format!("`{key}` is {} °C. {advice}", rounded(degrees)));
        }
        Some(degrees)
    }

    /// Warns of the keys that nothing asked for.
    pub fn finish(self) {
        let known = self.known.borrow();
        let unknown = self.json.as_object().into_iter().flatten().filter(|(key, _)| !known.contains(&key.as_str()));
        for (key, _) in unknown.take(MOST_PROBLEMS) {
            let stem = |word: &str| word.to_lowercase().replace('_', "").trim_end_matches('s').to_owned();
            let alike = known.iter().find(|known| stem(known) == stem(key));
            let hint = alike.map(|known| format!(" Did you mean `{known}`?")).unwrap_or_default();
            let shown = quoted(&key.as_str().into());
            self.warn(
                "unknown_field",
                key,
                &format!("{shown} is not a known field. It is kept, but a machine may drop it.{hint}"),
            );
            self.particular(key, &format!("the unknown field {shown}"));
        }
    }
}
