//! Which machine the settings mean, as far as that is known without asking it.

use super::register::{Address, Known, MachineId};
use crate::outcome::Outcome;
use demitasse_contract::machines::MachineError;

#[derive(Default)]
pub struct Presumed {
    /// The machine, and then what it was before each wipe. Empty if there is no telling.
    pub lineage: Vec<MachineId>,
    pub ground: Ground,
}

#[derive(Default, PartialEq)]
pub enum Ground {
    /// It was the last to answer at the address.
    SeenHere,
    /// None has answered at the address, and only this one at any other.
    OnlyOneKnown { last_host: String },
    /// None of its kind has answered anywhere.
    NoneKnown,
    /// None has answered at the address, and several have at others.
    #[default]
    SeveralKnown,
}

const SEVERAL_KNOWN: &str = "No machine has answered at this address before, and several have at others.";

impl Presumed {
    pub(super) fn among(known: &[Known], at: &Address) -> Self {
        let was_wiped = |machine: &&Known| known.iter().any(|other| other.follows.as_ref() == Some(&machine.id));
        let mut present: Vec<_> = known.iter().filter(|machine| !was_wiped(machine)).collect();
        if present.len() > 1 {
            // A number cannot mean a shot of one that has never had any.
            present.retain(|machine| machine.has_shots || machine.follows.is_some());
        }
        let (machine, ground) = match (known.iter().find(|machine| machine.is_here), &present[..]) {
            (Some(here), _) => (here, Ground::SeenHere),
            (None, [only]) => (
                *only,
                only.last_host.clone().map_or(Ground::NoneKnown, |last_host| Ground::OnlyOneKnown { last_host }),
            ),
            (None, _) if known.is_empty() => {
                return Self { lineage: vec![MachineId::first(at.kind.name)], ground: Ground::NoneKnown };
            }
            (None, _) => return Self::default(),
        };
        let earlier = |later: &&Known| known.iter().find(|other| Some(&other.id) == later.follows.as_ref());
        let lineage = std::iter::successors(Some(machine), earlier).take(known.len());
        Self { lineage: lineage.map(|machine| machine.id.clone()).collect(), ground }
    }

    pub fn machine(&self) -> Outcome<&MachineId> {
        self.lineage.first().ok_or_else(|| {
            MachineError::Refused(format!(
                "{SEVERAL_KNOWN} Switch the machine on or correct its address, or give a shot's library id."
            ))
        })
    }

    /// For a machine that did not answer: says whose shots the library will offer in its place.
    pub fn explain(&self, mut error: MachineError) -> MachineError {
        if let MachineError::Unreachable(why) | MachineError::Timeout(why) | MachineError::Interrupted(why) = &mut error
        {
            match &self.ground {
                Ground::OnlyOneKnown { last_host } => {
                    *why += &format!(" It is taken to be the one last seen at {last_host}.")
                }
                Ground::SeveralKnown => *why += &format!(" {SEVERAL_KNOWN}"),
                Ground::SeenHere | Ground::NoneKnown => {}
            }
        }
        error
    }
}
