//! The profile that a piece of advice calls for, as a draft for a person to approve.

use demitasse_sdk::Named;
use serde_json::{Value, json};

use crate::bindings::dial_in_advice::Advice;
use crate::bindings::machine_read;
use crate::contact::Contact;
use crate::profiles::{Proposal, Start, propose};
use crate::record::Record;
use crate::reply::sentence;

/// From the profile of the shot that the recipe follows, if the machine still has it; else from a template.
pub fn for_start(advice: &Advice, contact: &mut Contact) -> Option<Value> {
    let liked = advice.figures.text("profile_name").and_then(|label| on_machine(None, label, contact));
    let start = liked.map(Start::Profile).or_else(|| template(advice))?;
    Some(make(advice, start, advice.figures.number("yield_g"), contact))
}

/// `None` for a change that a person makes by hand.
pub fn for_change(advice: &Advice, shot: &Record, contact: &mut Contact) -> Option<Value> {
    match advice.change.as_str() {
        // One change: the new profile stops at the weight of the old.
        "profile" => {
            let yield_g = shot.detail("target_weight_g").as_f64().or(shot.yield_g().map(f64::round));
            Some(make(advice, template(advice)?, yield_g, contact))
        }
        "temperature" | "yield" | "time_limit" => {
            let label = shot.detail("profile_name").as_str().unwrap_or_default();
            Some(match on_machine(shot.detail("profile_id").as_str(), label, contact) {
                Some(id) => make(advice, Start::Profile(id), advice.figures.number("yield_g"), contact),
                None if contact.is_silent() => not_made(OFFLINE.into()),
                None => not_made(format!("The machine no longer has the profile '{label}'.")),
            })
        }
        _ => None,
    }
}

const OFFLINE: &str = "A draft needs the machine. Call again when it is on.";

fn template(advice: &Advice) -> Option<Start<'_>> {
    advice.figures.text("template").map(Start::Template)
}

fn on_machine(id: Option<&str>, label: &str, contact: &mut Contact) -> Option<String> {
    let profiles = contact.ask(machine_read::profiles).ok()??;
    let by_id = profiles.iter().find(|profile| Some(profile.id.as_str()) == id);
    by_id.or_else(|| profiles.iter().find(|profile| profile.label == label)).map(|profile| profile.id.clone())
}

/// The advice stands even where no draft can be made.
fn make(advice: &Advice, start: Start, yield_g: Option<f64>, contact: &Contact) -> Value {
    if contact.is_silent() {
        return not_made(OFFLINE.into());
    }
    let (temperature_c, longer_s) = (advice.figures.number("temperature_c"), advice.figures.number("longer_s"));
    propose(Proposal { start, label: None, temperature_c, yield_g, longer_s, reason: advice.summary.clone() })
        .unwrap_or_else(|failure| not_made(sentence(failure)))
}

fn not_made(why: String) -> Value {
    json!({"status": "not_made", "message": why})
}
