//! `search_shots`: the whole library.

use demitasse_sdk::tool::{self, Failure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::beans::{self, Beans, CurrentBag};
use crate::bindings::library::Filter;
use crate::bindings::library_read;
use crate::contact::Contact;
use crate::library::{self, CATCH_UP};
use crate::reply::{Object, Outcome, Result, known, sentence, success};
use crate::shot_row::ShotRow;
use crate::trend;

const SHOTS_IN_A_TREND: u32 = 100;
/// No more than this can fit a reply.
const MOST_SHOTS: i64 = 250;
const MOST_COFFEES_NAMED: usize = 50;
/// Those of the built-in diagnostics. An installed detector may have others.
const FINDINGS: [&str; 15] = [
    "too_fine",
    "choked",
    "too_coarse",
    "gusher",
    "collapsed_puck",
    "channeling",
    "low_temperature",
    "skipped_phase",
    "time_limit",
    "stop_overrun",
    "scale_fault",
    "false_weight_stop",
    "scale_dropout",
    "pressure_sensor_fault",
    "temperature_sensor_fault",
];

/// Search the shot library, newest first. With coffee, adds its trend.
#[derive(Deserialize, JsonSchema)]
pub struct SearchShots {
    /// Name
    coffee: Option<String>,
    /// Part of its name
    profile: Option<String>,
    /// YYYY-MM-DD
    since: Option<String>,
    /// YYYY-MM-DD
    until: Option<String>,
    /// 1-5
    min_rating: Option<f64>,
    /// e.g. channeling
    finding: Option<String>,
    /// Flushes too
    #[serde(default)]
    all_runs: bool,
    /// Skip the machine
    #[serde(default)]
    offline: bool,
    /// Default 20
    limit: Option<i64>,
    /// For paging
    #[serde(default)]
    offset: u32,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct ShotSearch {
    #[schemars(with = "Vec<ShotRow>")]
    shots: Vec<Object>,
    total: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_offset: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    more: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    trend: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    machine_offline: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    coffees: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    current_bag: Option<CurrentBag>,
}

pub fn search_shots(search: SearchShots) -> Outcome<ShotSearch> {
    let (limit, offset) = (search.limit.unwrap_or(20).clamp(1, MOST_SHOTS) as u32, search.offset);
    let filter = Filter {
        profile: search.profile.map(|profile| profile.trim().to_owned()),
        min_rating: search.min_rating,
        ..if search.all_runs { Filter::default() } else { library::coffee_filter() }
    };
    let mut filter = library::within_days(filter, search.since, search.until)?;
    let (mut contact, beans) = (Contact::default(), Beans::default());
    // Whatever is wrong with the machine, the library can answer.
    let trouble = (!search.offline && offset == 0).then(|| contact.catch_up(CATCH_UP).err()).flatten();
    library_read::analyse()?;
    filter.finding = search.finding.as_deref().map(known_finding).transpose()?;
    filter.coffees = search.coffee.map(|coffee| beans.names_in_library(&coffee)).transpose()?;

    let wants_trend = filter.coffees.is_some() && offset == 0;
    let found = library_read::find(&filter, offset, if wants_trend { limit.max(SHOTS_IN_A_TREND) } else { limit })?;
    let mut rows = found.shots.iter().map(|stored| ShotRow::new(stored, &beans));
    let newest: Vec<_> = rows.by_ref().take(if wants_trend { SHOTS_IN_A_TREND as usize } else { 0 }).collect();
    let mut reply = ShotSearch {
        total: found.total,
        trend: trend::of(&newest),
        machine_offline: contact.notice().or(trouble.map(|error| sentence(error.into()))),
        ..ShotSearch::default()
    };
    if offset == 0 {
        (reply.coffees, reply.current_bag) = (Some(coffees(&beans)?), beans::current_bag(&beans)?);
    }
    let rows = newest.into_iter().chain(rows).take(limit as usize).map(known);
    let (shots, more) = tool::page(rows, offset, &reply);
    let next_offset = Some(offset.saturating_add(shots.len() as u32)).filter(|next| *next < found.total);
    success(ShotSearch { shots, next_offset, more: more.map(|more| more.more), ..reply })
}

fn coffees(beans: &Beans) -> Result<Vec<String>> {
    let mut ids: Vec<_> = library_read::coffees()?.iter().take(MOST_COFFEES_NAMED).map(|name| beans.id(name)).collect();
    ids.sort();
    ids.dedup();
    Ok(ids)
}

/// A misspelt name must not pass for a finding that no shot has.
fn known_finding(given: &str) -> Result<String> {
    if let Some(built_in) = tool::meant(given, &FINDINGS) {
        return Ok(built_in.into());
    }
    let name = given.trim().to_lowercase().replace([' ', '-'], "_");
    if library_read::newest(&Filter { finding: Some(name.clone()), ..Filter::default() }, 1)?.is_empty() {
        let message = format!("No shot has a finding called '{name:.60}'. Valid: {}.", FINDINGS.join(", "));
        return Err(Failure::invalid_input(message, "Call again with one of those, or with an installed detector's."));
    }
    Ok(name)
}
