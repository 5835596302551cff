//! Shot notes: kept on disk first, then merged into the machine's, now or when it next answers.
//! The async functions block on the disk, so they run [`detached`](super::detached).

mod notebook;
mod record;
mod waiting;

use std::collections::HashSet;

use serde_json::Value;
use tokio::task::JoinHandle;

pub use notebook::Notebook;
pub use waiting::{deliver_now, keep_delivering};

pub use super::device::Note;
use super::{Author, Outcome, config, device, shots, storage, take_turn};
use crate::contract::machines::{KeptNote, MachineError, NotesEdit, NotesOutcome};
use crate::host::Host;
use crate::library;
use record::Record;

/// The notes on this computer, and a sentence for each store of them that cannot be read.
pub fn kept(host: &Host, shot: Option<u32>) -> (Vec<KeptNote>, Vec<String>) {
    let notebook = &host.machine.notes;
    let records = shot.map_or_else(|| notebook.all(), |shot| notebook.on(shot));
    let inherited = notebook.inherited(&host.settings);
    let problems = records.as_ref().err().into_iter().chain(inherited.as_ref().err());
    let problems = problems.map(|error| format!("{error:#}")).collect();
    let ours: Vec<_> = records.iter().flatten().filter(|record| record.is_edited()).map(Record::shown).collect();
    // A record of ours began as a copy of the inherited one.
    let superseded: HashSet<_> = ours.iter().map(|note| note.shot).collect();
    let wanted = inherited.iter().flat_map(|all| all.range(shot.unwrap_or(0)..=shot.unwrap_or(u32::MAX)));
    let theirs = wanted.filter(|(shot, _)| !superseded.contains(shot)).map(|(shot, (fields, written))| KeptNote {
        timestamp: written.clone(),
        ..Record::new(*shot, fields.clone()).shown()
    });
    (theirs.chain(ours).collect(), problems)
}

/// Whether [`read`] may write to the machine or wait for the disk. Without a record it has nothing to send or keep.
pub fn has_record(host: &Host, shot: u32) -> bool {
    !host.machine.notes.on(shot).is_ok_and(|records| records.is_empty())
}

/// The machine's note, after anything that was waiting has been merged into it.
pub async fn read(host: &Host, shot: u32) -> Outcome<Option<String>> {
    let (start, asked) = match host.machine.just_shown.take(shot) {
        Some(shown) => (Ok(Some(shown.start)), shown.notes),
        None => (shots::start(host, shot).await, None),
    };
    let note = match start {
        Ok(Some(start)) => take_in(host, shot, start, asked).await?,
        Ok(None) => catch_up(host, shot, None).await?,
        // Notes outlive a shot that the machine has deleted.
        Err(missing @ MachineError::ShotNotFound(_)) => {
            Some(device(host)?.notes(shot).await?).filter(|note| !note.is_empty()).ok_or(missing)?
        }
        Err(error) => return Err(error),
    };
    Ok((!note.is_empty()).then(|| Value::from(note).to_string()))
}

pub async fn update(host: &Host, author: &Author, shot: u32, edit: &NotesEdit, send: bool) -> Outcome<NotesOutcome> {
    let outcome = write(host, shot, edit, send).await;
    let verdict = match &outcome {
        Ok(NotesOutcome { undelivered: Some(reason), .. }) => format!("queue: {reason}"),
        Ok(_) => "allow".into(),
        Err(error) => error.verdict(),
    };
    author.audit(host, "save notes", &format!("shot {shot}"), &verdict);
    outcome
}

/// An edit by the machine's keys, if it is valid.
pub fn fields(host: &Host, edit: &NotesEdit) -> Outcome<Note> {
    record::checked(edit, config::notes_mark(&host.settings)).map_err(MachineError::Invalid)
}

/// `text` with the assistant's `earlier` words replaced by `ours`. A person's stay.
pub fn with_text(host: &Host, text: &str, earlier: Option<String>, ours: &str) -> String {
    let earlier = earlier.map(|earlier| ("notes".to_owned(), earlier.into()));
    Record::new(0, earlier.into_iter().collect()).merged_text(ours, text, config::notes_mark(&host.settings))
}

/// Reads a shot's notes into the library.
pub async fn refresh(host: &Host, shot: u32, start: u32) -> Outcome<()> {
    take_in(host, shot, start, None).await.map(drop)
}

/// `asked` is a reading of the note that is under way.
async fn take_in(host: &Host, shot: u32, start: u32, asked: Option<JoinHandle<Outcome<Note>>>) -> Outcome<Note> {
    let mut record = record_of(host, shot, Some(start))?;
    // A record costs a wait for the disk, so none is made for a shot that was only read.
    if record.row.is_some() {
        return catch_up(host, shot, Some(start)).await;
    }
    let is_first_sight = asked.is_some();
    let note = match asked {
        Some(asked) => asked.await.map_err(storage)??,
        None => device(host)?.notes(shot).await?,
    };
    record.observe(&note);
    // Most new shots have no notes yet, and the next sync would look again anyway.
    if !(is_first_sight && record.current(config::notes_mark(&host.settings)).is_empty()) {
        mirror(host, &record, true)?;
    }
    Ok(note)
}

fn mirror(host: &Host, record: &Record, was_read: bool) -> Outcome<()> {
    let Some(start) = record.shot_start else { return Ok(()) };
    let note = record.current(config::notes_mark(&host.settings));
    library::notes::mirror(host, record.shot, start, &note, was_read).map_err(library::unusable)
}

fn save(host: &Host, record: &mut Record) -> Outcome<()> {
    host.machine.notes.save(record).map_err(storage)?;
    mirror(host, record, false)
}

async fn write(host: &Host, shot: u32, edit: &NotesEdit, send: bool) -> Outcome<NotesOutcome> {
    let fields = fields(host, edit)?;
    let send = send && device(host).map_or(true, |device| device.keeps_notes());
    let start = if send { shots::start(host, shot).await } else { Ok(None) };
    if let Err(missing @ MachineError::ShotNotFound(_)) = start {
        return Err(missing);
    }
    let _turn = take_turn(host, "notes").await?;
    // Without the machine's word, the number means what it did when last seen.
    let seen_start = start.clone().ok().flatten();
    let stored = library::query::numbered(host, shot).ok().flatten();
    let stored = stored.filter(|stored| !send || start.is_err() || seen_start == Some(stored.raw_start));
    let mut record = record_of(host, shot, seen_start.or(stored.as_ref().map(|stored| stored.raw_start)))?;
    let stored_note = stored.and_then(|stored| serde_json::from_str::<Note>(&stored.note).ok());
    if let Some(note) = stored_note.filter(|note| record.row.is_none() && !note.is_empty()) {
        record.assume_seen(note);
    }
    let on_machine = match start {
        Ok(_) if send => Some(observe(host, &mut record).await),
        Ok(_) => None,
        Err(error) => Some(Err(error)),
    };
    record.edit(fields, send);
    save(host, &mut record)?;
    let failure = match on_machine {
        Some(Ok(note)) => deliver(host, &mut record, &note).await.err(),
        Some(Err(error)) => Some(error),
        None => None,
    };
    if failure.is_some() {
        host.machine.notes.queued.notify_one();
    }
    Ok(NotesOutcome { kept: record.shown(), undelivered: failure.map(|error| error.message().into()) })
}

fn record_of(host: &Host, shot: u32, start: Option<u32>) -> Outcome<Record> {
    let records = host.machine.notes.on(shot).map_err(storage)?;
    let is_first = records.is_empty();
    let mut record = records.into_iter().rfind(|record| record.is_about(start)).unwrap_or_else(|| {
        let inherited = host.machine.notes.inherited(&host.settings).ok().filter(|_| is_first);
        let (fields, written) = inherited.and_then(|all| all.get(&shot).cloned()).unwrap_or_default();
        Record::inheriting(shot, fields, notebook::predates(&written, start))
    });
    record.shot_start = record.shot_start.or(start);
    Ok(record)
}

async fn observe(host: &Host, record: &mut Record) -> Outcome<Note> {
    let note = device(host)?.notes(record.shot).await?;
    record.observe(&note);
    Ok(note)
}

/// Returns the note as the machine now has it.
async fn deliver(host: &Host, record: &mut Record, on_machine: &Note) -> Outcome<Note> {
    let (device, notebook) = (device(host)?, &host.machine.notes);
    let note = record.begin_sending(on_machine, config::notes_mark(&host.settings));
    notebook.save(record).map_err(storage)?;
    device.save_notes(record.shot, &note).await?;
    let read_back = device.notes(record.shot).await?;
    if !record.confirm(&note, read_back.clone()) {
        return Err(MachineError::Device("The machine did not store the note. Its storage may be full.".into()));
    }
    save(host, record)?;
    Ok(read_back)
}

/// Reads a shot's note, remembers it for later merges, and sends what was waiting.
async fn catch_up(host: &Host, shot: u32, start: Option<u32>) -> Outcome<Note> {
    let _turn = take_turn(host, "notes").await?;
    let mut record = record_of(host, shot, start)?;
    let before = serde_json::to_string(&record).ok();
    let note = observe(host, &mut record).await?;
    mirror(host, &record, true)?;
    if !record.is_waiting() {
        if serde_json::to_string(&record).ok() != before {
            host.machine.notes.save(&mut record).map_err(storage)?;
        }
        return Ok(note);
    }
    let delivered = deliver(host, &mut record, &note).await;
    let verdict = delivered.as_ref().map_or_else(MachineError::verdict, |_| "allow".into());
    let author = Author { component: "host".into(), tool: "waiting notes".into() };
    author.audit(host, "save notes", &format!("shot {shot}"), &verdict);
    delivered
}
