//! Finding the shot that a `shot_id` means: on the machine if it answers, else in the library.

use demitasse_sdk::Named;
use demitasse_sdk::contract::shots::{Report, Shot};
use demitasse_sdk::tool::{Arguments, Failure};
use serde_json::{Value, json};

use crate::bindings::library::{Filter, StoredShot};
use crate::bindings::machines::MachineError;
use crate::bindings::{library_read, machine_read, shot_diagnostics, shot_formats};
use crate::contact::Contact;
use crate::record::Record;
use crate::reply::{Result, unreadable};
use crate::{latest, stops, unstored};

pub const NOT_COFFEE: [&str; 3] = ["flush", "backflush", "water"];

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
        ShotId::Latest => latest::open(contact),
        ShotId::Number(number) => numbered(number, contact),
        ShotId::Stored(key) => from_library(stored(key)?, contact),
    }
}

pub fn stored(key: i64) -> Result<StoredShot> {
    library_read::get(key)?.ok_or_else(|| not_in_library(format!("L{key}")))
}

pub fn not_in_library(id: impl std::fmt::Display) -> Failure {
    Failure::new("shot_not_found", format!("The library has no shot {id}."), "search_shots shows the ids.")
}

fn numbered(number: u32, contact: &mut Contact) -> Result<Analysed> {
    let failure = match contact.ask(|| machine_read::shot_file(number)) {
        Ok(Some(file)) => match shot_formats::decode(&file) {
            Ok(shot) => {
                let start = shot.details.number("raw_start_s").unwrap_or(0.0) as u32;
                let stored = contact.stored_as(number).ok().flatten().filter(|stored| stored.raw_start == start);
                let stored = stored.unwrap_or_else(|| unstored::shot(number, &shot.details));
                return Ok(analyse(shot, stored, contact));
            }
            // Only the index can tell a file that was emptied from a new shot under an old number.
            Err(error) if contact.catch_up(0).unwrap_or(false) => unreadable(error),
            Err(error) => return Err(unreadable(error)),
        },
        Ok(None) => contact.or(|| not_in_library(number)),
        Err(missing @ MachineError::ShotNotFound(_)) => missing.into(),
        Err(error) => return Err(error.into()),
    };
    let stored = contact.stored_as(number)?.filter(|stored| stored.has_file).ok_or(failure)?;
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

pub fn analyse(mut shot: Shot, stored: StoredShot, contact: &mut Contact) -> Analysed {
    let mut report = shot_diagnostics::diagnose(&shot);
    let mut record = Record::from(stored);
    if !record.stored.has_file {
        let why = contact.library_fault.as_deref().unwrap_or("`demitasse doctor` checks the data folder.");
        shot.warnings.push(format!("This shot could not be stored in the library. {why}"));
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
        let number = self.record.stored.number.filter(|_| keeps_notes());
        let answer = number.map(|number| contact.ask(|| machine_read::notes(number)));
        if let Some(Err(MachineError::Device(why))) = &answer {
            self.shot.warnings.push(format!("Its notes could not be read. {why}"));
        }
        if self.record.stored.has_file {
            let analysis = self.record.analysis.take();
            self.record = stored(self.record.stored.key)?.into();
            self.record.analysis = analysis;
        } else if let Some(Ok(Some(Some(note)))) = answer {
            self.record.take_note(&note);
        }
        Ok(())
    }

    pub fn kind(&self) -> &Value {
        &self.record.analysis["run"]["kind"]
    }
}
