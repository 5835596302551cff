//! Fetches what the machine has and the library lacks: newest first, one request at a time.

use std::collections::HashSet;

use serde::Serialize;

use super::{listing, query, rows, run, unusable};
use crate::contract::machines::MachineError;
use crate::host::Host;
use crate::machine::{Outcome, device, notes, shots};
use crate::sandbox::Call;

/// A machine that numbers its shots without listing them may have begun at any number.
const LONGEST_GAP: usize = 200;
const MOST_NUMBERS: usize = 200_000;
/// After this many shots in a row, the fault is the machine's.
const MOST_SILENCES: usize = 3;

#[derive(Clone, Copy)]
pub struct Reach {
    /// How many of the newest shots to look at.
    pub shots: usize,
    /// How many of the newest have their notes read again. The index does not show that a note has changed.
    pub notes: usize,
}

pub struct Job {
    number: u32,
    fetch: bool,
    /// From the index, if the notes are to be read.
    notes_of: Option<u32>,
}

#[derive(Default, Serialize)]
pub struct Tally {
    pub new: usize,
    /// Numbers that the machine has no file for.
    pub missing: Vec<u32>,
    /// Shots whose file is empty.
    pub no_trace: Vec<u32>,
    pub failed: Vec<Failed>,
    /// Why notes were not read. The files do not wait for them.
    pub notes_unread: Option<String>,
    /// Why it ended early.
    pub stopped: Option<String>,
}

#[derive(Serialize)]
pub struct Failed {
    pub shot: u32,
    pub error: String,
}

pub async fn plan(call: &Call, reach: Reach) -> Outcome<Vec<Job>> {
    let host = &call.host;
    if let Some(last) = device(host)?.last_shot().await? {
        return plan_by_counting(host, last, reach).await;
    }
    let (index, shared) = (device(host)?.shot_index().await?, call.clone());
    let listed = host.runtime.spawn_blocking(move || listing::take_in(&shared, index)).await;
    listed.map_err(|panic| unusable(panic.into()))??;
    let query = "SELECT number, raw_start, digest IS NULL OR flawed, notes_due FROM shots INDEXED BY by_time
        WHERE on_machine ORDER BY place DESC, ifnull(number, 0) DESC LIMIT ?";
    let limit = reach.shots.min(MOST_NUMBERS) as u32;
    let shots: Vec<(u32, u32, bool, bool)> =
        host.library.database.read(|database| rows(database, query, [limit])).map_err(unusable)?;
    let jobs = shots.into_iter().enumerate().map(|(age, (number, start, fetch, notes_due))| Job {
        number,
        fetch,
        notes_of: (notes_due || age < reach.notes).then_some(start),
    });
    Ok(jobs.filter(|job| job.fetch || job.notes_of.is_some()).collect())
}

/// For a machine without an index. One stored shot is fetched again, to see whether numbers still mean what they did.
async fn plan_by_counting(host: &Host, last: u32, reach: Reach) -> Outcome<Vec<Job>> {
    let numbers = |query: &str| -> Outcome<HashSet<u32>> {
        let found = host.library.database.read(|database| rows(database, query, [])).map_err(unusable)?;
        Ok(found.into_iter().map(|(number,)| number).collect())
    };
    // One that a sync has settled, if there is any: others may have been asked for by number since a reset.
    let witness = numbers("SELECT number FROM shots WHERE on_machine ORDER BY notes_due, number DESC LIMIT 1")?;
    if let Some(witness) = witness.into_iter().next()
        && !is_still_there(host, witness).await?
    {
        let forget = host.library.database.write(|database| {
            run(database, "DELETE FROM gaps", [])?;
            run(database, "UPDATE shots SET on_machine = 0 WHERE on_machine", [])
        });
        forget.map_err(unusable)?;
    }
    let known = numbers("SELECT number FROM shots WHERE on_machine UNION ALL SELECT number FROM gaps")?;
    let wanted = (1..=last).rev().take(reach.shots.min(MOST_NUMBERS)).filter(|number| !known.contains(number));
    Ok(wanted.map(|number| Job { number, fetch: true, notes_of: None }).collect())
}

async fn is_still_there(host: &Host, number: u32) -> Outcome<bool> {
    let before = query::numbered(host, number).map_err(unusable)?.map(|shot| shot.key);
    match shots::store(host, number).await {
        Ok(kept) => Ok(kept.map(|kept| kept.key) == before),
        Err(MachineError::ShotNotFound(_)) => Ok(false),
        Err(error) => Err(error),
    }
}

/// For a tool, which goes on with what there is. It fails where an older shot could pass for the newest.
pub async fn catch_up(call: &Call, reach: Reach) -> Outcome<()> {
    let tally = fetch(&call.host, &plan(call, reach).await?, || {}).await;
    // On a machine with notes the index lists a shot that failed. On the other, nothing does.
    let is_listed = device(&call.host)?.keeps_notes();
    let unlisted = tally.failed.into_iter().find(|_| !is_listed);
    let why =
        tally.stopped.or(unlisted.map(|failed| format!("Shot {} was not fetched: {}", failed.shot, failed.error)));
    why.map_or(Ok(()), |why| Err(MachineError::Interrupted(why)))
}

/// Each shot is stored as it arrives, so the next run goes on where this one ends.
pub async fn fetch(host: &Host, jobs: &[Job], progress: impl Fn()) -> Tally {
    let (mut tally, mut silences, mut gap) = (Tally::default(), 0, 0);
    for job in jobs {
        let outcome = work(host, job, &mut tally).await;
        let is_gap = matches!(outcome, Err(MachineError::ShotNotFound(_))) && job.notes_of.is_none();
        let is_silent = matches!(outcome, Err(MachineError::Timeout(_) | MachineError::Interrupted(_)));
        (gap, silences) = (if is_gap { gap + 1 } else { 0 }, if is_silent { silences + 1 } else { 0 });
        match outcome {
            Ok(()) => {}
            Err(MachineError::ShotNotFound(_)) => tally.missing.push(job.number),
            Err(error @ (MachineError::Unreachable(_) | MachineError::Storage(_))) => {
                tally.stopped = Some(error.message().into())
            }
            Err(error) if silences == MOST_SILENCES => tally.stopped = Some(error.message().into()),
            Err(error) => tally.failed.push(Failed { shot: job.number, error: error.message().into() }),
        }
        progress();
        if tally.stopped.is_some() || gap == LONGEST_GAP {
            break;
        }
    }
    if let Err(error) = remember_gaps(host, &tally.missing) {
        tally.stopped.get_or_insert(unusable(error).message().into());
    }
    tally
}

async fn work(host: &Host, job: &Job, tally: &mut Tally) -> Outcome<()> {
    let mut raw_start = job.notes_of;
    if job.fetch {
        match shots::store(host, job.number).await? {
            Some(kept) => {
                tally.new += usize::from(kept.is_new);
                raw_start = query::get(host, kept.key).map_err(unusable)?.map(|shot| shot.raw_start);
            }
            None => tally.no_trace.push(job.number),
        }
    }
    if let Some(start) = raw_start.filter(|_| tally.notes_unread.is_none()) {
        match notes::refresh(host, job.number, start).await {
            Err(MachineError::Unreachable(why) | MachineError::Timeout(why) | MachineError::Interrupted(why)) => {
                tally.notes_unread = Some(why);
            }
            outcome => outcome?,
        }
    }
    Ok(())
}

/// Only below a shot that exists: the newest number may be a shot that is still being written.
fn remember_gaps(host: &Host, missing: &[u32]) -> anyhow::Result<()> {
    let insert =
        "INSERT OR IGNORE INTO gaps SELECT ?1 WHERE EXISTS (SELECT 1 FROM shots WHERE number > ?1 AND on_machine)";
    if missing.is_empty() {
        return Ok(());
    }
    host.library
        .database
        .write(|database| missing.iter().try_for_each(|number| run(database, insert, [number]).map(drop)))
}
