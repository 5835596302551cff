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
use super::identity::Ground;
use super::shots::{self, Located};
use super::{Author, Outcome, config, device, presumed, storage, take_turn};
use crate::host::Host;
use crate::library::{self, numbers};
use demitasse_contract::machines::{KeptNote, MachineError, NotesEdit, NotesOutcome};
use record::Record;

/// The notes on this computer that are about the presumed machine's shots, and warnings about them.
pub fn kept(host: &Host, shot: Option<u32>) -> (Vec<KeptNote>, Vec<String>) {
    let (notebook, lineage) = (&host.machine.notes, presumed(host).unwrap_or_default().lineage);
    let Some(machine) = lineage.first() else { return Default::default() };
    let records = shot.map_or_else(|| notebook.all(), |shot| notebook.on(shot));
    let inherited = notebook.inherited(&host.settings, machine);
    let problems = records.as_ref().err().into_iter().chain(inherited.as_ref().err());
    let mut warnings: Vec<_> = problems.map(|error| format!("{error:#}")).collect();
    let is_shown = |record: &&Record| record.is_edited() && lineage.iter().any(|machine| record.may_be_on(machine));
    let ours: Vec<_> = records.iter().flatten().filter(is_shown).map(Record::shown).collect();
    // A record of ours began as a copy of the inherited one.
    let superseded: HashSet<_> = ours.iter().map(|note| note.shot).collect();
    let wanted = inherited.iter().flat_map(|all| all.range(shot.unwrap_or(0)..=shot.unwrap_or(u32::MAX)));
    let theirs = wanted.filter(|(shot, _)| !superseded.contains(shot)).map(|(shot, (fields, written))| KeptNote {
        timestamp: written.clone(),
        ..Record::new(*shot, fields.clone()).shown()
    });
    let theirs: Vec<_> = theirs.collect();
    if let (Some(number), [note]) = (shot, &theirs[..])
        && let Ok(Some((stored, _))) = numbers::last_seen(&host.library, &lineage, number)
        && notebook::predates(&note.timestamp, stored.start)
    {
        warnings.push(format!(
            "Gaggimate MCP's rating of shot {number} is older than this shot, so it may be about an earlier one with \
             that number. Searches and advice leave it out."
        ));
    }
    (theirs.into_iter().chain(ours).collect(), warnings)
}

/// Whether [`read`] may write to the machine or wait for the disk. Without a record it has nothing to send or keep.
pub fn has_record(host: &Host, shot: u32) -> bool {
    !host.machine.notes.on(shot).is_ok_and(|records| records.is_empty())
}

/// The machine's note, after anything that was waiting has been merged into it.
pub async fn read(host: &Host, number: u32) -> Outcome<Option<String>> {
    let taken_in = async {
        match host.machine.just_shown.take(number) {
            Some(shown) => take_in(host, &shown.shot, shown.notes).await,
            None => take_in(host, &shots::locate(host, number).await?, None).await,
        }
    };
    let note = match taken_in.await {
        // Notes outlive a shot that the machine has deleted.
        Err(missing @ MachineError::ShotNotFound(_)) => {
            Some(device(host)?.notes(number).await?).filter(|note| !note.is_empty()).ok_or(missing)?
        }
        // What cannot be stored can still be read.
        Err(MachineError::Storage(_)) => device(host)?.notes(number).await?,
        note => note?,
    };
    Ok((!note.is_empty()).then(|| Value::from(note).to_string()))
}

pub async fn update(host: &Host, author: &Author, number: u32, edit: &NotesEdit, send: bool) -> Outcome<NotesOutcome> {
    audited(host, author, &format!("shot {number}"), write(host, number, edit, send).await)
}

/// For a stored shot that is on another machine than the settings mean. `None` if none has it that keeps notes.
pub async fn update_elsewhere(
    host: &Host,
    author: &Author,
    key: i64,
    edit: &NotesEdit,
    send: bool,
) -> Outcome<Option<NotesOutcome>> {
    let Some((shot, note)) = numbers::on_a_machine(&host.library, key).map_err(storage)? else { return Ok(None) };
    let is_here = presumed(host).is_ok_and(|presumed| presumed.lineage.contains(&shot.machine));
    if is_here || !host.machine.register.keeps_notes(&shot.machine).map_err(storage)? {
        return Ok(None);
    }
    let queue = async {
        let (fields, _turn) = (fields(host, edit)?, take_turn(host, "notes").await?);
        let mut record = record_of(host, &shot)?;
        record.assume_seen(note);
        record.edit(fields, send);
        save(host, &shot, &mut record)?;
        let undelivered = send.then(|| "The shot is on another machine than the one that the settings name.".into());
        Ok(NotesOutcome { kept: record.shown(), undelivered })
    };
    audited(host, author, &format!("shot L{key}"), queue.await).map(Some)
}

fn audited(host: &Host, author: &Author, target: &str, outcome: Outcome<NotesOutcome>) -> Outcome<NotesOutcome> {
    let verdict = match &outcome {
        Ok(NotesOutcome { undelivered: Some(reason), .. }) => format!("queue: {reason}"),
        Ok(_) => "allow".into(),
        Err(error) => error.verdict(),
    };
    author.audit(host, "save notes", target, &verdict);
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
pub async fn refresh(host: &Host, shot: &Located) -> Outcome<()> {
    take_in(host, shot, None).await.map(drop)
}

/// `asked` is a reading of the note that is under way.
async fn take_in(host: &Host, shot: &Located, asked: Option<JoinHandle<Outcome<Note>>>) -> Outcome<Note> {
    let mut record = record_of(host, shot)?;
    // A record costs a wait for the disk, so none is made for a shot that was only read.
    if record.row.is_some() {
        return catch_up(host, shot).await;
    }
    let is_first_sight = asked.is_some();
    let note = match asked {
        Some(asked) => asked.await.map_err(storage)??,
        None => device(host)?.notes(shot.number).await?,
    };
    record.observe(&note);
    let current = record.current(config::notes_mark(&host.settings));
    // Most new shots have no notes yet, and the next sync would look again anyway.
    if !(is_first_sight && current.is_empty()) {
        library::notes::mirror(&host.library, shot, &current, true).map_err(storage)?;
    }
    Ok(note)
}

/// The record holds the note, so a library that cannot be written holds up nothing. It gets the note at the
/// next reading.
fn mirror(host: &Host, shot: &Located, record: &Record, was_read: bool) {
    let shot = Located { machine: shot.machine.clone(), number: shot.number, start: record.shot_start };
    let note = record.current(config::notes_mark(&host.settings));
    if let Err(error) = library::notes::mirror(&host.library, &shot, &note, was_read) {
        tracing::error!("the library lacks a note on shot {}: {error:#}", shot.number);
    }
}

fn save(host: &Host, shot: &Located, record: &mut Record) -> Outcome<()> {
    host.machine.notes.save(record).map_err(storage)?;
    mirror(host, shot, record, false);
    Ok(())
}

async fn write(host: &Host, number: u32, edit: &NotesEdit, send: bool) -> Outcome<NotesOutcome> {
    let fields = fields(host, edit)?;
    let send = send && device(host)?.keeps_notes();
    let (located, silence) = match if send { Some(shots::locate(host, number).await) } else { None } {
        Some(Err(error @ (MachineError::ShotNotFound(_) | MachineError::Storage(_)))) => return Err(error),
        Some(Err(error)) => (None, Some(error)),
        Some(Ok(shot)) => (Some(shot), None),
        None => (None, None),
    };
    let _turn = take_turn(host, "notes").await?;
    let presumed = presumed(host)?;
    let last_seen = numbers::last_seen(&host.library, &presumed.lineage, number).ok().flatten();
    // Without the machine's word, the number means what it did when last seen.
    let (shot, stored_note) = match (located, last_seen) {
        (Some(shot), stored) => {
            let same = stored.filter(|(stored, _)| stored.start == shot.start);
            (shot, same.map(|(_, note)| note))
        }
        (None, Some((shot, note))) => (shot, Some(note)),
        (None, None) => (Located { machine: presumed.machine()?.clone(), number, start: None }, None),
    };
    let mut record = record_of(host, &shot)?;
    // A library from before machines were told apart does not know whose shot it is.
    record.machine.take_if(|_| presumed.ground == Ground::NoneKnown);
    record.assume_seen(stored_note.unwrap_or_default());
    let on_machine = match silence {
        Some(error) => Some(Err(error)),
        None if send => Some(observe(host, &mut record).await),
        None => None,
    };
    record.edit(fields, send);
    save(host, &shot, &mut record)?;
    let failure = match on_machine {
        Some(Ok(note)) => deliver(host, &shot, &mut record, &note).await.err(),
        Some(Err(error)) => Some(error),
        None => None,
    };
    if failure.is_some() {
        host.machine.notes.queued.notify_one();
    }
    Ok(NotesOutcome { kept: record.shown(), undelivered: failure.map(|error| error.message().into()) })
}

fn record_of(host: &Host, shot: &Located) -> Outcome<Record> {
    let records = host.machine.notes.on(shot.number).map_err(storage)?;
    let is_first = !records.iter().any(|record| record.may_be_on(&shot.machine));
    let mut record = records.into_iter().rfind(|record| record.is_about(shot)).unwrap_or_else(|| {
        let inherited = host.machine.notes.inherited(&host.settings, &shot.machine).ok().filter(|_| is_first);
        let (fields, written) = inherited.and_then(|all| all.get(&shot.number).cloned()).unwrap_or_default();
        Record::inheriting(shot.number, fields, notebook::predates(&written, shot.start))
    });
    record.shot_start = record.shot_start.or(shot.start);
    record.machine = Some(shot.machine.clone());
    Ok(record)
}

async fn observe(host: &Host, record: &mut Record) -> Outcome<Note> {
    let note = device(host)?.notes(record.shot).await?;
    record.observe(&note);
    Ok(note)
}

/// Returns the note as the machine now has it.
async fn deliver(host: &Host, shot: &Located, record: &mut Record, on_machine: &Note) -> Outcome<Note> {
    let (device, notebook) = (device(host)?, &host.machine.notes);
    let note = record.begin_sending(on_machine, config::notes_mark(&host.settings));
    notebook.save(record).map_err(storage)?;
    device.save_notes(record.shot, &note).await?;
    let read_back = device.notes(record.shot).await?;
    if !record.confirm(&note, read_back.clone()) {
        return Err(MachineError::Device(
            "The machine did not store the note as it was sent. Its storage may be full.".into(),
        ));
    }
    save(host, shot, record)?;
    Ok(read_back)
}

/// Reads a shot's note, remembers it for later merges, and sends what was waiting.
async fn catch_up(host: &Host, shot: &Located) -> Outcome<Note> {
    let _turn = take_turn(host, "notes").await?;
    let mut record = record_of(host, shot)?;
    let note = observe(host, &mut record).await?;
    mirror(host, shot, &record, true);
    if !record.is_waiting() {
        host.machine.notes.save(&mut record).map_err(storage)?;
        return Ok(note);
    }
    let delivered = deliver(host, shot, &mut record, &note).await;
    let verdict = delivered.as_ref().map_or_else(MachineError::verdict, |_| "allow".into());
    let author = Author { component: "host".into(), tool: "waiting notes".into() };
    author.audit(host, "save notes", &format!("shot {}", shot.number), &verdict);
    delivered
}
