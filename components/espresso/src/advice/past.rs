//! The library's shots, as the adviser wants them.

use std::collections::BTreeMap;

use demitasse_notebook::Coffee;
use demitasse_sdk::Named;
use demitasse_sdk::contract::figures::Channel;
use demitasse_sdk::contract::shots::Shot;

use crate::beans::Beans;
use crate::bindings::dial_in_advice::{BeanFacts, Ending, PastShot, Recipe, Run, Verdict};
use crate::bindings::library::{Analysis, Filter, StoredShot};
use crate::bindings::machines::Balance;
use crate::bindings::{library_read, machine_read, shot_formats};
use crate::library;
use crate::reply::Result;
use crate::stored::{TASTE_AXES, TDS};

const MOST_SHOTS: u32 = 150;
const SHOTS_WITH_CURVES: usize = 5;
const MOST_PROFILES_READ: usize = 12;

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
    let coffee_of = |shot: &StoredShot| shot.coffee.as_ref().map(|name| beans.id(name));
    let coffee = last.map(coffee_of);

    // The newest shot on a profile shows how that profile runs.
    let mut flow_controlled = BTreeMap::new();
    let (mut history, mut with_curves) = (Vec::new(), 0);
    for stored in last.into_iter().chain(&stored) {
        let profile = stored.profile_name();
        let wants_curves = with_curves < SHOTS_WITH_CURVES && coffee == Some(coffee_of(stored));
        let is_new_profile =
            last.is_some() && flow_controlled.len() < MOST_PROFILES_READ && !flow_controlled.contains_key(&profile);
        let file = if wants_curves || is_new_profile { library_read::file(stored.key)? } else { None };
        let shot = file.and_then(|file| shot_formats::decode(&file).ok());
        let by_pump = match &shot {
            Some(shot) => *flow_controlled.entry(profile).or_insert_with(|| is_flow_controlled(shot, stored)),
            None => flow_controlled.get(&profile) == Some(&true),
        };
        with_curves += usize::from(wants_curves);
        let channels = shot.filter(|_| wants_curves).map(curves).unwrap_or_default();
        history.push(past_shot(stored, run(stored, by_pump, channels), beans));
    }
    history.reverse();
    Ok(history)
}

/// What the journal says of the beans.
pub fn described(coffee: &Coffee) -> BeanFacts {
    let [roast_level, process, origin] =
        ["Roast level", "Process", "Origin"].map(|row| Some(coffee.field(row)?.into()));
    BeanFacts { name: Some(coffee.id().into()), roast_level, process, origin }
}

fn past_shot(shot: &StoredShot, run: Run, beans: &Beans) -> PastShot {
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
        run,
        verdict: verdict(shot),
    }
}

fn run(shot: &StoredShot, flow_controlled: bool, channels: Vec<Channel>) -> Run {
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
        flow_controlled,
        findings: shot.summary().map(|summary| summary.findings.clone()).unwrap_or_default(),
        channels,
    }
}

fn verdict(shot: &StoredShot) -> Verdict {
    let [acidity, sweetness, bitterness, body, aroma, finish, overall] =
        TASTE_AXES.map(|axis| shot.extras.number(axis));
    let balance = match shot.balance().map(str::to_lowercase).as_deref() {
        Some("bitter") => Some(Balance::Bitter),
        Some("balanced") => Some(Balance::Balanced),
        Some("sour") => Some(Balance::Sour),
        _ => None,
    };
    let (rating, tds_percent) = (shot.rating(), shot.extras.number(TDS));
    Verdict { rating, balance, tds_percent, acidity, sweetness, bitterness, body, aroma, finish, overall }
}

fn curves(shot: Shot) -> Vec<Channel> {
    let wanted = shot.channels.into_iter().filter(|channel| ["pressure_bar", "weight_g"].contains(&&*channel.name));
    wanted.chain([Channel { name: "time_s".into(), values: shot.time_s }]).collect()
}

/// For most of the time that coffee flowed, the pump held its flow and the pressure stayed under any target.
fn is_flow_controlled(shot: &Shot, stored: &StoredShot) -> bool {
    let names = ["pump_flow_ml_s", "target_flow_ml_s", "pressure_bar", "target_pressure_bar"];
    let [Some(flow), Some(target_flow), Some(pressure), limit] = names.map(|name| shot.channel(name)) else {
        return false;
    };
    let at = |fact: &str| {
        stored.group("facts").number(fact).map(|at| shot.time_s.partition_point(|time| f64::from(*time) < at))
    };
    let flowing = at("first_drip_s").unwrap_or(flow.len() / 2)..at("pump_off_s").unwrap_or(flow.len());
    let is_held = |&sample: &usize| {
        let limit = limit.map_or(0.0, |limit| limit[sample]);
        target_flow[sample] > 0.0
            && flow[sample] >= 0.85 * target_flow[sample]
            && (limit <= 0.0 || pressure[sample] < limit - 0.5)
    };
    2 * flowing.clone().filter(is_held).count() > flowing.len()
}
