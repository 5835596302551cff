//! Writes into a shot what its profile tells of it.

use demitasse_sdk::Named;
use demitasse_sdk::contract::figures::Figure;
use demitasse_sdk::contract::profiles::{Firmware, Profile};
use demitasse_sdk::contract::shots::{Phase, Shot};

use crate::log::Log;
use crate::phases::weight_stop_g;
use crate::{Ending, PhaseRun, endings};

/// A cup further than this from the stop that ended it had another weight dialled on the display.
const DIALLED_G: f64 = 3.0;

/// A profile whose phases do not have the log's names is not the one that ran, and changes nothing.
pub fn with_profile(mut shot: Shot, profile: &Profile) -> Shot {
    if profile.firmware == Firmware::Gaggimate && !shot.phases.iter().all(|logged| is_planned(logged, profile)) {
        return shot;
    }
    let runs = endings::of(&Log::new(&shot), profile);
    for phase in &mut shot.phases {
        add_ending(&mut phase.details, runs.iter().find(|run| run.number == phase.number));
    }
    add_ending(&mut shot.details, runs.last());
    let stop_g = profile.phases.last().and_then(|last| weight_stop_g(&last.stops, profile)).map(f64::from);
    if let Some(stop_g) = stop_g.filter(|_| shot.details.value("target_weight_g").is_none()) {
        let by_weight = profile.firmware == Firmware::Gaggimate && shot.details.text("ended_by") == Some("weight");
        let dialled = shot.details.number("final_weight_g").filter(|cup| by_weight && (cup - stop_g).abs() > DIALLED_G);
        let grams = dialled.map_or((stop_g * 10.0).round() / 10.0, f64::round);
        shot.details.push(Figure::new("target_weight_g", grams));
    }
    shot
}

/// The log cuts a name short, perhaps inside a letter.
fn is_planned(logged: &Phase, profile: &Profile) -> bool {
    let planned = profile.phases.iter().find(|planned| planned.number == logged.number);
    planned.is_some_and(|planned| planned.name.trim().starts_with(logged.name.trim_end_matches('\u{fffd}')))
}

fn add_ending(details: &mut Vec<Figure>, run: Option<&PhaseRun>) {
    let word = match run.filter(|_| details.value("ended_by").is_none()).map(|run| run.ending) {
        None | Some(Ending::Unknown) => return,
        Some(ending) => crate::words::word(ending),
    };
    details.extend([Figure::new("ended_by", word), Figure::new("ended_by_inferred", true)]);
}
