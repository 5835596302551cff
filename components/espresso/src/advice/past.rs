//! The library's shots, as the adviser wants them.

use demitasse_notebook::Coffee;
use demitasse_sdk::Named;

use crate::beans::Beans;
use crate::bindings::dial_in_advice::{BeanFacts, Ending, PastShot, Recipe, Run, Verdict};
use crate::bindings::library::{Analysis, Filter, StoredShot};
use crate::bindings::machines::Balance;
use crate::bindings::{library_read, machine_read};
use crate::library;
use crate::reply::Result;
use crate::stored::{TASTE_AXES, TDS};

const MOST_SHOTS: u32 = 150;

/// Oldest first, ending with `last` if there is one.
pub fn history(last: Option<&StoredShot>, beans: &Beans) -> Result<Vec<PastShot>> {
    let key = last.map(|last| last.key);
    let mut stored = library_read::newest(&Filter { up_to: key, ..library::coffee_filter() }, MOST_SHOTS)?;
    if last.is_none() {
        // A recipe starts from what was liked, however long ago.
        let liked = library_read::newest(&Filter { min_rating: Some(4.0), ..library::coffee_filter() }, MOST_SHOTS)?;
        let older: Vec<_> = liked.into_iter().filter(|shot| stored.iter().all(|newer| newer.key != shot.key)).collect();
        stored.extend(older);
    }
    stored.retain(|shot| shot.has_file && Some(shot.key) != key && !matches!(shot.analysis, Analysis::Failed(_)));
    Ok(stored.iter().rev().chain(last).map(|shot| past_shot(shot, beans)).collect())
}

/// What the journal says of the beans.
pub fn described(coffee: &Coffee) -> BeanFacts {
    let [roast_level, process, origin] =
        ["Roast level", "Process", "Origin"].map(|row| Some(coffee.field(row)?.into()));
    BeanFacts { name: Some(coffee.id().into()), roast_level, process, origin }
}

pub fn past_shot(shot: &StoredShot, beans: &Beans) -> PastShot {
    let in_journal = shot.coffee.as_ref().and_then(|name| beans.get(name));
    let by_name = || BeanFacts { name: shot.coffee.clone(), roast_level: None, process: None, origin: None };
    PastShot {
        id: shot.id(),
        started: shot.started,
        beans: in_journal.map_or_else(by_name, |coffee| described(&coffee)),
        recipe: Recipe {
            profile_name: shot.profile_name().map(Into::into),
            grind_setting: shot.grind(),
            dose_g: shot.dose_g(),
            yield_g: shot.details().number("target_weight_g"),
            temperature_c: shot.temperature_c(),
        },
        brews_as: machine_read::unmarked(shot.profile_name().unwrap_or_default()),
        run: run(shot),
        verdict: verdict(shot),
        advice: shot.advice.clone(),
    }
}

fn run(shot: &StoredShot) -> Run {
    Run {
        time_s: shot.time_s(),
        yield_g: shot.yield_g(),
        yield_typed: shot.yield_g() != shot.weighed_g(),
        first_drip_s: shot.group("facts").number("first_drip_s"),
        preinfusion_s: shot.group("summary.extraction").number("preinfusion_time_s"),
        peak_pressure_bar: shot.group("facts").number("peak_pressure_bar"),
        ending: match shot.group("run").text("ended_by") {
            None | Some("unknown") => None,
            Some("manual" | "hold_released") => Some(Ending::ByHand),
            Some("duration" | "safety_timeout") => Some(Ending::OutOfTime),
            Some(_) => Some(Ending::Planned),
        },
        incomplete: shot.is("incomplete"),
        flow_controlled: shot.group("run").flag("flow_controlled") == Some(true),
        findings: shot.summary().map(|summary| summary.findings.clone()).unwrap_or_default(),
        overshoot_bar: shot.group("facts").number("max_pressure_overshoot_bar"),
        puck_s: shot.puck_s(),
    }
}

fn verdict(shot: &StoredShot) -> Verdict {
    let [acidity, sweetness, bitterness, astringency, body, aroma, finish, overall] =
        TASTE_AXES.map(|axis| shot.extras.number(axis));
    let balance = match shot.balance().map(str::to_lowercase).as_deref() {
        Some("bitter") => Some(Balance::Bitter),
        Some("balanced") => Some(Balance::Balanced),
        Some("sour") => Some(Balance::Sour),
        _ => None,
    };
    let (rating, tds_percent) = (shot.rating(), shot.extras.number(TDS));
    Verdict { rating, balance, tds_percent, acidity, sweetness, bitterness, astringency, body, aroma, finish, overall }
}
