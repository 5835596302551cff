//! The journal's folders, each with a grant for reading and another for writing.

mod session;

use std::sync::Arc;

use wasmtime::Result;
use wasmtime::component::Resource;

use super::linking;
use crate::contract::documents::{self, DocumentError, Reader, Version, Writer};
use crate::contract::{coffees_read, coffees_write, knowledge_read, user_read, user_write};
use crate::journal::{Area, Journal};
use demitasse_sandbox::{Capability, Guest};
use demitasse_settings::Area::Espresso;
use demitasse_store::Author;
use session::Session;

pub const CAPABILITIES: &[Capability] = &[
    Capability { interface: "documents", allows: None, area: None, link: linking!(documents, documents) },
    Capability {
        interface: "coffees-read",
        allows: Some("read your coffee journal, its earlier versions included"),
        area: Some(Espresso),
        link: linking!(coffees_read, documents),
    },
    Capability {
        interface: "coffees-write",
        allows: Some("add, change and delete coffees in your journal (the earlier text is kept)"),
        area: Some(Espresso),
        link: linking!(coffees_write, documents),
    },
    Capability {
        interface: "user-read",
        allows: Some("read your setup, grind map and brewing insights, their earlier versions included"),
        area: Some(Espresso),
        link: linking!(user_read, documents),
    },
    Capability {
        interface: "user-write",
        allows: Some("change your setup, grind map and brewing insights (the earlier text is kept)"),
        area: Some(Espresso),
        link: linking!(user_write, documents),
    },
    Capability {
        interface: "knowledge-read",
        allows: Some("read the coffee guides, your own included"),
        area: None,
        link: linking!(knowledge_read, documents),
    },
];

type Outcome<T> = Result<Result<T, DocumentError>>;

/// A handle stands for its folder. A guest can hold only those that the host gave it.
fn handle<T: 'static>(area: Area) -> Resource<T> {
    Resource::new_own(area as u32)
}

fn area<T: 'static>(handle: &Resource<T>) -> Area {
    Area::ALL[handle.rep() as usize]
}

pub struct DocumentAccess {
    guest: Arc<Guest>,
    author: Author,
    session: Session,
}

impl DocumentAccess {
    pub fn new(guest: Arc<Guest>, author: Author, journal: Arc<Journal>) -> Self {
        Self { guest, author, session: Session::new(journal) }
    }

    pub fn commit(self) -> anyhow::Result<()> {
        self.session.commit(&self.author)
    }

    fn open_writer(&mut self, area: Area) -> Outcome<Resource<Writer>> {
        // The rest of the time is for telling the caller why.
        let patience = self.guest.time_left().mul_f32(0.8);
        Ok(self.session.lock(area, patience).map(|()| handle(area)))
    }

    fn stage(&mut self, area: Area, name: &str, text: Option<String>) -> Result<String, DocumentError> {
        let action = session::action(text.as_deref());
        self.session.stage(area, name, text).inspect_err(|error| {
            self.author.record(
                action,
                &format!("{}/{name}", area.name()),
                &format!("reject: {}", session::reason(error)),
            );
        })
    }
}

impl documents::Host for DocumentAccess {}

impl documents::HostReader for DocumentAccess {
    fn names(&mut self, reader: Resource<Reader>) -> Outcome<Vec<String>> {
        Ok(self.session.names(area(&reader)))
    }

    fn read(&mut self, reader: Resource<Reader>, name: String) -> Outcome<String> {
        Ok(self.session.read(area(&reader), &name))
    }

    fn show(&mut self, reader: Resource<Reader>, name: String) -> Outcome<String> {
        Ok(self.session.show(area(&reader), &name))
    }

    fn is_stale(&mut self, reader: Resource<Reader>, name: String) -> Result<bool> {
        Ok(self.session.is_stale(area(&reader), &name))
    }

    fn names_with_versions(&mut self, reader: Resource<Reader>) -> Outcome<Vec<String>> {
        Ok(self.session.past(area(&reader), |journal, folder| journal.history.names(folder)))
    }

    fn versions(&mut self, reader: Resource<Reader>, name: String) -> Outcome<Vec<Version>> {
        Ok(self.session.past(area(&reader), |journal, folder| journal.history.versions(folder, &name)))
    }

    fn read_version(&mut self, reader: Resource<Reader>, name: String, number: u32) -> Outcome<String> {
        let kept = self.session.past(area(&reader), |journal, folder| journal.history.text(folder, &name, number));
        Ok(kept.and_then(session::text))
    }

    fn drop(&mut self, _: Resource<Reader>) -> Result<()> {
        Ok(())
    }
}

impl documents::HostWriter for DocumentAccess {
    fn write(&mut self, writer: Resource<Writer>, name: String, text: String) -> Outcome<String> {
        Ok(self.stage(area(&writer), &name, Some(text)))
    }

    fn delete(&mut self, writer: Resource<Writer>, name: String) -> Outcome<()> {
        Ok(self.stage(area(&writer), &name, None).map(drop))
    }

    fn today(&mut self, _: Resource<Writer>) -> Result<String> {
        Ok(jiff::ZonedDateTime::now().date().to_string())
    }

    /// The lock outlives the handle, since the writes land only at the end of the call.
    fn drop(&mut self, _: Resource<Writer>) -> Result<()> {
        Ok(())
    }
}

impl coffees_read::Host for DocumentAccess {
    fn open(&mut self) -> Result<Resource<Reader>> {
        Ok(handle(Area::Coffees))
    }
}

impl user_read::Host for DocumentAccess {
    fn open(&mut self) -> Result<Resource<Reader>> {
        Ok(handle(Area::User))
    }
}

impl knowledge_read::Host for DocumentAccess {
    fn open(&mut self) -> Result<Resource<Reader>> {
        Ok(handle(Area::Knowledge))
    }
}

impl coffees_write::Host for DocumentAccess {
    fn open(&mut self) -> Outcome<Resource<Writer>> {
        self.open_writer(Area::Coffees)
    }
}

impl user_write::Host for DocumentAccess {
    fn open(&mut self) -> Outcome<Resource<Writer>> {
        self.open_writer(Area::User)
    }
}
