//! Finding stored shots.

use anyhow::Result;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use rusqlite::{Connection, OptionalExtension, Row, params};
use serde_json::json;

use super::{rows, value};
use crate::contract::library::{Bag, Filter, Page, StoredShot};
use crate::host::Host;

const LONGEST_PAGE: usize = 500;
const MOST_COFFEES: u32 = 10_000;

const MATCHING: &str = "SELECT key FROM shots INDEXED BY by_time
    WHERE (?1 IS NULL OR coffee IN (SELECT value FROM json_each(?1)))
    AND (?2 IS NULL OR instr(profile, ?2 || char(10)) = 1 OR instr(substr(profile, instr(profile, char(10))), ?2))
    AND (?3 IS NULL OR started >= ?3) AND (?4 IS NULL OR started < ?4) AND (?5 IS NULL OR ifnull(rating, 0) >= ?5)
    AND (?6 IS NULL OR instr(findings, ?6)) AND (kind IS NULL OR NOT instr(?7, '\"' || kind || '\"'))
    AND on_machine >= ?8
    AND (?9 IS NULL OR (place, ifnull(number, 0), key) <= (SELECT place, ifnull(number, 0), key FROM shots WHERE key = ?9))
    ORDER BY place DESC, ifnull(number, 0) DESC, key DESC LIMIT ?10";

pub fn find(host: &Host, filter: &Filter, offset: usize, limit: usize) -> Result<Page> {
    host.library.database.read(|database| {
        let keys = matching(database, filter, u32::MAX)?;
        let shots = load_all(database, keys.iter().skip(offset).take(limit.min(LONGEST_PAGE)))?;
        Ok(Page { shots, total: keys.len() as u32 })
    })
}

pub fn newest(host: &Host, filter: &Filter, limit: usize) -> Result<Vec<StoredShot>> {
    host.library
        .database
        .read(|database| load_all(database, &matching(database, filter, limit.min(LONGEST_PAGE) as u32)?))
}

fn matching(database: &Connection, filter: &Filter, most: u32) -> Result<Vec<(i64,)>> {
    let parameters = params![
        filter.coffees.as_ref().map(|names| json!(names).to_string()),
        filter.profile.as_ref().map(|profile| profile.to_lowercase()),
        filter.since,
        filter.before,
        filter.min_rating,
        filter.finding.as_ref().map(|name| json!(name).to_string()),
        json!(filter.except_kinds).to_string(),
        filter.on_machine,
        filter.up_to,
        most,
    ];
    rows(database, MATCHING, parameters)
}

pub fn get(host: &Host, key: i64) -> Result<Option<StoredShot>> {
    host.library.database.read(|database| load(database, key))
}

pub fn numbered(host: &Host, number: u32) -> Result<Option<StoredShot>> {
    host.library.database.read(|database| {
        let key = value(database, "SELECT key FROM shots WHERE number = ? AND holds_number", [number])?;
        key.map_or(Ok(None), |key| load(database, key))
    })
}

pub fn coffees(host: &Host) -> Result<Vec<String>> {
    let query = "SELECT DISTINCT coffee FROM shots WHERE coffee NOT NULL ORDER BY coffee LIMIT ?";
    let names = host.library.database.read(|database| rows(database, query, [MOST_COFFEES]))?;
    Ok(names.into_iter().map(|(name,)| name).collect())
}

pub fn current_bag(host: &Host) -> Result<Option<Bag>> {
    let bags = host
        .library
        .database
        .read(|database| rows(database, "SELECT coffee, bag FROM bags ORDER BY rowid DESC LIMIT 1", []))?;
    Ok(bags.into_iter().next().map(|(coffee, number)| Bag { coffee, number }))
}

pub fn day(time: Timestamp) -> String {
    TimeZone::system().to_datetime(time).date().to_string()
}

fn load_all<'a>(database: &Connection, keys: impl IntoIterator<Item = &'a (i64,)>) -> Result<Vec<StoredShot>> {
    keys.into_iter().filter_map(|(key,)| load(database, *key).transpose()).collect()
}

fn load(database: &Connection, key: i64) -> Result<Option<StoredShot>> {
    let query = "SELECT iif(holds_number, number, NULL), raw_start, CAST(started AS INTEGER), digest NOT NULL,
        listing, analysis, note, extras, coffee, joined_coffee, joined_bag, iif(rating BETWEEN 0 AND 5, rating, NULL)
        FROM shots WHERE key = ?";
    let shot = |row: &Row| {
        let started: Option<i64> = row.get(2)?;
        Ok(StoredShot {
            key,
            number: row.get(0)?,
            raw_start: row.get(1)?,
            started,
            day: started.and_then(|second| Timestamp::from_second(second).ok()).map(day),
            has_file: row.get(3)?,
            listing: row.get(4)?,
            analysis: row.get(5)?,
            note: row.get(6)?,
            extras: row.get(7)?,
            coffee: row.get(8)?,
            joined: Option::zip(row.get(9)?, row.get(10)?).map(|(coffee, number)| Bag { coffee, number }),
            rating: row.get(11)?,
        })
    };
    Ok(database.prepare_cached(query)?.query_row([key], shot).optional()?)
}
