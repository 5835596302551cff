//! Finding the shot that a `shot_id` means: on the machine if it answers, else in the library.

use demitasse_sdk::Named;
use demitasse_sdk::contract::shots::FormatError::{InProgress, NoSamples};
use demitasse_sdk::contract::shots::{Report, Shot};
use demitasse_sdk::tool::{Arguments, Failure};
use serde_json::{Value, json};

use crate::bindings::library::{Filter, StoredShot};
use crate::bindings::machines::MachineError;
use crate::bindings::{library_read, machine_read, shot_diagnostics, shot_formats};
use crate::contact::Contact;
use crate::record::Record;
use crate::reply::{Result, unreadable};
use crate::stops;

pub const NOT_COFFEE: [&str; 3] = ["flush", "backflush", "water"];
/// Each may cost a fetch from the machine.
const MOST_RUNS_TO_SKIP: u32 = 25;

#[derive(Clone, Copy)]
pub enum ShotId {
    Latest,
    Number(u32),
    Stored(i64),
}

impl ShotId {
    pub fn read(arguments: &Arguments) -> Result<Self> {
        Self::parse(&arguments.required("shot_id", Arguments::text)?)
    }

    pub fn parse(given: &str) -> Result<Self> {
        let typed = given.trim().trim_start_matches('#').to_lowercase();
        let parsed = match typed.strip_prefix('l') {
            Some("atest" | "ast") => Ok(Self::Latest),
            Some(key) => key.parse().map(Self::Stored),
            None => typed.strip_suffix(".0").unwrap_or(&typed).parse().map(Self::Number),
        };
        parsed.map_err(|_| {
            let message = format!("shot_id must be a shot's number, a library id or 'latest', not '{given:.40}'.");
            Failure::invalid_input(message, "search_shots shows the ids.")
        })
    }
}

pub struct Analysed {
    pub shot: Shot,
    pub report: Report,
    pub record: Record,
    /// The newer runs that `latest` passed over, each with the reason.
    pub skipped: Vec<String>,
}

pub fn filter() -> Filter {
    Filter {
        coffees: None,
        profile: None,
        since: None,
        before: None,
        min_rating: None,
        finding: None,
        except_kinds: Vec::new(),
        on_machine: false,
        up_to: None,
    }
}

pub fn coffee_filter() -> Filter {
    Filter { except_kinds: NOT_COFFEE.map(String::from).into(), ..filter() }
}

/// A Gaggiuino has no list, so only a shot that was fetched is known to exist.
pub fn to_fetch_for_a_list(count: u32) -> u32 {
    if keeps_notes() { 0 } else { count }
}

pub fn keeps_notes() -> bool {
    !machine_read::describe().is_ok_and(|machine| machine.kind == "gaggiuino")
}

pub fn open(id: ShotId, contact: &mut Contact) -> Result<Analysed> {
    match id {
        ShotId::Latest => latest(contact),
        ShotId::Number(number) => numbered(number, contact),
        ShotId::Stored(key) => from_library(stored(key)?, contact),
    }
}

pub fn stored(key: i64) -> Result<StoredShot> {
    library_read::get(key)?.ok_or_else(|| not_in_library(format!("L{key}")))
}

fn not_in_library(id: impl std::fmt::Display) -> Failure {
    Failure::new("shot_not_found", format!("The library has no shot {id}."), "search_shots shows the ids.")
}

fn numbered(number: u32, contact: &mut Contact) -> Result<Analysed> {
    let failure = match contact.ask(|| machine_read::shot_file(number)) {
        Ok(Some(file)) => match shot_formats::decode(&file) {
            Ok(shot) => {
                let start = shot.details.number("raw_start_s").unwrap_or(0.0) as u32;
                let stored = library_read::numbered(number).ok().flatten().filter(|stored| stored.raw_start == start);
                return Ok(analyse(shot, stored.unwrap_or_else(|| unstored(number, start)), contact));
            }
            // Only the index can tell a file that was emptied from a new shot under an old number.
            Err(error) if contact.catch_up(0).unwrap_or(false) => unreadable(error),
            Err(error) => return Err(unreadable(error)),
        },
        Ok(None) => contact.or(|| not_in_library(number)),
        Err(missing @ MachineError::ShotNotFound(_)) => missing.into(),
        Err(error) => return Err(error.into()),
    };
    let stored = library_read::numbered(number)?.filter(|stored| stored.has_file).ok_or(failure)?;
    let mut analysed = from_library(stored, contact)?;
    if !contact.is_silent() {
        analysed.shot.warnings.push("The machine no longer has this shot's file. This is the library's copy.".into());
    }
    Ok(analysed)
}

fn from_library(mut stored: StoredShot, contact: &mut Contact) -> Result<Analysed> {
    if let Some(number) = stored.number.filter(|_| !stored.has_file) {
        contact.ask(|| machine_read::shot_file(number))?;
        stored = self::stored(stored.key)?;
    }
    let no_trace = || {
        Failure::new(
            "no_samples",
            format!("Shot L{} has no trace.", stored.key),
            "search_shots shows what is known of it.",
        )
    };
    let file = library_read::file(stored.key)?.ok_or_else(|| contact.or(no_trace))?;
    Ok(analyse(shot_formats::decode(&file).map_err(unreadable)?, stored, contact))
}

/// Stands in when the library cannot be written.
fn unstored(number: u32, raw_start: u32) -> StoredShot {
    let empty = || "{}".to_owned();
    StoredShot {
        key: 0,
        number: Some(number),
        raw_start,
        started: None,
        day: None,
        has_file: false,
        listing: empty(),
        analysis: empty(),
        note: empty(),
        extras: empty(),
        coffee: None,
        joined: None,
        rating: None,
    }
}

fn analyse(mut shot: Shot, stored: StoredShot, contact: &mut Contact) -> Analysed {
    let mut report = shot_diagnostics::diagnose(&shot);
    let mut record = Record::from(stored);
    if !record.stored.has_file {
        shot.warnings.push("This shot could not be stored in the library. Check the data folder's space.".into());
    }
    // An old log does not say why it ended. Where that is in doubt, the profile's stops settle it.
    let ended_by = report.group("run").and_then(|run| run.figures.text("ended_by"));
    let in_doubt = ended_by == Some("unknown") && shot.details.flag("weight_stop_armed") == Some(true);
    if in_doubt && record.stored.number.is_some() && stops::add(&mut shot, contact) {
        report = shot_diagnostics::diagnose(&shot);
    }
    record.analysis = json!({"findings": report.findings.iter().map(|finding| &finding.name).collect::<Vec<_>>()});
    record.update("details", &shot.details);
    for name in ["facts", "run", "summary.temperature", "summary.flow", "summary.extraction"] {
        record.update(name, report.group(name).map_or(&[], |group| &group.figures));
    }
    Analysed { shot, report, record, skipped: Vec::new() }
}

impl Analysed {
    /// Takes in what a person has typed on the machine. Without it the shot can still be judged.
    pub fn read_notes(&mut self, contact: &mut Contact) -> Result<()> {
        if let Some(number) = self.record.stored.number.filter(|_| keeps_notes())
            && let Err(MachineError::Device(why)) = contact.ask(|| machine_read::notes(number))
        {
            self.shot.warnings.push(format!("Its notes could not be read. {why}"));
        }
        if self.record.stored.has_file {
            let analysis = self.record.analysis.take();
            self.record = stored(self.record.stored.key)?.into();
            self.record.analysis = analysis;
        }
        Ok(())
    }

    pub fn kind(&self) -> &Value {
        &self.record.analysis["run"]["kind"]
    }
}

/// The newest run that made a coffee.
fn latest(contact: &mut Contact) -> Result<Analysed> {
    let on_machine = contact.catch_up(to_fetch_for_a_list(crate::history::CATCH_UP))?;
    let mut skipped = Vec::new();
    for listed in library_read::newest(&Filter { on_machine, ..filter() }, MOST_RUNS_TO_SKIP)? {
        let key = listed.key;
        let id = listed.number.map_or_else(|| format!("L{key}"), |number| number.to_string());
        let fetched = match listed.number.map(|number| contact.ask(|| machine_read::shot_file(number))) {
            Some(Err(MachineError::ShotNotFound(_))) | None => None,
            Some(answer) => answer?,
        };
        let stored = match listed.number.filter(|_| fetched.as_ref().is_some_and(|file| !file.is_empty())) {
            Some(number) => library_read::numbered(number)?.unwrap_or(listed),
            None => listed,
        };
        let file = if stored.has_file { library_read::file(stored.key)? } else { fetched };
        let reason = match file.map(|file| shot_formats::decode(&file)) {
            // An older shot must not pass for one that was listed and never fetched.
            None if contact.is_silent() => return Err(contact.or(|| not_in_library(id))),
            None => "its file is gone".to_owned(),
            Some(Err(InProgress(_))) => "still running, or its file is empty".to_owned(),
            Some(Err(NoSamples(_))) => "no samples".to_owned(),
            // Nor for one that cannot be read.
            Some(Err(error)) => return Err(unreadable(error)),
            Some(Ok(shot)) => {
                let analysed = analyse(shot, stored, contact);
                match NOT_COFFEE.into_iter().find(|kind| analysed.kind() == kind) {
                    Some(kind) => kind.to_owned(),
                    None => return Ok(Analysed { skipped, ..analysed }),
                }
            }
        };
        skipped.push(format!("{id}: {reason}"));
    }
    let message = match skipped.len() {
        0 => "The machine has no shots yet.".to_owned(),
        _ => format!("None of the machine's latest runs is a coffee ({}).", skipped.join(", ")),
    };
    Err(contact.or(|| Failure::new("shot_not_found", message, "Pull a shot, or find an older one with search_shots.")))
}
