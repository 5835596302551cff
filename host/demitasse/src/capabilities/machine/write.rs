use super::Answer;
use crate::contract::{notes_write, profile_drafts, profile_write};
use crate::machine::profiles::{Plan, Step};
use crate::machine::{Author, drafts, notes, profiles};
use crate::pure::profiles::CHECK;
use crate::sandbox::Guest;
use demitasse_contract::machines::{NotesEdit, NotesOutcome, ProfileChange, ProfileOutcome};
use demitasse_contract::profile_reports::Problem;

fn author(guest: &Guest) -> Author {
    Author { component: guest.component.name.clone(), tool: guest.call.tool.to_string() }
}

impl Guest {
    /// Adds the validator's warnings here, so that a draft has them whoever proposes it.
    fn reviewed(&self, mut plan: Plan) -> Plan {
        const MOST_WARNINGS: usize = 20;
        if matches!(plan.step, Step::Delete) {
            return plan;
        }
        let asked = (plan.profile.document.to_string().into_bytes(), plan.readings.clone());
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
        match profiles::needs_approval(&self.call.host) {
            Ok(false) => {}
            Ok(true) => return profile_drafts::Host::propose(self, change, false, String::new()),
            Err(error) => return Ok(Err(error)),
        }
        let (author, visit) = (author(self), self.visit.clone());
        let done = self.finish_on_machine(async move |host| profiles::apply(host, &visit, &author, &change).await)?;
        Ok(done.map(|plan| self.reviewed(plan).into_outcome(&self.call.host)))
    }

    fn preview(&mut self, change: ProfileChange) -> Answer<ProfileOutcome> {
        let plan = self.wait_for(profiles::plan(&self.call.host, &self.visit, &change, false))?;
        Ok(plan.map(|plan| self.reviewed(plan).into_outcome(&self.call.host)))
    }
}

impl profile_drafts::Host for Guest {
    fn propose(&mut self, change: ProfileChange, select: bool, reason: String) -> Answer<ProfileOutcome> {
        let (host, author) = (&self.call.host, author(self));
        let plan = self.wait_for(drafts::plan(host, &self.visit, &author, &change, select))?;
        Ok(plan.and_then(|plan| drafts::propose(host, &author, &change, self.reviewed(plan), select, &reason)))
    }
}

impl notes_write::Host for Guest {
    fn update(&mut self, shot: u32, edit: NotesEdit, send: bool) -> Answer<NotesOutcome> {
        let author = author(self);
        match self.finish_on_machine(async move |host| notes::update(host, &author, shot, &edit, send).await)? {
            Ok(delivered) if send && delivered.undelivered.is_none() => self.ask_machine(async { Ok(delivered) }),
            other => Ok(other),
        }
    }

    fn update_elsewhere(&mut self, key: i64, edit: NotesEdit, send: bool) -> Answer<Option<NotesOutcome>> {
        let author = author(self);
        self.finish_on_machine(async move |host| notes::update_elsewhere(host, &author, key, &edit, send).await)
    }
}
