//! A shot with its report and what the library knows of it.

use demitasse_sdk::Named;
use demitasse_sdk::contract::shots::{Report, Shot};
use serde_json::{Value, json};

use crate::bindings::library::StoredShot;
use crate::bindings::machines::MachineError;
use crate::bindings::{machine_read, shot_diagnostics};
use crate::contact::Contact;
use crate::library::{keeps_notes, stored};
use crate::record::Record;
use crate::reply::Result;
use crate::stops;

pub struct Analysed {
    pub shot: Shot,
    pub report: Report,
    pub record: Record,
    /// The newer runs that `latest` passed over, each with the reason.
    pub skipped: Vec<String>,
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
