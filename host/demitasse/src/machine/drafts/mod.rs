//! Profile changes that wait for a person. Components can [`plan`] and [`propose`] them; only front doors can [`approve`].

mod book;
mod proposal;

use serde::Serialize;
use sha2::{Digest, Sha256};

pub use book::Book;

use super::outline::quoted;
use super::profiles::{self, Plan, Step, Visit};
use super::{Author, Outcome, storage, take_turn, try_turn};
use crate::host::Host;
use book::Entry;
use demitasse_contract::machines::{self, MachineError, ProfileChange, ProfileOutcome};
use proposal::Proposal;

const LONGEST_REASON: usize = 500;

#[derive(Serialize)]
pub struct Draft {
    pub id: u32,
    /// `waiting`, `approved`, `discarded` or `outdated`.
    pub status: String,
    pub created: String,
    pub title: String,
    /// A line for each difference, then one for each warning.
    pub changes: Vec<String>,
    /// The proposer's words, which nobody has checked.
    pub reason: String,
    pub component: String,
    pub machine: String,
    /// Why the last delivery failed.
    pub failure: Option<String>,
}

impl Draft {
    /// What a person reads before answering.
    pub fn text(&self) -> String {
        let mut lines = vec![format!("Draft {}: {}, on {}.", self.id, self.title, self.machine)];
        lines.extend(self.changes.iter().map(|change| format!("- {change}")));
        lines.extend(
            (!self.reason.is_empty()).then(|| format!("The reason that {} gives: {:?}", self.component, self.reason)),
        );
        lines.extend(self.failure.iter().map(|failure| format!("The last attempt failed: {failure}")));
        lines.join("\n")
    }
}

/// The right to approve what one [`offer`] showed. It cannot be copied, printed or stored, so it never
/// leaves this process and [`approve`] uses it up.
pub struct Token {
    draft: u32,
    content: [u8; 32],
}

/// The first step of a proposal. With `select`, a saved profile is also selected on approval.
pub async fn plan(host: &Host, visit: &Visit, author: &Author, change: &ProfileChange, select: bool) -> Outcome<Plan> {
    let refused = |error: &MachineError| profiles::audit_failure(host, author, change, error);
    profiles::plan(host, visit, change, select).await.inspect_err(refused)
}

/// Keeps what [`plan`] made of `change` as a draft.
pub fn propose(
    host: &Host,
    author: &Author,
    change: &ProfileChange,
    plan: Plan,
    select: bool,
    reason: &str,
) -> Outcome<ProfileOutcome> {
    let target = super::target(host)?;
    let Some(proposal) = Proposal::of(target, change, &plan, select) else {
        return Ok(ProfileOutcome { changed: false, ..plan.into_outcome(host) });
    };
    let (reason, stored) = (format!("{reason:.LONGEST_REASON$}"), serde_json::to_string(&proposal).map_err(storage)?);
    let entry = host.machine.drafts.add(&author.component, &reason, &stored).map_err(storage)?;
    let (id, title, changes) = (entry.id, proposal.title(), proposal.changes());
    author.audit(host, "draft", &format!("{id} ({title})"), "wait");
    let command = format!("demitasse approve {id}{}", if host.settings.demo { " --demo" } else { "" });
    Ok(ProfileOutcome { draft: Some(machines::Draft { id, title, changes, command }), ..plan.into_outcome(host) })
}

/// Oldest first.
pub fn waiting(host: &Host) -> Outcome<Vec<Draft>> {
    let entries = host.machine.drafts.waiting().map_err(storage)?;
    entries.into_iter().map(|entry| proposal(&entry).map(|proposal| shown(entry, &proposal))).collect()
}

/// A draft to show to a person, and the token for their yes.
pub fn offer(host: &Host, id: u32) -> Outcome<(Draft, Token)> {
    let entry = find(host, id)?;
    let (token, proposal) = (Token { draft: id, content: Sha256::digest(&entry.proposal).into() }, proposal(&entry)?);
    Ok((shown(entry, &proposal), token))
}

/// Sends the draft, and says what was done. `door` is where the person answered. Blocks on the disk and
/// must not be cut short: run it [`super::detached`].
pub async fn approve(host: &Host, token: Token, door: &str) -> Outcome<String> {
    let (id, person) = (token.draft, person_at(door));
    let outcome = deliver(host, token, &person).await;
    let verdict = outcome.as_ref().map_or_else(MachineError::verdict, |_| "allow".into());
    person.audit(host, "approve draft", &id.to_string(), &verdict);
    outcome
}

pub fn discard(host: &Host, id: u32, door: &str) -> Outcome<()> {
    let busy =
        || MachineError::Refused("A profile is being written, perhaps this draft. Try again in a moment.".into());
    let _turn = try_turn(host, "profiles")?.ok_or_else(busy)?;
    match find(host, id)?.status.as_str() {
        "approved" => Err(MachineError::Refused(format!("Draft {id} has been approved and sent already."))),
        _ => {
            host.machine.drafts.set(id, "discarded", None).map_err(storage)?;
            person_at(door).audit(host, "discard draft", &id.to_string(), "allow");
            Ok(())
        }
    }
}

async fn deliver(host: &Host, token: Token, person: &Author) -> Outcome<String> {
    // Held from reading the status to writing it, so that two approvals make one write.
    let _turn = take_turn(host, "profiles").await?;
    let (id, entry) = (token.draft, find(host, token.draft)?);
    if token.content != <[u8; 32]>::from(Sha256::digest(&entry.proposal)) {
        return Err(MachineError::Refused(format!("Draft {id} is not what was shown. Look at it again.")));
    }
    let proposal = proposal(&entry)?;
    let outdated = || {
        let label = quoted(&proposal.label);
        MachineError::Refused(format!(
            "The profile behind {label} has changed since draft {id} was made. Ask for a new draft."
        ))
    };
    match entry.status.as_str() {
        "waiting" => {}
        "approved" => return Ok(format!("Draft {id} was approved before. Nothing was written again.")),
        "outdated" => return Err(outdated()),
        _ => return Err(MachineError::Refused(format!("Draft {id} was discarded. Ask for a new draft."))),
    }
    let (status, outcome) = match send(host, &proposal, person).await {
        Ok(Sent::Done { side_effects }) => {
            let done = format!("Approved and done: {}.", proposal.title());
            ("approved", Ok([vec![done], side_effects].concat().join(" ")))
        }
        Ok(Sent::Outdated) => ("outdated", Err(outdated())),
        Err(error) => ("waiting", Err(error)),
    };
    host.machine.drafts.set(id, status, outcome.as_ref().err().map(MachineError::message)).map_err(storage)?;
    outcome
}

enum Sent {
    Done { side_effects: Vec<String> },
    Outdated,
}

async fn send(host: &Host, proposal: &Proposal, person: &Author) -> Outcome<Sent> {
    super::device_for(host, &proposal.target).await?;
    let (change, visit) = (proposal.change(), Visit::begin());
    let plan = match (profiles::plan(host, &visit, &change, proposal.selects_after_saving()).await, &change) {
        (Err(MachineError::ProfileNotFound(_)), ProfileChange::Delete(_)) => {
            return Ok(Sent::Done { side_effects: Vec::new() });
        }
        (Err(MachineError::ProfileNotFound(_)), _) => return Ok(Sent::Outdated),
        (plan, _) => plan?,
    };
    if !proposal.is_current(&plan) {
        return Ok(Sent::Outdated);
    }
    if !proposal.is_sent_by(&plan) {
        let message = "The draft was made under other limits or another mark. Approve it with the server's settings.";
        return Err(MachineError::Refused(message.into()));
    }
    let saved = profiles::carry_out(host, &visit, plan).await?;
    profiles::audit_success(host, person, &change, &saved);
    if proposal.selects_after_saving() && !saved.profile.selected {
        let selected =
            profiles::carry_out(host, &visit, Plan::on(&saved.profile, Step::Select)).await.map_err(|error| {
                MachineError::Device(format!("The profile is saved, but NOT selected. {}", error.message()))
            })?;
        profiles::audit_success(host, person, &ProfileChange::Select(saved.profile.id), &selected);
    }
    Ok(Sent::Done { side_effects: saved.side_effects })
}

fn person_at(door: &str) -> Author {
    Author { component: "person".into(), tool: door.into() }
}

fn find(host: &Host, id: u32) -> Outcome<Entry> {
    let missing =
        || MachineError::Invalid(format!("There is no draft {id}. `demitasse drafts` lists those that wait."));
    host.machine.drafts.get(id).map_err(storage)?.ok_or_else(missing)
}

fn proposal(entry: &Entry) -> Outcome<Proposal> {
    serde_json::from_str(&entry.proposal).map_err(storage)
}

fn shown(entry: Entry, proposal: &Proposal) -> Draft {
    let Entry { id, created, component, reason, status, failure, .. } = entry;
    let (title, mut changes, machine) = (proposal.title(), proposal.changes(), proposal.target.to_string());
    changes.extend(proposal.warnings.iter().map(|warning| format!("Warning: {warning}")));
    Draft { id, status, created, title, changes, reason, component, machine, failure }
}
