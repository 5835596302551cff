//! `list_recent_shots`: the machine's shots, in Gaggimate MCP's shape.

use demitasse_sdk::tool::{self, Failure};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::bindings::library::Filter;
use crate::bindings::library_read;
use crate::bindings::machines::MachineError;
use crate::contact::Contact;
use crate::kept::Kept;
use crate::record::{Record, Row, stars};
use crate::reply::{Outcome, Result, rounded, success, with_more};
use crate::{library, unstored};

/// List shots, newest first. timestamp is Unix s, duration ms, volume g.
#[derive(Deserialize, JsonSchema)]
pub struct ListShots {
    /// 1-50, default 10
    limit: Option<i64>,
    /// Its id, or part of its name
    profile: Option<String>,
    /// YYYY-MM-DD, today or yesterday
    since: Option<String>,
    /// Likewise
    until: Option<String>,
    /// 1-5
    min_rating: Option<f64>,
    /// A reply's next_offset
    #[serde(default)]
    offset: u32,
}

pub fn list_recent_shots(ListShots { limit, profile, since, until, min_rating, offset }: ListShots) -> Outcome {
    let limit = limit.unwrap_or(10).clamp(1, 50) as u32;
    let profile = profile.map(|profile| profile.trim().to_owned());
    let filter = library::within_days(Filter { profile, min_rating, ..library::filter() }, since, until)?;
    let mut contact = Contact::default();
    contact.catch_up_if_stored(library::to_fetch_for_a_list(limit))?;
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
    let (shots, more) = tool::page(shots.into_iter().skip(offset as usize), offset, &warnings);
    let count = shots.len();
    let reply = Row::default().with("shots", shots).with("count", count).with("limit", limit);
    let reply = reply.with("warnings", Some(warnings).filter(|all| !all.is_empty()));
    success(with_more(reply.with("machine_offline", contact.notice()).0.into(), more))
}

fn from_library(filter: Filter, limit: u32, kept: &Kept, contact: &Contact) -> Result<Vec<Value>> {
    if contact.is_silent() || !library::keeps_notes() {
        library_read::analyse()?;
    }
    if contact.is_silent() && library_read::newest(&library::filter(), 1)?.is_empty() {
        return Err(contact.or(|| Failure::new("shot_not_found", "There are no shots yet.", "Pull one.")));
    }
    let rows = |filter: &Filter, limit| -> Result<Vec<Value>> {
        let found = library_read::newest(filter, limit)?;
        Ok(found.into_iter().map(|stored| listed(&stored.into(), kept)).collect())
    };
    let (least, filter) = (filter.min_rating, library::own_or_all(filter, contact)?);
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
