//! The machine's list of shots: `list_recent_shots`, and which shot is the latest.

use std::cmp::Reverse;

use demitasse_sdk::Named;
use demitasse_sdk::contract::shots::FormatError::{InProgress, NoSamples};
use demitasse_sdk::contract::shots::{IndexEntry, Report, Shot};
use demitasse_sdk::tool::{Arguments, Failure, Outcome};
use serde_json::{Value, json};

use crate::bindings::machines::MachineError;
use crate::bindings::{machine_read, shot_diagnostics, shot_formats};
use crate::kept::Kept;
use crate::reply::{Result, add_any, success, unreadable};

/// Each costs a fetch from the machine.
const MOST_RUNS_TO_SKIP: usize = 25;

pub struct Analysed {
    pub id: u32,
    pub shot: Shot,
    pub report: Report,
    /// The newer runs that `latest` passed over, each with the reason.
    pub skipped: Vec<String>,
}

/// `None` for `latest`.
pub fn shot_number(arguments: &Arguments) -> Result<Option<u32>> {
    let given = arguments.required("shot_id", Arguments::text)?;
    let typed = given.trim().trim_start_matches('#');
    if ["latest", "last"].iter().any(|word| typed.eq_ignore_ascii_case(word)) {
        return Ok(None);
    }
    typed.strip_suffix(".0").unwrap_or(typed).parse().map(Some).map_err(|_| {
        let message = format!("shot_id must be a shot's number or 'latest', not '{given:.40}'.");
        Failure::invalid_input(message, "list_recent_shots shows the numbers.")
    })
}

pub fn analysed(id: u32) -> Result<Analysed> {
    let shot = shot_formats::decode(&machine_read::shot_file(id)?).map_err(unreadable)?;
    Ok(Analysed { id, report: shot_diagnostics::diagnose(&shot), shot, skipped: Vec::new() })
}

/// The newest run that made a coffee.
pub fn latest() -> Result<Analysed> {
    let mut skipped = Vec::new();
    for IndexEntry { id, .. } in newest_first()?.into_iter().take(MOST_RUNS_TO_SKIP) {
        let decoded = match machine_read::shot_file(id) {
            Err(MachineError::ShotNotFound(_)) => None,
            file => Some(shot_formats::decode(&file?)),
        };
        let reason = match decoded {
            None => "its file is gone".to_owned(),
            Some(Err(InProgress(_))) => "still running, or its file is empty".to_owned(),
            Some(Err(NoSamples(_))) => "no samples".to_owned(),
            // An older shot must not pass for the one that cannot be read.
            Some(Err(error)) => return Err(unreadable(error)),
            Some(Ok(shot)) => {
                let report = shot_diagnostics::diagnose(&shot);
                match report.group("run").and_then(|run| run.figures.text("kind")) {
                    Some(kind @ ("flush" | "backflush" | "water")) => kind.to_owned(),
                    _ => return Ok(Analysed { id, shot, report, skipped }),
                }
            }
        };
        skipped.push(format!("{id}: {reason}"));
    }
    let message = match skipped.len() {
        0 => "The machine has no shots yet.".to_owned(),
        _ => format!("None of the machine's latest runs is a coffee ({}).", skipped.join(", ")),
    };
    Err(Failure::new("shot_not_found", message, "Pull a shot, or ask for a run by its number."))
}

fn newest_first() -> Result<Vec<IndexEntry>> {
    let Some(index) = machine_read::shot_index()? else { return Ok(Vec::new()) };
    let mut entries = shot_formats::decode_index(&index).map_err(unreadable)?;
    entries.retain(|entry| entry.details.flag("deleted") != Some(true));
    Ok(by_time(entries))
}

/// `entries` are in the order of their ids. One from an unset clock stays beside the one before it.
fn by_time(entries: Vec<IndexEntry>) -> Vec<IndexEntry> {
    let mut clock = 0;
    let timed = |entry: IndexEntry| {
        clock = entry.details.number("started_at_unix_s").map_or(clock, |started| started as i64);
        (clock, entry)
    };
    let mut entries: Vec<_> = entries.into_iter().map(timed).collect();
    entries.sort_by_key(|(clock, entry)| Reverse((*clock, entry.id)));
    entries.into_iter().map(|(_, entry)| entry).collect()
}

pub fn list_recent_shots(arguments: &Arguments) -> Outcome {
    let limit = arguments.integer("limit")?.unwrap_or(10).clamp(1, 50);
    let filter = Filter::read(arguments)?;
    let (entries, kept) = (newest_first()?, Kept::read(None));
    let rows = entries.iter().filter(|entry| filter.admits(entry)).map(|entry| row(entry, &kept));
    let is_rated_enough = |row: &Value| {
        let stars = row["rating"].as_i64().or(row["user_rating"].as_i64()).unwrap_or(0);
        filter.min_rating.is_none_or(|least| stars >= least)
    };
    let shots: Vec<_> = rows.filter(is_rated_enough).take(limit as usize).collect();
    let mut reply = json!({"shots": shots, "count": shots.len(), "limit": limit});
    add_any(&mut reply, "warnings", kept.warnings);
    success(reply)
}

struct Filter {
    profile: Option<String>,
    from: Option<i64>,
    before: Option<i64>,
    min_rating: Option<i64>,
}

impl Filter {
    fn read(arguments: &Arguments) -> Result<Self> {
        let day = |name: &str| {
            let Some(given) = arguments.text(name)?.filter(|given| !given.trim().is_empty()) else { return Ok(None) };
            machine_read::day_bounds(&given).map(Some).ok_or_else(|| {
                Failure::invalid_input(
                    format!("{name} is not a day: '{given:.40}'."),
                    "Give YYYY-MM-DD, today or yesterday.",
                )
            })
        };
        Ok(Self {
            profile: arguments.text("profile")?.map(|profile| profile.trim().to_lowercase()),
            from: day("since")?.map(|(start, _)| start),
            before: day("until")?.map(|(_, end)| end),
            min_rating: arguments.integer("min_rating")?,
        })
    }

    fn admits(&self, entry: &IndexEntry) -> bool {
        let text = |name| entry.details.text(name).unwrap_or_default().to_lowercase();
        let started = entry.details.number("started_at_unix_s").map(|started| started as i64);
        self.profile
            .as_ref()
            .is_none_or(|wanted| text("profile_name").contains(wanted) || text("profile_id") == *wanted)
            && self.from.is_none_or(|from| started.is_some_and(|started| started >= from))
            && self.before.is_none_or(|before| started.is_some_and(|started| started < before))
    }
}

fn row(entry: &IndexEntry, kept: &Kept) -> Value {
    let details = &entry.details;
    let mut row = json!({
        "id": entry.id.to_string(),
        "profile": details.value("profile_name"),
        "profile_id": details.value("profile_id"),
        "timestamp": details.value("started_at_unix_s"),
        "duration": details.number("duration_s").map(|seconds| (seconds * 1000.0).round() as u64),
        "volume": details.value("final_weight_g"),
        "rating": details.value("rating"),
        "incomplete": details.flag("completed") == Some(false),
        "has_notes": details.flag("has_notes") == Some(true),
    });
    for (key, name) in
        [("avg_temp", "avg_temperature_c"), ("max_pressure", "peak_pressure_bar"), ("avg_flow", "avg_flow_ml_s")]
    {
        if let Some(figure) = details.value(name) {
            row[key] = json!(figure);
        }
    }
    if let Some(note) = kept.on(entry.id, details.number("raw_start_s")) {
        let values = note.values();
        for (key, name) in [("user_rating", "rating"), ("user_notes", "notes")] {
            if !values[name].is_null() {
                row[key] = values[name].clone();
            }
        }
    }
    row
}

#[cfg(test)]
mod tests {
    use demitasse_sdk::contract::figures::Figure;

    use super::*;

    #[test]
    fn shots_from_an_unset_clock_are_placed_by_their_number() {
        let entry = |(id, started): (u32, Option<f64>)| IndexEntry {
            id,
            details: started.map(|started| Figure::new("started_at_unix_s", started)).into_iter().collect(),
        };
        let entries = [(1, None), (2, Some(1.8e9)), (3, Some(1.7e9)), (4, Some(1.9e9)), (5, None)].map(entry);
        let order: Vec<_> = by_time(entries.into()).iter().map(|entry| entry.id).collect();
        assert_eq!(order, [5, 4, 2, 3, 1]);
    }
}
