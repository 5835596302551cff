//! Fetches what the machine has and the library lacks: newest first, one request at a time.

use std::collections::HashSet;

use rusqlite::params;
use serde::{Serialize, Serializer};

use super::{listing, numbers, rows, run};
use crate::host::Host;
use crate::machine::identity::MachineId;
use crate::machine::shots::{self, Located};
use crate::machine::{Outcome, device, identity, notes, storage};
use crate::sandbox::Call;
use demitasse_contract::machines::MachineError;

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

pub struct Plan {
    machine: MachineId,
    pub jobs: Vec<Job>,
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
    #[serde(serialize_with = "as_message")]
    pub stopped: Option<MachineError>,
}

#[derive(Serialize)]
pub struct Failed {
    pub shot: u32,
    pub error: String,
}

fn as_message<S: Serializer>(error: &Option<MachineError>, serializer: S) -> Result<S::Ok, S::Error> {
    error.as_ref().map(MachineError::message).serialize(serializer)
}

pub async fn plan(call: &Call, reach: Reach) -> Outcome<Plan> {
    let (host, limit) = (&call.host, reach.shots.min(MOST_NUMBERS));
    if let Some(last) = device(host)?.last_shot().await? {
        let machine = identity(host)?.recognise_up_to(Some(last)).await?;
        return Ok(Plan { jobs: count_down(host, &machine, last, limit).map_err(storage)?, machine });
    }
    let index = device(host)?.shot_index().await?;
    let machine = identity(host)?.recognise_by_index(index.as_deref()).await?;
    let (shared, own) = (call.clone(), machine.clone());
    host.runtime.spawn_blocking(move || listing::take_in(&shared, &own, index)).await.map_err(storage)??;
    let query = "SELECT number, raw_start, digest IS NULL OR flawed, notes_due FROM shots INDEXED BY by_time
        WHERE on_machine AND machine = ? ORDER BY place DESC, ifnull(number, 0) DESC LIMIT ?";
    let shots: Vec<(u32, u32, bool, bool)> = host
        .library
        .database
        .read(|database| rows(database, query, params![machine, limit as u32]))
        .map_err(storage)?;
    let jobs = shots.into_iter().enumerate().map(|(age, (number, start, fetch, notes_due))| Job {
        number,
        fetch,
        notes_of: (notes_due || age < reach.notes).then_some(start),
    });
    Ok(Plan { machine, jobs: jobs.filter(|job| job.fetch || job.notes_of.is_some()).collect() })
}

/// For a machine without an index. A stored shot counts only if it is the one last seen under its number.
fn count_down(host: &Host, machine: &MachineId, last: u32, limit: usize) -> anyhow::Result<Vec<Job>> {
    let seen = host.machine.register.stamps(machine, last, limit as u32)?;
    let seen: HashSet<_> = seen.into_iter().map(|stamp| (stamp.number, Some(stamp.start))).collect();
    let stored: Vec<(u32, Option<u32>)> = host.library.database.write(|database| {
        numbers::release_from(database, machine, i64::from(last) + 1)?;
        let query = "SELECT number, raw_start FROM shots WHERE on_machine AND machine = ?1 AND number > ?2
            UNION ALL SELECT number, NULL FROM gaps WHERE machine = ?1 AND number > ?2";
        rows(database, query, params![machine, last.saturating_sub(limit as u32)])
    })?;
    let settled = stored.into_iter().filter(|shot @ (_, start)| start.is_none() || seen.contains(shot));
    let settled: HashSet<_> = settled.map(|(number, _)| number).collect();
    let wanted = (1..=last).rev().take(limit).filter(|number| !settled.contains(number));
    Ok(wanted.map(|number| Job { number, fetch: true, notes_of: None }).collect())
}

/// For a tool, which goes on with what there is. It fails where an older shot could pass for the newest.
pub async fn catch_up(call: &Call, reach: Reach) -> Outcome<()> {
    let tally = fetch(&call.host, &plan(call, reach).await?, || {}).await;
    // On a machine with notes the index lists a shot that failed. On the other, nothing does.
    let is_listed = device(&call.host)?.keeps_notes();
    let unlisted = tally.failed.into_iter().find(|_| !is_listed);
    let unlisted =
        unlisted.map(|it| MachineError::Interrupted(format!("Shot {} was not fetched: {}", it.shot, it.error)));
    tally.stopped.or(unlisted).map_or(Ok(()), Err)
}

/// Each shot is stored as it arrives, so the next run goes on where this one ends.
pub async fn fetch(host: &Host, plan: &Plan, progress: impl Fn()) -> Tally {
    let (mut tally, mut silences, mut gap) = (Tally::default(), 0, 0);
    for job in &plan.jobs {
        let outcome = work(host, &plan.machine, job, &mut tally).await;
        let is_gap = matches!(outcome, Err(MachineError::ShotNotFound(_))) && job.notes_of.is_none();
        let is_silent = matches!(outcome, Err(MachineError::Timeout(_) | MachineError::Interrupted(_)));
        (gap, silences) = (if is_gap { gap + 1 } else { 0 }, if is_silent { silences + 1 } else { 0 });
        match outcome {
            Ok(()) => {}
            Err(MachineError::ShotNotFound(_)) => tally.missing.push(job.number),
            Err(error @ (MachineError::Unreachable(_) | MachineError::Storage(_))) => tally.stopped = Some(error),
            Err(error) if silences == MOST_SILENCES => tally.stopped = Some(error),
            Err(error) => tally.failed.push(Failed { shot: job.number, error: error.message().into() }),
        }
        progress();
        if tally.stopped.is_some() || gap == LONGEST_GAP {
            break;
        }
    }
    if device(host).is_ok_and(|device| !device.keeps_notes())
        && let Err(error) = remember_gaps(host, &plan.machine, &tally.missing)
    {
        tally.stopped.get_or_insert(storage(error));
    }
    tally
}

async fn work(host: &Host, machine: &MachineId, job: &Job, tally: &mut Tally) -> Outcome<()> {
    let mut start = job.notes_of;
    if job.fetch {
        match shots::store(host, machine, job.number).await? {
            Some((kept, raw_start)) => {
                tally.new += usize::from(kept.is_new);
                start = Some(raw_start);
            }
            None => tally.no_trace.push(job.number),
        }
    }
    if start.is_some() && tally.notes_unread.is_none() {
        match notes::refresh(host, &Located { machine: machine.clone(), number: job.number, start }).await {
            Err(MachineError::Unreachable(why) | MachineError::Timeout(why) | MachineError::Interrupted(why)) => {
                tally.notes_unread = Some(why);
            }
            outcome => outcome?,
        }
    }
    Ok(())
}

/// Only below a shot that exists: the newest number may be a shot that is still being written.
fn remember_gaps(host: &Host, machine: &MachineId, missing: &[u32]) -> anyhow::Result<()> {
    let gone = "UPDATE shots SET on_machine = 0 WHERE on_machine AND machine = ?1 AND number = ?2";
    let gap = "INSERT OR IGNORE INTO gaps SELECT ?1, ?2
        WHERE EXISTS (SELECT 1 FROM shots WHERE on_machine AND machine = ?1 AND number > ?2)";
    if missing.is_empty() {
        return Ok(());
    }
    host.library.database.write(|database| {
        for number in missing {
            run(database, gone, params![machine, number])?;
            run(database, gap, params![machine, number])?;
        }
        Ok(())
    })
}
