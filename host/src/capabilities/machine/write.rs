use super::Answer;
use crate::contract::machines::{NotesEdit, NotesOutcome, ProfileChange, ProfileOutcome};
use crate::contract::{notes_write, profile_drafts, profile_write};
use crate::machine::text::storable;
use crate::machine::{Author, drafts, notes, profiles};
use crate::sandbox::Guest;

fn author(guest: &Guest) -> Author {
    Author { component: guest.component.name.clone(), tool: guest.call.tool.to_string() }
}

impl profile_write::Host for Guest {
    fn apply(&mut self, change: ProfileChange) -> Answer<ProfileOutcome> {
        let author = author(self);
        self.finish_on_machine(async move |host| profiles::apply(host, &author, &change).await)
    }

    fn preview(&mut self, change: ProfileChange) -> Answer<ProfileOutcome> {
        self.wait_for(profiles::preview(&self.call.host, &change))
    }
}

impl profile_drafts::Host for Guest {
    fn propose(&mut self, change: ProfileChange, select: bool, reason: String) -> Answer<ProfileOutcome> {
        let author = author(self);
        self.finish_on_machine(async move |host| drafts::propose(host, &author, &change, select, &reason).await)
    }
}

impl notes_write::Host for Guest {
    fn update(&mut self, shot: u32, mut edit: NotesEdit, send: bool) -> Answer<NotesOutcome> {
        for text in [&mut edit.text, &mut edit.grind].into_iter().flatten() {
            *text = storable(text).into_owned();
        }
        let author = author(self);
        match self.finish_on_machine(async move |host| notes::update(host, &author, shot, &edit, send).await)? {
            Ok(delivered) if send && delivered.undelivered.is_none() => self.ask_machine(async { Ok(delivered) }),
            other => Ok(other),
        }
    }
}
