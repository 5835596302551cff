use super::{Answer, EspressoAccess};
use crate::contract::{notes_write, profile_drafts, profile_write};
use demitasse_contract::machines::{NotesEdit, NotesOutcome, ProfileChange, ProfileOutcome};
use demitasse_contract::profile_reports::Problem;
use demitasse_machines::drafts;
use demitasse_machines::profiles::{self, Plan, Step};
use demitasse_sandbox::pure::profiles::CHECK;

impl EspressoAccess {
    /// Adds the validator's warnings here, so that a draft has them whoever proposes it.
    fn reviewed(&self, mut plan: Plan) -> Plan {
        const MOST_WARNINGS: usize = 20;
        if matches!(plan.step, Step::Delete) {
            return plan;
        }
        let asked = (plan.profile.text().into(), plan.readings.clone());
        let checked = self.guest.nested_call().run(&CHECK, asked).into_iter().flatten().flatten();
        let lines = checked.flat_map(|profile| profile.warnings).map(|Problem { field, message, .. }| {
            let line = if field.is_empty() { message } else { format!("{field}: {message}") };
            format!("{line:.500}").replace(char::is_control, " ")
        });
        plan.cautions.extend(lines.take(MOST_WARNINGS));
        plan
    }
}

impl profile_write::Host for EspressoAccess {
    fn apply(&mut self, change: ProfileChange) -> Answer<ProfileOutcome> {
        match profiles::needs_approval(&self.espresso.machine) {
            Ok(false) => {}
            Ok(true) => return profile_drafts::Host::propose(self, change, false, String::new()),
            Err(error) => return Ok(Err(error)),
        }
        let done = self.guest.wait_for(profiles::apply(self.visit.clone(), self.author.clone(), change))?;
        Ok(done.map(|plan| self.reviewed(plan).into_outcome(&self.espresso.machine)))
    }

    fn preview(&mut self, change: ProfileChange) -> Answer<ProfileOutcome> {
        let plan = self.guest.wait_for(profiles::plan(&self.visit, &change, false))?;
        Ok(plan.map(|plan| self.reviewed(plan).into_outcome(&self.espresso.machine)))
    }
}

impl profile_drafts::Host for EspressoAccess {
    fn propose(&mut self, change: ProfileChange, select: bool, reason: String) -> Answer<ProfileOutcome> {
        let plan = self.guest.wait_for(drafts::plan(&self.visit, &self.author, &change, select))?;
        Ok(plan
            .and_then(|plan| self.espresso.drafts.propose(&self.author, &change, self.reviewed(plan), select, &reason)))
    }
}

impl notes_write::Host for EspressoAccess {
    fn update(&mut self, shot: u32, edit: NotesEdit, send: bool) -> Answer<NotesOutcome> {
        match self.guest.wait_for(self.espresso.notes.clone().update(self.author.clone(), shot, edit, send))? {
            Ok(delivered) if send && delivered.undelivered.is_none() => self.ask_machine(async { Ok(delivered) }),
            other => Ok(other),
        }
    }

    fn update_elsewhere(&mut self, key: i64, edit: NotesEdit, send: bool) -> Answer<Option<NotesOutcome>> {
        self.guest.wait_for(self.espresso.notes.clone().update_elsewhere(self.author.clone(), key, edit, send))
    }
}
