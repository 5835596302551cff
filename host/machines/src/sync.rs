//! Fetches what the machine has and the library lacks: newest first, one request at a time.

use std::collections::HashSet;
use std::sync::Arc;

use serde::{Serialize, Serializer};

use crate::identity::{Located, MachineId};
use crate::library::ShotReader;
use crate::notes::Notes;
use crate::outcome::{Outcome, detached, storage};
use crate::shots::Shots;
use demitasse_contract::machines::MachineError;

/// A machine that numbers its shots without listing them may have begun at any number.
const LONGEST_GAP: usize = 200;
const MOST_NUMBERS: usize = 200_000;
/// After this many shots in a row, the fault is the machine's.
const MOST_SILENCES: usize = 3;

#[derive(Clone)]
pub struct Syncer {
    pub(crate) shots: Shots,
    pub(crate) notes: Arc<Notes>,
}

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
    /// The machine has an index, which lists even a shot that cannot be fetched.
    is_listed: bool,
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

impl Syncer {
    pub async fn plan(&self, reader: &impl ShotReader, reach: Reach) -> Outcome<Plan> {
        let (identity, limit) = (self.shots.machine.identity()?, reach.shots.min(MOST_NUMBERS) as u32);
        if let Some(last) = identity.device.last_shot().await? {
            let machine = identity.recognise_up_to(Some(last)).await?;
            return Ok(Plan {
                jobs: self.count_down(&machine, last, limit).map_err(storage)?,
                machine,
                is_listed: false,
            });
        }
        let index = identity.device.shot_index().await?;
        let machine = identity.recognise_by_index(index.as_deref()).await?;
        let (library, reader, own) = (self.shots.library.clone(), reader.clone(), machine.clone());
        tokio::task::spawn_blocking(move || library.take_in(&reader, &own, index)).await.map_err(storage)??;
        let shots = self.shots.library.listed(&machine, limit).map_err(storage)?;
        let jobs = shots.into_iter().enumerate().map(|(age, (number, start, fetch, notes_due))| Job {
            number,
            fetch,
            notes_of: (notes_due || age < reach.notes).then_some(start),
        });
        Ok(Plan { machine, jobs: jobs.filter(|job| job.fetch || job.notes_of.is_some()).collect(), is_listed: true })
    }

    /// For a machine without an index. A stored shot counts only if it is the one last seen under its number.
    fn count_down(&self, machine: &MachineId, last: u32, limit: u32) -> anyhow::Result<Vec<Job>> {
        let seen = self.shots.machine.register.stamps(machine, last, limit)?;
        let seen: HashSet<_> = seen.into_iter().map(|stamp| (stamp.number, Some(stamp.start))).collect();
        let stored = self.shots.library.numbers_held(machine, last.saturating_sub(limit), last)?;
        let settled = stored.into_iter().filter(|shot @ (_, start)| start.is_none() || seen.contains(shot));
        let settled: HashSet<_> = settled.map(|(number, _)| number).collect();
        let wanted = (1..=last).rev().take(limit as usize).filter(|number| !settled.contains(number));
        Ok(wanted.map(|number| Job { number, fetch: true, notes_of: None }).collect())
    }

    /// For a tool, which goes on with what there is. It fails where an older shot could pass for the newest.
    /// The fetching goes on even if nobody waits for it any longer.
    pub async fn catch_up(self, reader: impl ShotReader, reach: Reach) -> Outcome<()> {
        detached(async move || {
            let plan = self.plan(&reader, reach).await?;
            let tally = self.fetch(&plan, || {}).await;
            let unlisted = tally.failed.into_iter().find(|_| !plan.is_listed);
            let unlisted =
                unlisted.map(|it| MachineError::Interrupted(format!("Shot {} was not fetched: {}", it.shot, it.error)));
            tally.stopped.or(unlisted).map_or(Ok(()), Err)
        })
        .await
    }

    /// Each shot is stored as it arrives, so the next run goes on where this one ends.
    pub async fn fetch(&self, plan: &Plan, progress: impl Fn()) -> Tally {
        let (mut tally, mut silences, mut gap) = (Tally::default(), 0, 0);
        for job in &plan.jobs {
            let outcome = self.work(&plan.machine, job, &mut tally).await;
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
        // What is not found now is looked for again with the next new shot.
        if tally.new > 0
            && tally.stopped.is_none()
            && tally.notes_unread.is_none()
            && let Err(error) = self.keep_profiles(&plan.machine).await
        {
            tracing::warn!("the profiles that the new shots ran were not read: {error}");
        }
        if !plan.is_listed
            && let Err(error) = self.shots.library.remember_gaps(&plan.machine, &tally.missing)
        {
            tally.stopped.get_or_insert(storage(error));
        }
        tally
    }

    async fn keep_profiles(&self, machine: &MachineId) -> Outcome<()> {
        self.shots.keep_profiles(self.shots.library.unprofiled(machine).map_err(storage)?).await
    }

    async fn work(&self, machine: &MachineId, job: &Job, tally: &mut Tally) -> Outcome<()> {
        let mut start = job.notes_of;
        if job.fetch {
            match self.shots.store(machine, job.number).await? {
                Some((kept, raw_start)) => {
                    tally.new += usize::from(kept.is_new);
                    start = Some(raw_start);
                }
                None => tally.no_trace.push(job.number),
            }
        }
        if start.is_some() && tally.notes_unread.is_none() {
            match self.notes.take_in(&Located { machine: machine.clone(), number: job.number, start }).await {
                Err(MachineError::Unreachable(why) | MachineError::Timeout(why) | MachineError::Interrupted(why)) => {
                    tally.notes_unread = Some(why);
                }
                outcome => drop(outcome?),
            }
        }
        Ok(())
    }
}
