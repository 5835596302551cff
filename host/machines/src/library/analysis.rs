//! The summary of each shot's report, made again whenever a component behind it changes.

use std::collections::BTreeMap;

use anyhow::Result;
use rayon::prelude::*;
use rusqlite::params;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::listing::{self, Details};
use super::{Library, ShotReader};
use demitasse_contract::figures::{Figure, Group};
use demitasse_contract::library::{Analysis, Summary};
use demitasse_contract::shots::Report;
use demitasse_contract::{from_object, to_object};
use demitasse_store::sql::{rows, run, value};

const KEPT_GROUPS: [&str; 4] = ["facts", "run", "overview", "summary"];
/// Those that come with a stored shot. A search hands over hundreds, so each figure counts.
const HANDED_OVER: [&str; 4] = ["facts", "run", "summary.temperature", "summary.extraction"];
/// A batch shares its instances and is saved at once, so work that is cut short is not lost.
const BATCH: usize = 256;
/// A component chooses what a report holds, and must not fill the disk with it.
const LONGEST_SUMMARY: usize = 16 << 10;

struct Analysed {
    key: i64,
    /// The file that it was made from.
    digest: Vec<u8>,
    json: String,
    profile: Option<String>,
}

impl Library {
    /// Analyses what is new or stale, for as long as `go_on` says.
    pub fn analyse(&self, reader: &impl ShotReader, go_on: impl Fn() -> bool + Sync) -> Result<()> {
        let made_by = reader.made_by();
        let stale = "SELECT key, digest FROM shots INDEXED BY by_maker WHERE made_by < ?1
        UNION ALL SELECT key, digest FROM shots INDEXED BY by_maker WHERE made_by > ?1";
        // Listed once: a process with other components could make them stale for ever.
        let due: Vec<(i64, Vec<u8>)> = self.database.read(|database| rows(database, stale, [&made_by]))?;
        // Writing one batch overlaps with analysing the others.
        let done = due.par_chunks(BATCH).map(|batch| {
            let summaries = self.summarise_all(reader, batch, &go_on)?;
            self.database.write(|database| {
                let update = "UPDATE shots SET analysis = ?, made_by = ?, profile = ifnull(?, profile)
                WHERE key = ? AND digest = ?";
                let save =
                    |it: &Analysed| run(database, update, params![it.json, made_by, it.profile, it.key, it.digest]);
                summaries.iter().map(save).sum::<Result<usize>>()
            })
        });
        match done.sum::<Result<usize>>()? {
            0 => {}
            done => self.audit(reader.tool(), "store analyses", &format!("{done} shots")),
        }
        Ok(())
    }

    /// A component may have failed only because the computer was busy.
    pub fn retry_failures(&self) -> Result<()> {
        let update = "UPDATE shots SET made_by = '' WHERE flawed AND analysis ->> 'error' NOT NULL";
        self.database.run(update, [])
    }

    fn summarise_all(
        &self,
        reader: &impl ShotReader,
        shots: &[(i64, Vec<u8>)],
        go_on: impl Fn() -> bool,
    ) -> Result<Vec<Analysed>> {
        let (mut analyse, mut summaries) = (reader.analyser(), Vec::new());
        // Read together, so that the batch does not wait whenever another is being saved.
        let small_files = self.database.read(|database| {
            let query = "SELECT bytes FROM files WHERE key = ? AND length(bytes) <= 65536";
            shots.iter().map(|(key, _)| value(database, query, [key])).collect::<Result<Vec<Option<Vec<u8>>>>>()
        })?;
        for ((key, digest), small) in shots.iter().zip(small_files).take_while(|_| go_on()) {
            let bytes = if small.is_some() { small } else { self.file(*key)? }.unwrap_or_default();
            let (json, profile) =
                match analyse(bytes).and_then(|(details, report)| summarise(to_object(&details), &report)) {
                    Ok((json, profile)) => (json, Some(profile)),
                    Err(error) => (serde_json::json!({"error": format!("{error:.500}")}).to_string(), None),
                };
            summaries.push(Analysed { key: *key, digest: digest.clone(), json, profile });
        }
        Ok(summaries)
    }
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
