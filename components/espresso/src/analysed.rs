//! A shot with its report and what the library knows of it.

use demitasse_sdk::Named;
use demitasse_sdk::contract::shots::{Report, Shot};

use crate::bindings::library::{Analysis, StoredShot, Summary};
use crate::bindings::machines::MachineError;
use crate::bindings::{machine_read, shot_diagnostics};
use crate::contact::Contact;
use crate::library::{self, keeps_notes};
use crate::reply::Result;
use crate::stops;

pub struct Analysed {
    pub shot: Shot,
    pub report: Report,
    /// Its analysis is that of `shot` and `report`.
    pub stored: StoredShot,
    /// The newer runs that `latest` passed over, each with the reason.
    pub skipped: Vec<String>,
}

pub fn analyse(mut shot: Shot, mut stored: StoredShot, contact: &mut Contact) -> Analysed {
    let mut report = shot_diagnostics::diagnose(&shot);
    if !stored.has_file {
        let why = contact.library_fault.as_deref().unwrap_or("`demitasse doctor` checks the data folder.");
        shot.warnings.push(format!("This shot could not be stored in the library. {why}"));
    }
    // An old log does not say why it ended. Where that is in doubt, the profile's stops settle it.
    let ended_by = report.group("run").and_then(|run| run.figures.text("ended_by"));
    let in_doubt = ended_by == Some("unknown") && shot.details.flag("weight_stop_armed") == Some(true);
    if in_doubt && stored.number.is_some() && stops::add(&mut shot, contact) {
        report = shot_diagnostics::diagnose(&shot);
    }
    let findings = report.findings.iter().map(|finding| finding.name.clone()).collect();
    stored.analysis =
        Analysis::Made(Summary { details: shot.details.clone(), groups: report.groups.clone(), findings });
    Analysed { shot, report, stored, skipped: Vec::new() }
}

impl Analysed {
    /// Takes in what a person has typed on the machine. Without it the shot can still be judged.
    pub fn read_notes(&mut self, contact: &mut Contact) -> Result<()> {
        let number = self.stored.number.filter(|_| keeps_notes());
        let answer = number.map(|number| contact.ask(|| machine_read::notes(number)));
        if let Some(Err(MachineError::Device(why))) = &answer {
            self.shot.warnings.push(format!("Its notes could not be read. {why}"));
        }
        if self.stored.has_file {
            self.stored = StoredShot { analysis: self.stored.analysis.clone(), ..library::stored(self.stored.key)? };
        } else if let Some(Ok(Some(notes))) = answer
            && notes.document.is_some()
        {
            (self.stored.coffee, self.stored.notes) = (notes.coffee.clone(), notes);
        }
        Ok(())
    }

    /// Finds its target weight in the profile on the machine, if the log lacks it.
    pub fn read_target(&mut self, contact: &mut Contact) {
        if self.stored.number.is_some()
            && stops::add(&mut self.shot, contact)
            && let Analysis::Made(summary) = &mut self.stored.analysis
        {
            summary.details.clone_from(&self.shot.details);
        }
    }
}
