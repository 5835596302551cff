//! Lists of shots: `list_recent_shots` for the machine's, `search_shots` for the whole library.

use demitasse_sdk::tool::{Arguments, Failure, Outcome};
use serde_json::{Value, json};

use crate::beans::Beans;
use crate::bindings::library::Filter;
use crate::bindings::machines::MachineError;
use crate::bindings::{library_read, machine_read};
use crate::contact::Contact;
use crate::kept::Kept;
use crate::record::{Record, Row, stars};
use crate::reply::{Result, given, rounded, sentence, success};
use crate::{latest, shots, trend, unstored};

/// How many of the machine's newest shots a search fetches first, if they are new. `sync` fetches all.
pub const CATCH_UP: u32 = 10;
const SHOTS_IN_A_TREND: u32 = 100;
const MOST_COFFEES_NAMED: usize = 50;

pub fn list_recent_shots(arguments: &Arguments) -> Outcome {
    let limit = arguments.integer("limit")?.unwrap_or(10).clamp(1, 50) as u32;
    let (filter, mut contact) = (read_filter(arguments, shots::filter())?, Contact::default());
    contact.catch_up_if_stored(shots::to_fetch_for_a_list(limit))?;
    let kept = Kept::read(None);
    let is_filtered =
        filter.profile.is_some() || filter.since.or(filter.before).is_some() || filter.min_rating.is_some();
    let shots = match contact.library_fault.clone() {
        None => from_library(filter, limit, &kept, &contact)?,
        // Only the library can filter.
        Some(why) if is_filtered => return Err(MachineError::Storage(why).into()),
        Some(_) => unstored::listed(limit)?.into_iter().map(|shot| listed(&shot.into(), &kept)).collect(),
    };
    let warnings: Vec<_> = contact.library_fault.iter().chain(&kept.warnings).cloned().collect();
    let count = shots.len();
    let reply = Row::default().with("shots", shots).with("count", count).with("limit", limit);
    success(
        reply.with("warnings", Some(warnings).filter(|all| !all.is_empty())).with("machine_offline", contact.notice()),
    )
}

fn from_library(filter: Filter, limit: u32, kept: &Kept, contact: &Contact) -> Result<Vec<Value>> {
    if contact.is_silent() || !shots::keeps_notes() {
        library_read::analyse()?;
    }
    if contact.is_silent() && library_read::newest(&shots::filter(), 1)?.is_empty() {
        return Err(contact.or(|| Failure::new("shot_not_found", "There are no shots yet.", "Pull one.")));
    }
    let rows = |filter: &Filter, limit| -> Result<Vec<Value>> {
        let found = library_read::newest(filter, limit)?;
        Ok(found.into_iter().map(|stored| listed(&stored.into(), kept)).collect())
    };
    let (least, filter) = (filter.min_rating, latest::own_or_all(filter, contact)?);
    let shots = rows(&filter, limit)?;
    if least.is_none() || !kept.any_inherited() {
        return Ok(shots);
    }
    // Gaggimate MCP's ratings reach the library only with a shot's notes.
    let newest = rows(&Filter { min_rating: None, ..filter }, 500)?;
    let older: Vec<_> = shots.into_iter().filter(|row| newest.iter().all(|new| new["id"] != row["id"])).collect();
    let is_rated = |row: &Value| stars(&row["user_rating"]).or(stars(&row["rating"])) >= least;
    Ok(newest.into_iter().filter(is_rated).chain(older).take(limit as usize).collect())
}

/// In Gaggimate MCP's shape.
fn listed(record: &Record, kept: &Kept) -> Value {
    let (listing, stored) = (&record.listing, &record.stored);
    let from_index = |name| Some(&listing[name]).filter(|value| !value.is_null()).unwrap_or(record.detail(name));
    let has_note = record.note.as_object().is_some_and(|note| !note.is_empty());
    let is_listed = listing.get("completed").is_some();
    let mut row = json!({
        "id": record.id(),
        "profile": record.detail("profile_name"),
        "profile_id": record.detail("profile_id"),
        "timestamp": stored.started,
        "duration": from_index("duration_s").as_f64().map(|seconds| (seconds * 1000.0).round() as u64),
        "volume": from_index("final_weight_g"),
        "rating": if is_listed { listing["rating"].clone() } else { json!(stored.rating.map(|stars| rounded(stars, 1))) },
        "incomplete": listing["completed"] == false || record.detail("incomplete") == true,
        "has_notes": listing["has_notes"] == true || (has_note && !is_listed),
    });
    let note = stored.number.and_then(|number| kept.on(number, Some(stored.raw_start.into())));
    let values = note.map(|note| note.values()).unwrap_or_default();
    for (key, value) in [
        ("avg_temp", &listing["avg_temperature_c"]),
        ("max_pressure", &listing["peak_pressure_bar"]),
        ("avg_flow", &listing["avg_flow_ml_s"]),
        ("simulated", record.detail("simulated")),
        ("user_rating", &values["rating"]),
        ("user_notes", &values["notes"]),
    ] {
        if !value.is_null() {
            row[key] = value.clone();
        }
    }
    row
}

pub fn search_shots(arguments: &Arguments) -> Outcome {
    let limit = arguments.integer("limit")?.unwrap_or(20).clamp(1, 500) as u32;
    let offset = arguments.integer("offset")?.unwrap_or(0).clamp(0, i32::MAX.into()) as u32;
    let all_runs = arguments.flag("all_runs")? == Some(true);
    let mut filter = read_filter(arguments, if all_runs { shots::filter() } else { shots::coffee_filter() })?;
    filter.finding = given(arguments, "finding")?.map(|name| name.to_lowercase().replace([' ', '-'], "_"));
    let (mut contact, beans) = (Contact::default(), Beans::default());
    let is_offline = arguments.flag("offline")? == Some(true);
    // Whatever is wrong with the machine, the library can answer.
    let trouble = (!is_offline && offset == 0).then(|| contact.catch_up(CATCH_UP).err()).flatten();
    library_read::analyse()?;
    filter.coffees = given(arguments, "coffee")?.map(|coffee| beans.names_in_library(&coffee)).transpose()?;

    let wants_trend = filter.coffees.is_some() && offset == 0;
    let page = library_read::find(&filter, offset, if wants_trend { limit.max(SHOTS_IN_A_TREND) } else { limit })?;
    let mut rows: Vec<_> = page.shots.into_iter().map(|stored| Record::from(stored).row(&beans)).collect();
    let trend = wants_trend.then(|| trend::of(&rows[..rows.len().min(SHOTS_IN_A_TREND as usize)])).flatten();
    rows.truncate(limit as usize);
    let mut reply = Row::default()
        .with("shots", rows.into_iter().map(|row| row.0).collect::<Vec<_>>())
        .with("total", page.total)
        .with("next_offset", Some(offset + limit).filter(|next| *next < page.total))
        .with("trend", trend)
        .with("machine_offline", contact.notice().or(trouble.map(|error| sentence(error.into()))));
    if offset == 0 {
        let mut coffees: Vec<_> =
            library_read::coffees()?.iter().take(MOST_COFFEES_NAMED).map(|name| beans.id(name)).collect();
        coffees.sort();
        coffees.dedup();
        reply = reply.with("coffees", coffees).with("current_bag", crate::beans::current_bag(&beans)?);
    }
    success(reply)
}

fn read_filter(arguments: &Arguments, base: Filter) -> Result<Filter> {
    let day = |name: &str| {
        let Some(given) = given(arguments, name)? else { return Ok(None) };
        machine_read::day_bounds(&given).map(Some).ok_or_else(|| {
            Failure::invalid_input(
                format!("{name} is not a day: '{given:.40}'."),
                "Give YYYY-MM-DD, today or yesterday.",
            )
        })
    };
    Ok(Filter {
        profile: given(arguments, "profile")?,
        since: day("since")?.map(|(start, _)| start),
        before: day("until")?.map(|(_, end)| end),
        min_rating: arguments.number("min_rating")?.filter(|stars| *stars > 0.0),
        ..base
    })
}
