//! The last check on a profile. The firmware checks nothing, reads `"150"` as a number and `100.0` as
//! no pumping, so the document is built anew from checked values and none of the given text is sent.

use serde_json::{Map, Value, json};

use crate::contract::machines::Clamp;
use crate::machine::config::{Bounds, Limits};
use crate::machine::device::{Rules, SafeProfile};

const FLOW: Bounds = Bounds::new(0.0, 15.0, "ml/s");
const DURATION: Bounds = Bounds::new(0.5, 300.0, "s");
const RAMP_TIME: Bounds = Bounds::new(0.0, 300.0, "s");
const POWER: Bounds = Bounds::new(0.0, 100.0, "%");
/// What the pump can deliver in the longest phase.
const AMOUNT: Bounds = Bounds::new(0.0, 4500.0, "g or ml");
/// A phase's temperature that means the profile's.
const INHERIT: f64 = 0.0;
/// A pressure or flow that means no limit, or no pumping.
const OFF: f64 = 0.0;
/// A pressure or flow that means the value at the start of the phase.
const HOLD: f64 = -1.0;
const MOST_PHASES: usize = 100;
const MOST_STOPS: usize = 20;
const LONGEST_LABEL: usize = 200;

/// The error is a sentence that names the field.
type Checked<T> = Result<T, String>;

pub fn rebuild(document: &Value, stored: Option<&Value>, rules: &Rules) -> Checked<SafeProfile> {
    let mut check = Check { limits: rules.limits, stored, clamps: Vec::new(), dropped: Vec::new() };
    let given = Field { value: document, path: String::new() };
    let label = label(&given.child("label"), rules.mark)?;
    let document = check.profile(&given, &label)?;
    Ok(SafeProfile { document, label, clamps: check.clamps, dropped: check.dropped })
}

fn label(given: &Field, mark: &str) -> Checked<String> {
    let label = given.text()?.trim();
    // The firmware would cut the label at a NUL, and the mark with it.
    if label.is_empty() || label.chars().count() > LONGEST_LABEL || label.contains(char::is_control) {
        return Err(given.must_be(&format!("one line of 1 to {LONGEST_LABEL} characters")));
    }
    Ok(if label.ends_with(mark.trim()) { label.to_owned() } else { format!("{label}{}", mark.trim_end()) })
}

struct Field<'a> {
    value: &'a Value,
    path: String,
}

impl<'a> Field<'a> {
    fn child(&self, key: &str) -> Self {
        let path = if self.path.is_empty() { format!("{key:.40}") } else { format!("{}.{key:.40}", self.path) };
        Self { value: &self.value[key], path }
    }

    fn or(self, default: &'a Value) -> Self {
        if self.value.is_null() { Self { value: default, ..self } } else { self }
    }

    fn must_be(&self, expected: &str) -> String {
        let name = if self.path.is_empty() { "The profile" } else { &self.path };
        format!("{name} must be {expected}, not {:.60}.", self.value.to_string())
    }

    fn text(&self) -> Checked<&'a str> {
        self.value.as_str().ok_or_else(|| self.must_be("text"))
    }

    fn word(&self, words: &[&str]) -> Checked<&'a str> {
        self.value.as_str().filter(|word| words.contains(word)).ok_or_else(|| self.must_be(&words.join(" or ")))
    }

    fn number(&self) -> Checked<f64> {
        self.value.as_f64().ok_or_else(|| self.must_be("a number"))
    }

    fn switch(&self) -> Checked<bool> {
        let number = self.value.as_f64().filter(|number| [0.0, 1.0].contains(number));
        self.value.as_bool().or(number.map(|number| number == 1.0)).ok_or_else(|| self.must_be("0, 1, true or false"))
    }

    fn items(&self, least: usize, most: usize) -> Checked<Vec<Self>> {
        let items = self.value.as_array().filter(|items| (least..=most).contains(&items.len()));
        let items = items.ok_or_else(|| self.must_be(&format!("a list of {least} to {most} entries")))?;
        Ok(items.iter().enumerate().map(|(at, value)| Self { value, path: format!("{}[{at}]", self.path) }).collect())
    }
}

struct Check<'a> {
    limits: Limits,
    stored: Option<&'a Value>,
    clamps: Vec<Clamp>,
    dropped: Vec<String>,
}

impl Check<'_> {
    fn profile(&mut self, given: &Field, label: &str) -> Checked<Value> {
        let phases = given.child("phases").items(1, MOST_PHASES)?;
        let mut profile = json!({
            "label": label,
            "type": given.child("type").word(&["standard", "pro"])?,
            "description": given.child("description").or(&json!("")).text()?,
            "temperature": self.bounded(&given.child("temperature"), self.limits.temperature, &[])?,
            "utility": given.child("utility").or(&json!(false)).switch()?,
            "phases": phases.iter().map(|phase| self.phase(phase)).collect::<Checked<Vec<_>>>()?,
        });
        let dose = self.bounded(&given.child("dose").or(&json!(0)), AMOUNT, &[])?;
        if dose != 0 {
            profile["dose"] = dose;
        }
        self.finish(profile, given, &["id", "favorite", "selected", "dose"])
    }

    fn phase(&mut self, given: &Field) -> Checked<Value> {
        let kind = given.child("phase").text()?;
        let mut phase = json!({
            "name": given.child("name").text()?,
            "phase": if kind == "preinfusion" { kind } else { "brew" },
            "valve": u8::from(given.child("valve").switch()?),
            "duration": self.bounded(&given.child("duration"), DURATION, &[])?,
            "temperature": self.bounded(&given.child("temperature").or(&json!(0)), self.limits.temperature, &[INHERIT])?,
            "pump": self.pump(&given.child("pump"))?,
            "transition": self.transition(&given.child("transition").or(&json!({})))?,
        });
        let none = json!([]);
        let stops = given.child("targets").or(&none).items(0, MOST_STOPS)?;
        if !stops.is_empty() {
            phase["targets"] = stops.iter().map(|stop| self.stop(stop)).collect::<Checked<_>>()?;
        }
        self.finish(phase, given, &["targets"])
    }

    fn pump(&mut self, given: &Field) -> Checked<Value> {
        if !given.value.is_object() {
            let power = self.bounded(given, POWER, &[])?;
            return Ok(json!(power.as_f64().map(|power| power.round() as u8)));
        }
        let pump = json!({
            "target": given.child("target").word(&["pressure", "flow"])?,
            "pressure": self.bounded(&given.child("pressure").or(&json!(0)), self.limits.pressure, &[OFF, HOLD])?,
            "flow": self.bounded(&given.child("flow").or(&json!(0)), FLOW, &[HOLD])?,
        });
        self.finish(pump, given, &[])
    }

    fn transition(&mut self, given: &Field) -> Checked<Value> {
        let (instant, time) = (json!("instant"), json!("time"));
        let over = given.child("target").or(&time).word(&["time", "volumetric", "pumped"])?;
        let length = if over == "time" { RAMP_TIME } else { AMOUNT };
        let mut transition = json!({
            "type": given.child("type").or(&instant).word(&["instant", "linear", "ease-in", "ease-out", "ease-in-out"])?,
            "duration": self.bounded(&given.child("duration").or(&json!(0)), length, &[])?,
            "adaptive": given.child("adaptive").or(&json!(false)).switch()?,
        });
        if over != "time" {
            transition["target"] = over.into();
        }
        self.finish(transition, given, &["target"])
    }

    fn stop(&mut self, given: &Field) -> Checked<Value> {
        let kind = given.child("type").word(&["volumetric", "pressure", "flow", "pumped", "ratio"])?;
        let bounds = match kind {
            "pressure" => Bounds { least: 0.0, ..self.limits.pressure },
            "flow" => FLOW,
            _ => AMOUNT,
        };
        let stop = json!({
            "type": kind,
            "operator": given.child("operator").or(&json!("gte")).word(&["gte", "lte"])?,
            "value": self.bounded(&given.child("value"), bounds, &[])?,
        });
        self.finish(stop, given, &[])
    }

    /// Three decimals survive the firmware's 32-bit floats, so what is read back equals what was sent.
    fn bounded(&mut self, given: &Field, bounds: Bounds, special: &[f64]) -> Checked<Value> {
        let requested = given.number()?;
        let mut applied = requested;
        if !special.contains(&requested) {
            applied = ((requested * 1e3).round() / 1e3).clamp(bounds.least, bounds.most);
            if (applied - requested).abs() > 1e-3 {
                self.clamps.push(Clamp { field: given.path.clone(), requested, applied, reason: bounds.explain() });
            }
        }
        Ok(if applied.fract() == 0.0 { json!(applied as i64) } else { json!(applied) })
    }

    /// A field that we do not know cannot be checked. It is sent only if the machine itself holds it so.
    fn finish(&mut self, mut built: Value, given: &Field, handled: &[&str]) -> Checked<Value> {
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

/// `phases[1].pump` as a JSON pointer.
fn pointer(path: &str) -> String {
    path.split(['.', '[', ']']).filter(|step| !step.is_empty()).flat_map(|step| ["/", step]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const PHASE: &str = r#""name": "Brew", "phase": "brew", "valve": 1, "duration": 25"#;

    fn safe(top: &str, phase: &str, stored: Option<&Value>) -> Checked<SafeProfile> {
        let text = format!(r#"{{"label": "A", "type": "pro", {top}, "phases": [{{{PHASE}, {phase}}}]}}"#);
        rebuild(&serde_json::from_str(&text).unwrap(), stored, &Rules { limits: Limits::WIDEST, mark: " [AI]" })
    }

    #[test]
    fn a_repeated_key_is_sent_once() {
        let top = r#""temperature": 180, "temperature": 93, "id": "../x", "temperature\u0000": 150"#;
        let sent = safe(top, r#""pump": 100.0"#, None).unwrap().document.to_string();
        assert_eq!(sent.matches("temperature").count(), 2, "the profile's and the phase's: {sent}");
        assert!(sent.contains(r#""temperature":93,"#) && sent.contains(r#""pump":100,"#) && !sent.contains("../x"));
    }

    #[test]
    fn what_the_firmware_would_read_as_a_number_is_refused() {
        for disguised in [r#""150""#, "true", "[150]", r#"{"value": 150}"#] {
            let pump = format!(r#""pump": {{"target": "pressure", "pressure": {disguised}}}"#);
            assert!(safe(r#""temperature": 93"#, &pump, None).err().unwrap().starts_with("phases[0].pump.pressure"));
            assert!(safe(&format!(r#""temperature": {disguised}"#), r#""pump": 50"#, None).is_err());
        }
    }

    #[test]
    fn a_label_cannot_hide_its_mark() {
        assert!(safe(r#""temperature": 93, "label": "Mine\u0000 [AI]""#, r#""pump": 50"#, None).is_err());
    }

    #[test]
    fn an_unknown_field_is_kept_only_as_the_machine_has_it() {
        let stored = json!({"boost": 1, "phases": [{"colour": "red"}]});
        let safe = safe(r#""temperature": 93, "boost": 40"#, r#""pump": 50, "colour": "red""#, Some(&stored)).unwrap();
        assert_eq!(safe.dropped, ["boost"]);
        assert_eq!(safe.document["phases"][0]["colour"], "red");
    }
}
