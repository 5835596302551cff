//! The simulated machine's profiles. Like the firmware it rewrites what it is sent and checks none of it.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::Firmware;
use crate::brew;

pub struct Profiles {
    firmware: Firmware,
    stored: Vec<Value>,
    selected: String,
    /// The copy of the selected profile that shots use. Any save or selection reads it anew.
    pub active: Option<Value>,
    pub favourites: BTreeSet<String>,
}

impl Profiles {
    pub fn new(firmware: Firmware) -> Self {
        let mut profiles =
            Self { firmware, stored: Vec::new(), selected: "flat-9".into(), active: None, favourites: BTreeSet::new() };
        for profile in brew::profiles() {
            profiles.save(&profile);
        }
        profiles
    }

    pub fn list(&self) -> Value {
        self.stored.iter().map(|profile| self.with_settings(profile)).collect()
    }

    pub fn load(&self, id: &str) -> Option<Value> {
        self.find(id).map(|profile| self.with_settings(profile))
    }

    pub fn select(&mut self, id: &str) {
        (self.selected, self.active) = (id.into(), self.find(id).cloned());
    }

    /// The display's "save as new".
    pub fn copy_active(&mut self) -> Option<Value> {
        let mut copy = self.active.clone()?;
        (copy["id"], copy["label"]) = (Value::Null, format!("Copy of {}", text(&copy["label"], "")).into());
        let saved = self.save(&copy);
        self.select(text(&saved["id"], ""));
        Some(saved)
    }

    pub fn save(&mut self, sent: &Value) -> Value {
        let id = sent["id"].as_str().filter(|id| !id.is_empty()).map(String::from).unwrap_or_else(|| {
            let generated: String = std::iter::repeat_with(fastrand::alphanumeric).take(10).collect();
            self.favourites.insert(generated.clone());
            generated
        });
        let profile = json!({
            "id": id,
            "label": text(&sent["label"], ""),
            "type": text(&sent["type"], ""),
            "description": text(&sent["description"], ""),
            "temperature": float(&sent["temperature"]),
            "utility": sent["utility"] == true,
            "phases": items(&sent["phases"]).map(|phase| self.phase(phase)).collect::<Value>(),
        });
        match self.stored.iter_mut().find(|stored| stored["id"] == id) {
            Some(stored) => *stored = profile.clone(),
            None => self.stored.push(profile.clone()),
        }
        self.active = self.find(&self.selected).cloned();
        self.with_settings(&profile)
    }

    /// The selected profile too.
    pub fn delete(&mut self, id: &str) -> bool {
        self.favourites.remove(id);
        self.stored.extract_if(.., |profile| profile["id"] == id).count() > 0
    }

    fn find(&self, id: &str) -> Option<&Value> {
        self.stored.iter().find(|profile| profile["id"] == id)
    }

    fn with_settings(&self, profile: &Value) -> Value {
        let (mut shown, id) = (profile.clone(), text(&profile["id"], ""));
        shown["favorite"] = self.favourites.contains(id).into();
        shown["selected"] = (self.selected == id).into();
        shown
    }

    fn phase(&self, sent: &Value) -> Value {
        let (pump, ramp) = (&sent["pump"], &sent["transition"]);
        let mut phase = json!({
            "name": text(&sent["name"], ""),
            "phase": one_of(&sent["phase"], &["brew", "preinfusion"]),
            "valve": sent["valve"].as_i64().unwrap_or(0),
            "duration": float(&sent["duration"]),
            "temperature": float(&sent["temperature"]),
            "transition": {
                "type": one_of(&ramp["type"], &["instant", "linear", "ease-in", "ease-out", "ease-in-out"]),
                "duration": float(&ramp["duration"]),
                "adaptive": ramp["adaptive"] == true,
            },
            // Anything but an integer is read as an object, so 100.0 becomes a flow of 0.
            "pump": if pump.is_i64() { pump.clone() } else { json!({
                "target": one_of(&pump["target"], &["flow", "pressure"]),
                "pressure": float(&pump["pressure"]),
                "flow": float(&pump["flow"]),
            }) },
        });
        if self.firmware == Firmware::New {
            phase["transition"]["target"] = one_of(&ramp["target"], &["time", "volumetric", "pumped"]).into();
        }
        let stops: Vec<_> = items(&sent["targets"])
            .filter(|stop| ["volumetric", "pressure", "flow", "pumped"].contains(&text(&stop["type"], "")))
            .map(|stop| {
                let operator = if text(&stop["operator"], "gte") == "gte" { "gte" } else { "lte" };
                json!({"type": stop["type"], "operator": operator, "value": float(&stop["value"])})
            })
            .collect();
        if !stops.is_empty() {
            phase["targets"] = stops.into();
        }
        phase
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn text<'a>(value: &'a Value, default: &'a str) -> &'a str {
    value.as_str().unwrap_or(default)
}

/// The first word is what any other becomes.
fn one_of(value: &Value, words: &[&'static str]) -> &'static str {
    words.iter().find(|word| value == **word).unwrap_or(&words[0])
}

/// Through 32 bits, and from a string too.
pub fn float(value: &Value) -> Value {
    let number = value.as_f64().or_else(|| value.as_str()?.parse().ok()).unwrap_or(0.0) as f32;
    if number.fract() == 0.0 { json!(number as i64) } else { json!((f64::from(number) * 1e6).round() / 1e6) }
}
