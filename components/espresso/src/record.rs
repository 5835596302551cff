//! A stored shot as people want it: what the machine measured, and what went into the cup.

use demitasse_sdk::contract::figures::{Figure, Value as Reading};
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::beans::{self, Beans};
use crate::bindings::library::StoredShot;
use crate::reply::{parsed, rounded};
use crate::unstored;

pub const TASTE_AXES: [&str; 7] = ["acidity", "sweetness", "bitterness", "body", "aroma", "finish", "overall"];

pub struct Record {
    pub stored: StoredShot,
    pub listing: Value,
    pub analysis: Value,
    pub note: Value,
    extras: Value,
}

/// An object that leaves out what is not known.
#[derive(Default, Serialize)]
pub struct Row(pub Map<String, Value>);

impl Row {
    pub fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        match value.into() {
            Value::Null => {}
            value => drop(self.0.insert(key.into(), value)),
        }
        self
    }

    pub fn get(&self, key: &str) -> &Value {
        self.0.get(key).unwrap_or(&Value::Null)
    }

    pub fn number(&self, key: &str) -> Option<f64> {
        self.get(key).as_f64()
    }

    pub fn has_finding(&self, name: &str) -> bool {
        self.get("findings").as_array().is_some_and(|findings| findings.iter().any(|finding| finding == name))
    }
}

impl From<StoredShot> for Record {
    fn from(stored: StoredShot) -> Self {
        let [listing, analysis, note, extras] =
            [&stored.listing, &stored.analysis, &stored.note, &stored.extras].map(|json| parsed(json));
        Self { stored, listing, analysis, note, extras }
    }
}

impl Record {
    pub fn library_id(&self) -> Option<String> {
        (self.stored.key != unstored::KEY).then(|| format!("L{}", self.stored.key))
    }

    /// What to give as a `shot_id`.
    pub fn id(&self) -> String {
        self.stored.number.map(|number| number.to_string()).or_else(|| self.library_id()).unwrap_or_default()
    }

    /// From the shot's file, else from the machine's index.
    pub fn detail(&self, name: &str) -> &Value {
        Some(&self.analysis["details"][name]).filter(|value| !value.is_null()).unwrap_or(&self.listing[name])
    }

    /// Puts figures that were just worked out in the place of stored ones.
    pub fn update(&mut self, group: &str, figures: &[Figure]) {
        let known = figures.iter().filter(|figure| !matches!(figure.value, Reading::Absent(_)));
        self.analysis[group] = known.map(|figure| (figure.name.clone(), json!(figure.value))).collect();
    }

    /// Takes the machine's note, for a shot that the library could not store.
    pub fn take_note(&mut self, json: &str) {
        self.note = parsed(json);
        self.stored.rating = stars(&self.note["rating"]);
        self.stored.coffee = text(&self.note["beanType"]);
    }

    pub fn is_simulated(&self) -> bool {
        self.detail("simulated") == true
    }

    pub fn weighed_g(&self) -> Option<f64> {
        self.analysis["facts"]["final_weight_g"].as_f64()
    }

    /// A typed yield wins: a person corrects a scale that was bumped, or stands in for one that is missing.
    pub fn yield_g(&self) -> Option<f64> {
        grams(&self.note["doseOut"]).or(self.weighed_g())
    }

    pub fn row(&self, beans: &Beans) -> Row {
        let (facts, run) = (&self.analysis["facts"], &self.analysis["run"]);
        let no_trace = if self.stored.has_file || !facts.is_null() {
            self.analysis["error"].clone()
        } else {
            "Its file is empty or has not been fetched; `demitasse sync` fetches all.".into()
        };
        let time_s = [&facts["pump_off_s"], &facts["duration_s"], &self.listing["duration_s"]]
            .into_iter()
            .find_map(Value::as_f64);
        let mut row = Row::default()
            .with("id", self.id())
            .with("library_id", self.library_id())
            .with("timestamp", self.stored.started)
            .with("date", self.stored.day.clone())
            .with("profile", self.detail("profile_name").clone())
            .with("kind", run["kind"].clone())
            .with("ended_by", run["ended_by"].clone())
            .with("time_s", time_s.map(|seconds| rounded(seconds, 1)))
            .with("first_drip_s", facts["first_drip_s"].clone())
            .with("peak_pressure_bar", facts["peak_pressure_bar"].clone())
            .with("temperature_c", self.analysis["summary.temperature"]["target_avg_c"].clone());
        row.0.extend(self.brew(beans).0);
        row.with("findings", self.analysis["findings"].clone())
            .with("no_trace", no_trace)
            .with("simulated", self.detail("simulated").clone())
    }

    pub fn brew(&self, beans: &Beans) -> Row {
        let details = &self.analysis["details"];
        let (dose_g, yield_g) = (grams(&self.note["doseIn"]).or(grams(&details["dose_g"])), self.yield_g());
        let (ratio, tds) = (yield_g.zip(dose_g).map(|(cup, dose)| cup / dose), self.extras["tds_percent"].as_f64());
        let taste = TASTE_AXES.iter().fold(Row::default(), |taste, axis| taste.with(axis, self.extras[axis].clone()));
        let noted = |key: &str, detail: &str| self.note.get(key).map_or_else(|| text(&details[detail]), text);
        // The machine's web page writes `balanced` into every note, so alone it is no verdict.
        let balance =
            text(&self.note["balanceTaste"]).filter(|balance| balance != "balanced" || self.stored.rating.is_some());
        self.bag(beans)
            .with("dose_g", dose_g.map(|grams| rounded(grams, 2)))
            .with("grind", noted("grindSetting", "grind_setting"))
            .with("yield_g", yield_g.map(|grams| rounded(grams, 2)))
            .with("ratio", ratio.map(|ratio| rounded(ratio, 2)))
            .with("tds_percent", tds)
            .with("extraction_yield_percent", ratio.zip(tds).map(|(ratio, tds)| rounded(ratio * tds, 1)))
            .with("rating", self.stored.rating.map(|stars| rounded(stars, 1)))
            .with("balance", balance)
            .with("taste", Some(taste.0).filter(|taste| !taste.is_empty()))
            .with("notes", noted("notes", "notes"))
            .with("not_read", Some(self.not_read().0).filter(|fields| !fields.is_empty()))
    }

    /// What was typed as a rating or a weight, and is none.
    fn not_read(&self) -> Row {
        let unread = |key: &str, is_read: bool| {
            text(&self.note[key]).filter(|typed| !is_read && !typed.trim_matches(['0', '.']).is_empty())
        };
        Row::default()
            .with("rating", unread("rating", self.stored.rating.is_some()))
            .with("dose_g", unread("doseIn", grams(&self.note["doseIn"]).is_some()))
            .with("yield_g", unread("doseOut", grams(&self.note["doseOut"]).is_some()))
    }

    fn bag(&self, beans: &Beans) -> Row {
        let name = self.stored.coffee.as_deref();
        let Some(coffee) = name.and_then(|name| beans.get(name)) else { return Row::default().with("coffee", name) };
        let day = self.stored.day.as_ref().and_then(|day| day.parse().ok());
        let joined = self.stored.joined.as_ref().filter(|bag| bag.coffee == coffee.id()).map(|bag| bag.number);
        let chosen = self.extras["bag"].as_u64().map(|bag| bag as u32).or(joined).filter(|bag| *bag > 0);
        let bag = chosen.or(day.map(|day| beans::bag_on(&coffee, day)));
        Row::default()
            .with("coffee", coffee.id())
            .with("bag", bag)
            .with("days_off_roast", bag.zip(day).and_then(|(bag, day)| beans::days_off_roast(&coffee, bag, day)))
    }
}

/// A number that can be a rating.
pub fn stars(value: &Value) -> Option<f64> {
    value.as_f64().filter(|stars| (0.5..=5.0).contains(stars))
}

fn text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.trim().to_owned()).filter(|text| !text.is_empty()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

/// As people type it: `18`, `"18,5"`, `"18 g"`.
fn grams(value: &Value) -> Option<f64> {
    let typed = || value.as_str()?.trim().trim_end_matches(['g', 'G', ' ']).replace(',', ".").parse().ok();
    value.as_f64().or_else(typed).filter(|grams| (0.01..=5000.0).contains(grams))
}
