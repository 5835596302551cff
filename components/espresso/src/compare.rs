//! Several shots side by side: `compare_shots` and `get_shot_chart`.

use demitasse_sdk::tool::{Answer, Failure};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::analysed::Analysed;
use crate::beans::Beans;
use crate::bindings::charts::{self, ChartError, ShotPlot};
use crate::bindings::library::Filter;
use crate::bindings::library_read;
use crate::contact::Contact;
use crate::library;
use crate::record::Row;
use crate::reply::{Outcome, Result, Success, rounded, success, success_about};
use crate::shots::{self, ShotId};

const MOST_SHOTS: usize = 6;
/// What the person sets, and then what follows from it.
const RECIPE: [&str; 7] = ["coffee", "bag", "days_off_roast", "profile", "grind", "dose_g", "temperature_c"];
const RESULT: [&str; 12] = [
    "time_s",
    "first_drip_s",
    "yield_g",
    "ratio",
    "peak_pressure_bar",
    "avg_flow_ml_s",
    "tds_percent",
    "extraction_yield_percent",
    "ended_by",
    "findings",
    "rating",
    "balance",
];

/// What was changed between shots and what followed, against the first. One id is set against its coffee's best shot.
#[derive(Deserialize, JsonSchema)]
pub struct CompareShots {
    /// 1-6 ids; default latest
    #[serde(default)]
    shot_ids: Vec<String>,
}

pub fn compare_shots(CompareShots { shot_ids }: CompareShots) -> Outcome {
    let (mut contact, beans) = (Contact::default(), Beans::default());
    let mut shots = open_all(&shot_ids, &mut contact)?;
    shots.iter_mut().try_for_each(|shot| shot.read_notes(&mut contact))?;
    if let [only] = &shots[..] {
        shots.insert(0, yardstick(only, &beans, &mut contact)?);
    }
    let row = |shot: &Analysed| {
        shot.record.row(&beans).with("avg_flow_ml_s", shot.record.analysis["summary.flow"]["avg_flow_ml_s"].clone())
    };
    let rows: Vec<_> = shots.iter().map(row).collect();
    let differences = rows[1..].iter().map(|row| {
        let (changed, followed) = (differences(&rows[0], row, &RECIPE), differences(&rows[0], row, &RESULT));
        json!({"shot": row.get("id"), "against": rows[0].get("id"), "changed": changed, "followed": followed})
    });
    let reply = Row::default().with("differences", differences.collect::<Vec<_>>()).with("shots", json!(rows));
    success(with_notices(reply, &contact))
}

/// The best other shot of the same coffee, else the one before.
fn yardstick(shot: &Analysed, beans: &Beans, contact: &mut Contact) -> Result<Analysed> {
    contact.catch_up(library::CATCH_UP)?;
    library_read::analyse()?;
    let stored = &shot.record.stored;
    let coffees = stored.coffee.as_ref().map(|coffee| beans.names_in_library(coffee)).transpose()?;
    let same = Filter { coffees, ..library::coffee_filter() };
    let rated = [5.0, 4.0].into_iter().filter(|_| stored.coffee.is_some());
    let rated = rated.map(|stars| Filter { min_rating: Some(stars), ..same.clone() });
    for filter in rated.chain([Filter { up_to: Some(stored.key), ..same.clone() }]) {
        if let Some(other) =
            library_read::newest(&filter, 5)?.iter().find(|other| other.key != stored.key && other.has_file)
        {
            return shots::open(ShotId::Stored(other.key), contact);
        }
    }
    Err(Failure::new("shot_not_found", "There is no earlier shot to compare this one with.", "Give two shot_ids."))
}

/// What is known of only one shot is no difference.
fn differences(first: &Row, other: &Row, names: &[&str]) -> Row {
    names.iter().fold(Row::default(), |all, name| {
        let (from, to) = (first.get(name), other.get(name));
        if from == to || from.is_null() || to.is_null() {
            return all;
        }
        let by = from.as_f64().zip(to.as_f64()).map(|(from, to)| rounded(to - from, 2));
        all.with(name, Row::default().with("from", from.clone()).with("to", to.clone()).with("by", by).0)
    })
}

/// A PNG of one shot's curves, or of several overlaid.
#[derive(Deserialize, JsonSchema)]
pub struct GetChart {
    /// 1-6 ids; default latest
    #[serde(default)]
    shot_ids: Vec<String>,
}

pub fn get_shot_chart(GetChart { shot_ids }: GetChart) -> Result<Answer<Success<Value>>> {
    let mut contact = Contact::default();
    let shots = open_all(&shot_ids, &mut contact)?;
    let simulated = shots.iter().any(|shot| shot.record.is_simulated());
    let ids: Vec<_> = shots.iter().map(|shot| shot.record.id()).collect();
    let plot =
        |(Analysed { shot, report, .. }, id)| ShotPlot { label: format!("Shot {id}"), shot, report: Some(report) };
    let bytes = charts::draw_shots(&shots.into_iter().zip(&ids).map(plot).collect::<Vec<_>>()).map_err(
        |(ChartError::NothingToDraw(why) | ChartError::TooMany(why))| {
            Failure::new("no_samples", why, "Choose other shots.")
        },
    )?;
    Ok(Answer::with_png(success_about(simulated, with_notices(Row::default().with("shots", ids), &contact)), bytes))
}

fn with_notices(reply: Row, contact: &Contact) -> Value {
    let reply = reply
        .with("latest", contact.latest.clone())
        .with("warnings", contact.library_fault.clone().map(|why| vec![why]))
        .with("machine_offline", contact.notice());
    reply.0.into()
}

fn open_all(ids: &[String], contact: &mut Contact) -> Result<Vec<Analysed>> {
    let words = ids.iter().flat_map(|id| id.split([',', ' '])).filter(|word| !word.is_empty());
    let mut ids = words.take(MOST_SHOTS + 1).map(ShotId::parse).collect::<Result<Vec<_>>>()?;
    if ids.len() > MOST_SHOTS {
        return Err(Failure::invalid_input(format!("shot_ids has more than {MOST_SHOTS} shots."), "Give fewer."));
    }
    if ids.is_empty() {
        ids.push(ShotId::Latest);
    }
    ids.into_iter().map(|id| shots::open(id, contact)).collect()
}
