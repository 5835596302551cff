//! Decent profiles, as the app's Tcl or as its JSON. The two name most fields alike.

mod simple;
mod steps;

use demitasse_sdk::decent::words;
use serde_json::{Map, Value};

use crate::fields::{Fields, Notes, Range};
use crate::model::Quantity::{self, Flow, Pressure, Pumped, Weight};
use crate::model::{Firmware, Measure, Phase, Profile, Pump, rounded};

/// Tea profiles ask for more than boiling water, to make up for what the group loses.
const TEMPERATURE: Range = Range::up_to(110.0, "°C");
const SECONDS: Range = Range::up_to(1000.0, "s");
const TCL_STEPS: &str = "advanced_shot";
/// Each type, and what the pump follows in a simple one.
const TYPES: [(&str, Option<Quantity>); 7] = [
    ("settings_2a", Some(Pressure)),
    ("settings_2b", Some(Flow)),
    ("settings_2c", None),
    ("settings_2c2", None),
    ("settings_profile_pressure", Some(Pressure)),
    ("settings_profile_flow", Some(Flow)),
    ("settings_profile_advanced", None),
];

/// A step holds a pressure or a flow in a byte, in sixteenths.
fn level(quantity: Quantity) -> Range {
    Range::up_to(16.0, quantity.unit())
}

pub fn is_tcl(text: &str) -> bool {
    let keys = [TCL_STEPS, "profile_title", "settings_profile_type", "espresso_pressure"];
    text.lines().filter_map(|line| line.split_whitespace().next()).any(|key| keys.contains(&key))
}

/// The same keys and values as a JSON object. None if the text is no whole list of pairs.
pub fn from_tcl(text: &str) -> Option<Value> {
    let mut json = pairs(text)?;
    let steps = words(json[TCL_STEPS].as_str().unwrap_or_default())?.into_iter().map(pairs).collect::<Option<_>>()?;
    json[TCL_STEPS] = Value::Array(steps);
    Some(json)
}

fn pairs(list: &str) -> Option<Value> {
    let words = words(list)?;
    let (pairs, []) = words.as_chunks() else { return None };
    Some(pairs.iter().map(|&[key, value]| (key.to_owned(), Value::from(value))).collect::<Map<_, _>>().into())
}

/// The app writes numbers as text, a zero sometimes as -5e-15, and an unset value as empty text.
fn with_numbers(json: &Value) -> Value {
    let entry = |(key, value): (&String, &Value)| {
        let is_name = ["name", "title", "profile_title"].contains(&key.as_str());
        (value != "").then(|| (key.clone(), if is_name { value.clone() } else { with_numbers(value) }))
    };
    match json {
        Value::Object(object) => object.iter().filter_map(entry).collect::<Map<_, _>>().into(),
        Value::Array(items) => items.iter().map(with_numbers).collect(),
        _ => {
            let number = json.as_f64().or_else(|| json.as_str()?.trim().parse().ok());
            let number = number.map(|number| rounded(number) + 0.0).filter(|number| number.is_finite());
            number.map_or_else(|| json.clone(), Value::from)
        }
    }
}

fn is_on(fields: &Fields, key: &'static str) -> bool {
    fields.raw(key).is_some_and(|value| *value == true || *value == 1.0)
}

pub fn read(json: &Value) -> (Profile, Notes) {
    let (json, notes) = (with_numbers(json), Default::default());
    let fields = Fields::root(&json, &notes);
    let is_tcl = json.get(TCL_STEPS).is_some();
    let key = |tcl, json| if is_tcl { tcl } else { json };

    let name = fields.title(key("profile_title", "title"));
    let wanted = "settings_2a, settings_2b or settings_2c";
    let kind = |word: &Value| TYPES.into_iter().find(|(name, _)| word == name);
    let kind = fields.typed(key("settings_profile_type", "legacy_profile_type"), false, wanted, kind);
    // A simple profile's stored steps are left over from another. Only JSON without its fields has true ones.
    let simple = kind.and_then(|(_, simple)| simple).filter(|_| is_tcl || json.get("espresso_hold_time").is_some());
    let steps_key = key(TCL_STEPS, "steps");
    let mut phases = match simple {
        Some(quantity) => simple::phases(&fields, quantity),
        None => {
            let first_poured = key("final_desired_shot_volume_advanced_count_start", "target_volume_count_start");
            steps::phases(&fields, steps_key, json[first_poured].as_f64().unwrap_or_default() as usize)
        }
    };
    let first = phases.iter().find(|phase| phase.duration_s != Some(0.0));
    if first.is_none() && notes.borrow().errors.is_empty() {
        fields.error("no_phases", "", "no step lasts any time. Give at least one a time.");
    }
    let temperature_c = first.and_then(|phase| phase.temperature_c).unwrap_or_default();
    for phase in &mut phases {
        phase.temperature_c.take_if(|own| *own == temperature_c);
    }

    let (weight_key, volume_key) = match simple {
        _ if !is_tcl => ("target_weight", "target_volume"),
        Some(_) => ("final_desired_shot_weight", "final_desired_shot_volume"),
        None => ("final_desired_shot_weight_advanced", "final_desired_shot_volume_advanced"),
    };
    let stops = Vec::from_iter(steps::amount_stop(&fields, weight_key, Weight));
    if let Some(volume) = fields.unless_zero(volume_key, "volume stop", Range::of_stop(Pumped)) {
        let stop = format!("the stop for the whole shot at {}", Pumped.amount(volume));
        fields.particular(volume_key, &stop);
        if stops.is_empty() {
            let message = format!("{stop} is left out of the explanation and of any conversion. Add a weight stop.");
            fields.warn("volume_stop_ignored", volume_key, &message);
        }
    }
    let beverage = fields.typed("beverage_type", false, "a word", Value::as_str).unwrap_or("espresso").to_lowercase();
    fields.record("beverage_type", "beverage", &*beverage, "");
    if beverage != "espresso" {
        fields.particular("beverage_type", &format!("the beverage type {beverage:.60}"));
    }
    let has_dose = is_tcl || is_on(&fields, "has_recommended_dose");
    let dose_g =
        has_dose.then(|| fields.unless_zero(key("grinder_dose_weight", "recommended_dose"), "dose", Range::DOSE));
    note_limiters(&fields, &phases);
    note_app_settings(&fields, key("tank_desired_water_temperature", "tank_temperature"));

    let profile = Profile {
        format: Firmware::Decent,
        name,
        temperature_c,
        dose_g: dose_g.flatten(),
        utility: beverage == "cleaning",
        makes_espresso: beverage == "espresso",
        weight_overrides_time: false,
        phases,
        stops,
    };
    (profile, notes.take())
}

fn note_limiters(fields: &Fields, phases: &[Phase]) {
    if let Some(phase) = phases.iter().find(|phase| matches!(phase.pump, Pump::Controlled { limit, .. } if limit > 0.0))
    {
        fields.particular(&phase.field(""), "the range over which each limiter sets in");
    }
}

fn note_app_settings(fields: &Fields, tank_key: &'static str) {
    if let Some(degrees) = fields.unless_zero(tank_key, "tank temperature", TEMPERATURE) {
        fields.particular(tank_key, &format!("heating the tank to {degrees} °C"));
    }
    fields.particular("", "what only the app uses, such as the notes and the author,");
}
