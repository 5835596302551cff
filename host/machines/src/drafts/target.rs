//! Which machine a draft is for.

use std::fmt;

use demitasse_contract::machines::MachineError;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::device::Kind;
use crate::drivers;
use crate::identity::{Ground, MachineId};
use crate::machine::Machine;
use crate::outcome::Outcome;

#[derive(Deserialize, Serialize)]
pub struct Target {
    #[serde(serialize_with = "write_kind", deserialize_with = "read_kind")]
    pub kind: &'static Kind,
    /// Under `--demo` there is none, since each process has a simulator of its own.
    origin: Option<String>,
    /// `None` in a draft from before machines were told apart.
    machine: Option<MachineId>,
}

impl Target {
    /// What a draft that is made now is for.
    pub fn of(machine: &Machine) -> Outcome<Self> {
        let (presumed, link) = (machine.presumed()?, machine.device()?.link());
        Ok(Self {
            kind: link.kind,
            origin: (!machine.settings.demo).then(|| format!("{}://{}", link.origin.scheme(), link.address())),
            machine: presumed.lineage.into_iter().next().filter(|_| presumed.ground == Ground::SeenHere),
        })
    }

    /// Fails unless `machine` is this one. A terminal seldom has the settings that the MCP client gave the server,
    /// so where they name no machine, the draft does.
    pub async fn check(&self, machine: &Machine) -> Outcome<()> {
        machine.device_or(self.kind, self.origin.as_deref())?;
        let named = Self::of(machine)?;
        // The person has read the draft's address, so another will do only if the machine has been seen there.
        let has_moved = self.machine.is_some() && named.machine == self.machine;
        if (named.kind.name, &named.origin) != (self.kind.name, &self.origin) && !has_moved {
            return Err(MachineError::Refused(format!(
                "The draft is for {self}, and the settings name {named}. If that is its new address, run \
                 `demitasse sync` and approve again."
            )));
        }
        match &self.machine {
            Some(own) if machine.identity()?.recognise().await? != *own => Err(MachineError::Refused(format!(
                "The draft was made for another machine than {named}, or before that was wiped. Ask for a new draft."
            ))),
            _ => Ok(()),
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match &self.origin {
            Some(origin) => write!(formatter, "the {} at {origin}", self.kind.title),
            None => write!(formatter, "the simulated {}", self.kind.title),
        }
    }
}

fn write_kind<S: Serializer>(kind: &Kind, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(kind.name)
}

fn read_kind<'a, D: Deserializer<'a>>(deserializer: D) -> Result<&'static Kind, D::Error> {
    let name = String::deserialize(deserializer)?;
    drivers::named(&name)
        .ok_or_else(|| D::Error::custom(format!("a draft is for an unknown kind of machine, '{name}'")))
}
