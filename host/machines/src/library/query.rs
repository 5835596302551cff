//! Finding stored shots.

use anyhow::Result;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use rusqlite::{Connection, OptionalExtension, Row, params};
use serde_json::json;

use super::{Library, analysis, numbers};
use crate::device::note;
use crate::identity::{MachineId, Presumed};
use crate::outcome::{Outcome, storage};
use demitasse_contract::library::{Bag, Filter, Page, StoredShot};
use demitasse_store::sql::rows;

const LONGEST_PAGE: usize = 500;
const MOST_COFFEES: u32 = 10_000;

const MATCHING: &str = "SELECT key FROM shots INDEXED BY by_time
    WHERE (?1 IS NULL OR coffee IN (SELECT value FROM json_each(?1)))
    AND (?2 IS NULL OR instr(profile, ?2 || char(10)) = 1 OR instr(substr(profile, instr(profile, char(10))), ?2))
    AND (?3 IS NULL OR started >= ?3) AND (?4 IS NULL OR started < ?4) AND (?5 IS NULL OR ifnull(rating, 0) >= ?5)
    AND (?6 IS NULL OR instr(findings, ?6)) AND (kind IS NULL OR NOT instr(?7, '\"' || kind || '\"'))
    AND (NOT ?8 OR on_machine AND machine = ?11)
    AND (?9 IS NULL OR (place, ifnull(number, 0), key) <= (SELECT place, ifnull(number, 0), key FROM shots WHERE key = ?9))
    ORDER BY place DESC, ifnull(number, 0) DESC, key DESC LIMIT ?10";

/// The library as it looks from one machine: only that machine's shots have numbers.
pub struct View<'a> {
    library: &'a Library,
    /// The machine, and then what it was before each wipe.
    lineage: Vec<MachineId>,
}

impl View<'_> {
    pub fn find(&self, filter: &Filter, offset: usize, limit: usize) -> Result<Page> {
        self.library.database.read(|database| {
            let keys = self.matching(database, filter, u32::MAX)?;
            let shots = self.load_all(database, keys.iter().skip(offset).take(limit.min(LONGEST_PAGE)))?;
            Ok(Page { shots, total: keys.len() as u32 })
        })
    }

    pub fn newest(&self, filter: &Filter, limit: usize) -> Result<Vec<StoredShot>> {
        let most = limit.min(LONGEST_PAGE) as u32;
        self.library.database.read(|database| self.load_all(database, &self.matching(database, filter, most)?))
    }

    pub fn get(&self, key: i64) -> Result<Option<StoredShot>> {
        self.library.database.read(|database| self.load(database, key))
    }

    fn matching(&self, database: &Connection, filter: &Filter, most: u32) -> Result<Vec<(i64,)>> {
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
            self.lineage.first(),
        ];
        rows(database, MATCHING, parameters)
    }

    fn load_all<'a>(
        &self,
        database: &Connection,
        keys: impl IntoIterator<Item = &'a (i64,)>,
    ) -> Result<Vec<StoredShot>> {
        keys.into_iter().filter_map(|(key,)| self.load(database, *key).transpose()).collect()
    }

    fn load(&self, database: &Connection, key: i64) -> Result<Option<StoredShot>> {
        let query = "SELECT iif(holds_number, number, NULL), raw_start, CAST(started AS INTEGER), digest NOT NULL,
            listing, analysis, note, extras, coffee, joined_coffee, joined_bag, rating, fit, advice
            FROM shots WHERE key = ?";
        let shot = |row: &Row| {
            let started: Option<i64> = row.get(2)?;
            let json = |column| row.get_ref(column).map(|json| json.as_str().unwrap_or_default());
            Ok(StoredShot {
                key,
                number: row.get(0)?,
                raw_start: row.get(1)?,
                started,
                day: started.and_then(|second| Timestamp::from_second(second).ok()).map(day),
                has_file: row.get(3)?,
                listing: analysis::figures(json(4)?),
                analysis: analysis::read(json(5)?),
                notes: note::read_rated(&serde_json::from_str(json(6)?).unwrap_or_default(), row.get(11)?),
                extras: analysis::figures(json(7)?),
                fit: row.get::<_, Option<String>>(12)?.and_then(|json| serde_json::from_str(&json).ok()),
                advice: row.get::<_, Option<String>>(13)?.and_then(|json| serde_json::from_str(&json).ok()),
                coffee: row.get(8)?,
                joined: Option::zip(row.get(9)?, row.get(10)?).map(|(coffee, number)| Bag { coffee, number }),
            })
        };
        let Some(mut shot) = database.prepare_cached(query)?.query_row([key], shot).optional()? else {
            return Ok(None);
        };
        if let Some(number) = shot.number
            && numbers::holder(database, &self.lineage, number)? != Some(key)
        {
            shot.number = None;
        }
        Ok(Some(shot))
    }
}

impl Library {
    pub fn seen_from(&self, presumed: Presumed) -> View<'_> {
        View { library: self, lineage: presumed.lineage }
    }

    /// The shot that a number meant when the machine was last seen.
    pub fn numbered(&self, presumed: Presumed, number: u32) -> Outcome<Option<StoredShot>> {
        self.check_is_clear(&presumed, number)?;
        let view = self.seen_from(presumed);
        let find = |database: &Connection| {
            numbers::holder(database, &view.lineage, number)?.map_or(Ok(None), |key| view.load(database, key))
        };
        self.database.read(find).map_err(storage)
    }

    /// Makes no file where there is none.
    pub fn is_empty(&self) -> Result<bool> {
        Ok(self.database.rows::<(i64,)>("SELECT key FROM shots LIMIT 1", [])?.is_empty())
    }

    pub fn coffees(&self) -> Result<Vec<String>> {
        let query = "SELECT DISTINCT coffee FROM shots WHERE coffee NOT NULL ORDER BY coffee LIMIT ?";
        let names = self.database.rows(query, [MOST_COFFEES])?;
        Ok(names.into_iter().map(|(name,)| name).collect())
    }

    pub fn current_bag(&self) -> Result<Option<Bag>> {
        let query = "SELECT coffee, bag FROM bags ORDER BY rowid DESC LIMIT 1";
        let bags = self.database.rows(query, [])?;
        Ok(bags.into_iter().next().map(|(coffee, number)| Bag { coffee, number }))
    }
}

pub fn day(time: Timestamp) -> String {
    TimeZone::system().to_datetime(time).date().to_string()
}
