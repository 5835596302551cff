//! The summary of each shot's report, made again whenever a component behind it changes.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use rayon::prelude::*;
use rusqlite::{Connection, params};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::listing::{self, Details};
use super::{Analysed, Library, ShotFile, ShotReader, profiles};
use crate::identity::MachineId;
use demitasse_contract::figures::{Figure, Group};
use demitasse_contract::library::{Analysis, Summary};
use demitasse_contract::pucks::{Fit, Observations};
use demitasse_contract::shots::Report;
use demitasse_contract::{DETECTOR_FAILED, from_object, to_object};
use demitasse_store::sql::{rows, run, value};

const KEPT_GROUPS: [&str; 4] = ["facts", "run", "overview", "summary"];
/// Those that come with a stored shot. A search hands over hundreds, so each figure counts.
const HANDED_OVER: [&str; 4] = ["facts", "run", "summary.temperature", "summary.extraction"];
/// A batch shares its instances and is saved at once, so work that is cut short is not lost.
const BATCH: usize = 256;
/// How many of a machine's latest runs calibrate it.
const SHOTS_OBSERVED: usize = 50;
/// A component chooses what a report holds, and must not fill the disk with it.
const LONGEST_SUMMARY: usize = 16 << 10;

/// A shot whose analysis is due.
struct Due {
    key: i64,
    /// Of the file.
    digest: Vec<u8>,
    machine: Option<MachineId>,
    /// What its fit will be made from, unless the stored one is made from just that.
    fit_from: Option<String>,
}

struct Summarised<'a> {
    due: &'a Due,
    json: String,
    profile: Option<String>,
    fit: Option<Fit>,
}

impl Library {
    /// Analyses what is new or stale, for as long as `go_on` says.
    pub fn analyse(&self, reader: &impl ShotReader, go_on: impl Fn() -> bool + Sync) -> Result<()> {
        let made_by = reader.made_by();
        let columns = "key, digest, machine, nullif(hex(digest) || ?2, fitted_by) FROM shots INDEXED BY by_maker";
        let stale = format!("SELECT {columns} WHERE made_by < ?1 UNION ALL SELECT {columns} WHERE made_by > ?1");
        // Listed once: a process with other components could make them stale for ever.
        let due = self.database.read(|database| rows(database, &stale, [&made_by, &reader.fitted_by()]))?;
        let due = Vec::from_iter(due.into_iter().map(|(key, digest, machine, fit_from)| Due {
            key,
            digest,
            machine,
            fit_from,
        }));
        // Writing one batch overlaps with analysing the others.
        let done = due.par_chunks(BATCH).map(|batch| {
            let summaries = self.summarise_all(reader, batch, &go_on)?;
            self.database
                .write(|database| summaries.iter().map(|it| save(database, it, &made_by)).sum::<Result<usize>>())
        });
        match done.sum::<Result<usize>>()? {
            0 => {}
            done => self.audit(reader.tool(), "store analyses", &format!("{done} shots")),
        }
        Ok(())
    }

    /// What a machine's latest coffees showed of it, oldest first.
    pub fn observations(&self, machine: &MachineId) -> Result<Vec<Observations>> {
        let query = "SELECT fit FROM shots INDEXED BY on_the_machine WHERE on_machine AND machine = ?
            ORDER BY number DESC LIMIT ?";
        let fits = self.database.rows::<(Option<String>,)>(query, params![machine, SHOTS_OBSERVED as u32])?;
        let fits = fits.into_iter().rev().filter_map(|(json,)| serde_json::from_str::<Fit>(&json?).ok());
        Ok(fits.map(|fit| fit.observations).collect())
    }

    /// A component may have failed only because the computer was busy.
    pub fn retry_failures(&self) -> Result<()> {
        let update = "UPDATE shots SET made_by = '' WHERE flawed AND analysis ->> 'error' NOT NULL";
        self.database.run(update, [])?;
        let update = "UPDATE shots SET made_by = '' WHERE key IN
            (SELECT key FROM shots INDEXED BY by_time WHERE instr(findings, ?))";
        self.database.run(update, [format!("\"{DETECTOR_FAILED}\"")])
    }

    fn summarise_all<'a>(
        &self,
        reader: &impl ShotReader,
        batch: &'a [Due],
        go_on: impl Fn() -> bool,
    ) -> Result<Vec<Summarised<'a>>> {
        let (mut analyse, mut summaries) = (reader.analyser(), Vec::new());
        // Read together, so that the batch does not wait whenever another is being saved.
        let small_files = self.database.read(|database| {
            let query = "SELECT bytes FROM files WHERE key = ? AND length(bytes) <= 65536";
            let read = |due: &Due| Ok((value(database, query, [due.key])?, profiles::of(database, due.key)?));
            batch.iter().map(read).collect::<Result<Vec<(Option<Vec<u8>>, _)>>>()
        })?;
        let mut observed = HashMap::new();
        for (due, (small, profile)) in batch.iter().zip(small_files).take_while(|_| go_on()) {
            let bytes = if small.is_some() { small } else { self.file(due.key)? }.unwrap_or_default();
            // An imported shot may be from any machine.
            let earlier = match due.machine.as_ref().map(|machine| observed.entry(machine)) {
                Some(Entry::Occupied(known)) => known.into_mut(),
                Some(Entry::Vacant(new)) => self.observations(new.key()).map(|stored| new.insert(stored))?,
                None => &mut Vec::new(),
            };
            let fit_after = due.fit_from.as_ref().map(|_| &earlier[earlier.len().saturating_sub(SHOTS_OBSERVED)..]);
            let summary = Summarised::new(due, analyse(ShotFile { bytes, profile, fit_after }));
            earlier.extend(summary.fit.iter().map(|fit| fit.observations));
            summaries.push(summary);
        }
        Ok(summaries)
    }
}

impl<'a> Summarised<'a> {
    fn new(due: &'a Due, analysed: Result<Analysed, String>) -> Self {
        match analysed.and_then(|it| Ok((summarise(to_object(&it.shot.details), &it.report)?, it.fit))) {
            Ok(((json, profile), fit)) => Self { due, json, profile: Some(profile), fit },
            Err(error) => {
                let json = serde_json::json!({"error": format!("{error:.500}")}).to_string();
                Self { due, json, profile: None, fit: None }
            }
        }
    }
}

/// A shot that got no fit is tried again with its next analysis.
fn save(database: &Connection, summary: &Summarised, made_by: &str) -> Result<usize> {
    let Summarised { due: Due { key, digest, fit_from, .. }, json, profile, fit } = summary;
    let update = "UPDATE shots SET analysis = ?1, made_by = ?2, profile = ifnull(?3, profile),
        fit = iif(?4 IS NULL, fit, ?5), fitted_by = iif(?4 IS NULL, fitted_by, iif(?5 IS NULL, NULL, ?4))
        WHERE key = ?6 AND digest = ?7";
    let fit = fit.as_ref().map(serde_json::to_string).transpose()?;
    run(database, update, params![json, made_by, profile, fit_from, fit, key, digest])
}

/// The JSON, and the profile's text for searching.
fn summarise(details: Details, report: &Report) -> Result<(String, String), String> {
    let profile = listing::profile(&details);
    let kept =
        report.groups.iter().filter(|group| group.name.split('.').next().is_some_and(|top| KEPT_GROUPS.contains(&top)));
    let mut summary: Map<_, _> = kept.map(|group| (group.name.clone(), to_object(&group.figures).into())).collect();
    summary.insert("details".into(), details.into());
    summary.insert("findings".into(), report.findings.iter().map(|finding| finding.name.as_str()).collect());
    let json = Value::Object(summary).to_string();
    if json.len() > LONGEST_SUMMARY {
        return Err(format!("Its summary is over the limit of {} KiB.", LONGEST_SUMMARY >> 10));
    }
    Ok((json, profile))
}

/// The reverse of [`summarise`].
pub(super) fn read(json: &str) -> Analysis {
    let stored: BTreeMap<String, &RawValue> = serde_json::from_str(json).unwrap_or_default();
    let part = |name: &str| stored.get(name).map_or("", |part| part.get());
    let group = |name: &str| Group { name: name.into(), figures: figures(part(name)), annotations: Vec::new() };
    match serde_json::from_str(part("findings")) {
        Ok(findings) => Analysis::Made(Summary {
            details: figures(part("details")),
            groups: HANDED_OVER.map(group).into(),
            findings,
        }),
        Err(_) => serde_json::from_str(part("error")).map_or(Analysis::Pending, Analysis::Failed),
    }
}

/// A stored JSON object, in the order of its names.
pub(super) fn figures(json: &str) -> Vec<Figure> {
    from_object(serde_json::from_str::<BTreeMap<_, _>>(json).unwrap_or_default())
}
