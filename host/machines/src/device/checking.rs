//! What the last checks of both machines share: reading a field strictly, and keeping a number within bounds.

use serde_json::{Map, Value, json};

use super::SafeProfile;
use super::limits::{Bounds, Limits};
use super::text::make_storable;
use demitasse_contract::machines::Clamp;

pub const FLOW: Bounds = Bounds::new(0.0, 15.0, "ml/s");
/// What the pump can deliver in the longest phase.
pub const AMOUNT: Bounds = Bounds::new(0.0, 4500.0, "g or ml");
/// A phase's temperature that means the profile's.
pub const INHERIT: f64 = 0.0;
/// A pressure or flow that means no limit, or no pumping.
pub const OFF: f64 = 0.0;
pub const MOST_PHASES: usize = 100;
const LONGEST_LABEL: usize = 200;

/// The error is a sentence that names the field.
pub type Checked<T> = Result<T, String>;

pub fn label(given: &Field, mark: &str) -> Checked<String> {
    let label = given.text()?.trim();
    // The firmware would cut the label at a NUL, and the mark with it.
    if label.is_empty() || label.chars().count() > LONGEST_LABEL || label.contains(char::is_control) {
        return Err(given.must_be(&format!("one line of 1 to {LONGEST_LABEL} characters")));
    }
    Ok(if label.ends_with(mark.trim()) { label.to_owned() } else { format!("{label}{}", mark.trim_end()) })
}

pub struct Field<'a> {
    pub value: &'a Value,
    pub path: String,
}

impl<'a> Field<'a> {
    pub fn root(document: &'a Value) -> Self {
        Self { value: document, path: String::new() }
    }

    pub fn child(&self, key: &str) -> Self {
        let path = if self.path.is_empty() { format!("{key:.40}") } else { format!("{}.{key:.40}", self.path) };
        Self { value: &self.value[key], path }
    }

    pub fn or(self, default: &'a Value) -> Self {
        if self.value.is_null() { Self { value: default, ..self } } else { self }
    }

    fn must_be(&self, expected: &str) -> String {
        let name = if self.path.is_empty() { "The profile" } else { &self.path };
        format!("{name} must be {expected}, not {:.60}.", self.value.to_string())
    }

    pub fn text(&self) -> Checked<&'a str> {
        self.value.as_str().ok_or_else(|| self.must_be("text"))
    }

    pub fn word(&self, words: &[&str]) -> Checked<&'a str> {
        self.value.as_str().filter(|word| words.contains(word)).ok_or_else(|| self.must_be(&words.join(" or ")))
    }

    fn number(&self) -> Checked<f64> {
        self.value.as_f64().ok_or_else(|| self.must_be("a number"))
    }

    pub fn switch(&self) -> Checked<bool> {
        let number = self.value.as_f64().filter(|number| [0.0, 1.0].contains(number));
        self.value.as_bool().or(number.map(|number| number == 1.0)).ok_or_else(|| self.must_be("0, 1, true or false"))
    }

    pub fn items(&self, least: usize, most: usize) -> Checked<Vec<Self>> {
        let items = self.value.as_array().filter(|items| (least..=most).contains(&items.len()));
        let items = items.ok_or_else(|| self.must_be(&format!("a list of {least} to {most} entries")))?;
        Ok(items.iter().enumerate().map(|(at, value)| Self { value, path: format!("{}[{at}]", self.path) }).collect())
    }
}

/// What one check has changed, left out and been unable to bound.
pub struct Ledger<'a> {
    pub limits: Limits,
    stored: Option<&'a Value>,
    clamps: Vec<Clamp>,
    dropped: Vec<String>,
    pub mended: Vec<String>,
    cautions: Vec<String>,
}

impl<'a> Ledger<'a> {
    pub fn new(limits: Limits, stored: Option<&'a Value>) -> Self {
        Self { limits, stored, clamps: Vec::new(), dropped: Vec::new(), mended: Vec::new(), cautions: Vec::new() }
    }

    pub fn passed(self, mut document: Value, label: String) -> SafeProfile {
        make_storable(&mut document);
        let Self { clamps, dropped, mended, cautions, .. } = self;
        SafeProfile { document, label, clamps, dropped, mended, cautions }
    }

    /// The value for `limit` in a phase that pumps with nothing to bound its pressure. Many real profiles do
    /// that, so it stays off unless the person has lowered the ceiling.
    pub fn missing_pressure_limit(&mut self, phase: &Field, limit: &Field) -> Value {
        let bounds = self.limits.pressure;
        if bounds.most == Limits::WIDEST.pressure.most || bounds.most == OFF {
            self.unbounded_pressure(phase);
            return plain(OFF);
        }
        let reason = format!("0 means no pressure limit, and {}", bounds.explain());
        self.clamps.push(Clamp { field: limit.path.clone(), requested: OFF, applied: bounds.most, reason });
        plain(bounds.most)
    }

    pub fn unbounded_pressure(&mut self, phase: &Field) {
        self.cautions.push(format!(
            "{} pumps with no pressure limit or stop: only the over-pressure valve holds it back, and it can pass {} bar.",
            phase.path, self.limits.pressure.most
        ));
    }

    /// Three decimals survive the firmware's 32-bit floats, so what is read back equals what was sent.
    pub fn bounded(&mut self, given: &Field, bounds: Bounds, special: &[f64]) -> Checked<Value> {
        let requested = given.number()?;
        let mut applied = requested;
        if !special.contains(&requested) {
            applied = ((requested * 1e3).round() / 1e3).clamp(bounds.least, bounds.most);
            if (applied - requested).abs() > 1e-3 {
                self.clamps.push(Clamp { field: given.path.clone(), requested, applied, reason: bounds.explain() });
            }
        }
        Ok(plain(applied))
    }

    /// A field that we do not know cannot be checked. It is sent only if the machine itself holds it so.
    pub fn finish(&mut self, mut built: Value, given: &Field, handled: &[&str]) -> Checked<Value> {
        let fields: &Map<_, _> = given.value.as_object().ok_or_else(|| given.must_be("an object"))?;
        for (key, value) in fields {
            if built.get(key).is_some() || handled.contains(&key.as_str()) {
                continue;
            }
            let at_same_place = self.stored.and_then(|stored| stored.pointer(&pointer(&given.path))?.get(key));
            if at_same_place == Some(value) {
                built[key] = value.clone();
            } else {
                self.dropped.push(given.child(key).path);
            }
        }
        Ok(built)
    }
}

/// `9`, not `9.0`.
fn plain(number: f64) -> Value {
    if number.fract() == 0.0 { json!(number as i64) } else { json!(number) }
}

/// `phases[1].pump` as a JSON pointer.
fn pointer(path: &str) -> String {
    path.split(['.', '[', ']']).filter(|step| !step.is_empty()).flat_map(|step| ["/", step]).collect()
}
