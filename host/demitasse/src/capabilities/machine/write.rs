use super::Answer;
use crate::contract::{notes_write, profile_drafts, profile_write};
use crate::pure::profiles::CHECK;
use crate::sandbox::Guest;
use demitasse_contract::machines::{NotesEdit, NotesOutcome, ProfileChange, ProfileOutcome};
use demitasse_contract::profile_reports::Problem;
use demitasse_machines::drafts;
use demitasse_machines::profiles::{self, Plan, Step};

impl Guest {
    /// Adds the validator's warnings here, so that a draft has them whoever proposes it.
    fn reviewed(&self, mut plan: Plan) -> Plan {
        const MOST_WARNINGS: usize = 20;
        if matches!(plan.step, Step::Delete) {
            return plan;
        }
        let asked = (plan.profile.text().into(), plan.readings.clone());
        let checked = self.call.on_behalf_of(self).run(&CHECK, asked).into_iter().flatten().flatten();
        let lines = checked.flat_map(|profile| profile.warnings).map(|Problem { field, message, .. }| {
            let line = if field.is_empty() { message } else { format!("{field}: {message}") };
            format!("{line:.500}").replace(char::is_control, " ")
        });
        plan.cautions.extend(lines.take(MOST_WARNINGS));
        plan
    }
}

impl profile_write::Host for Guest {
    fn apply(&mut self, change: ProfileChange) -> Answer<ProfileOutcome> {
        match profiles::needs_approval(&self.call.host.espresso.machine) {
            Ok(false) => {}
            Ok(true) => return profile_drafts::Host::propose(self, change, false, String::new()),
            Err(error) => return Ok(Err(error)),
        }
        let done = self.wait_for(profiles::apply(self.visit.clone(), self.author(), change))?;
        Ok(done.map(|plan| self.reviewed(plan).into_outcome(&self.call.host.espresso.machine)))
    }

    fn preview(&mut self, change: ProfileChange) -> Answer<ProfileOutcome> {
        let plan = self.wait_for(profiles::plan(&self.visit, &change, false))?;
        Ok(plan.map(|plan| self.reviewed(plan).into_outcome(&self.call.host.espresso.machine)))
    }
}

impl profile_drafts::Host for Guest {
    fn propose(&mut self, change: ProfileChange, select: bool, reason: String) -> Answer<ProfileOutcome> {
        let author = self.author();
        let plan = self.wait_for(drafts::plan(&self.visit, &author, &change, select))?;
        Ok(plan.and_then(|plan| {
            self.call.host.espresso.drafts.propose(&author, &change, self.reviewed(plan), select, &reason)
        }))
    }
}

impl notes_write::Host for Guest {
    fn update(&mut self, shot: u32, edit: NotesEdit, send: bool) -> Answer<NotesOutcome> {
        match self.wait_for(self.call.host.espresso.notes.clone().update(self.author(), shot, edit, send))? {
            Ok(delivered) if send && delivered.undelivered.is_none() => self.ask_machine(async { Ok(delivered) }),
            other => Ok(other),
        }
    }

    fn update_elsewhere(&mut self, key: i64, edit: NotesEdit, send: bool) -> Answer<Option<NotesOutcome>> {
        self.wait_for(self.call.host.espresso.notes.clone().update_elsewhere(self.author(), key, edit, send))
    }
}
