//! The profile that a piece of advice calls for, as a draft for a person to approve.

use demitasse_sdk::Named;

use crate::bindings::dial_in_advice::Advice;
use crate::bindings::machine_read;
use crate::contact::Contact;
use crate::profiles::{Proposal, ShownDraft, Start, Status, propose};
use crate::record::Record;
use crate::reply::sentence;

/// From the profile of the shot that the recipe follows, if the machine still has it; else from a template.
pub fn for_start(advice: &Advice, contact: &mut Contact) -> Option<ShownDraft> {
    let liked = advice.figures.text("profile_name").and_then(|label| on_machine(None, label, contact));
    let start = liked.map(Start::Profile).or_else(|| template(advice))?;
    Some(make(proposal(advice, start), contact))
}

/// `None` for a change that a person makes by hand.
pub fn for_change(advice: &Advice, shot: &Record, contact: &mut Contact) -> Option<ShownDraft> {
    match advice.change.as_str() {
        // One change: the new profile stops at the weight of the old.
        "profile" => {
            let yield_g = shot.detail("target_weight_g").as_f64().or(shot.yield_g().map(f64::round));
            Some(make(Proposal { yield_g, ..proposal(advice, template(advice)?) }, contact))
        }
        "temperature" | "yield" | "time_limit" => {
            let label = shot.detail("profile_name").as_str().unwrap_or_default();
            Some(match on_machine(shot.detail("profile_id").as_str(), label, contact) {
                Some(id) => {
                    let last_yield_g = shot.yield_g().filter(|_| advice.change == "yield");
                    make(Proposal { last_yield_g, ..proposal(advice, Start::Profile(id)) }, contact)
                }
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

fn proposal<'a>(advice: &Advice, start: Start<'a>) -> Proposal<'a> {
    let [temperature_c, yield_g, longer_s] =
        ["temperature_c", "yield_g", "longer_s"].map(|name| advice.figures.number(name));
    Proposal {
        start,
        label: None,
        temperature_c,
        yield_g,
        last_yield_g: None,
        longer_s,
        reason: advice.summary.clone(),
    }
}

/// The advice stands even where no draft can be made.
fn make(proposal: Proposal, contact: &Contact) -> ShownDraft {
    if contact.is_silent() {
        return not_made(OFFLINE.into());
    }
    propose(proposal).unwrap_or_else(|failure| not_made(sentence(failure)))
}

fn not_made(why: String) -> ShownDraft {
    ShownDraft::without_changes(Status::NotMade, why)
}
