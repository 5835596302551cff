//! The shot library, as two grants.

use std::time::Instant;

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::{Capability, linking};
use crate::contract::{library_read, library_write};
use crate::sandbox::Guest;
use crate::shot_reader::Reader;
use demitasse_contract::figures::Figure;
use demitasse_contract::library::{Bag, Filter, Page, StoredShot};
use demitasse_contract::machines::{MachineError, NotesEdit};
use demitasse_machines::library::{Library, View, day};
use demitasse_machines::sync::Reach;
use demitasse_machines::{Outcome, storage};
use demitasse_settings::Area;

const MOST_TO_CATCH_UP: u32 = 50;
/// People type a shot's notes soon after it.
const NOTES_READ_AGAIN: usize = 3;

pub const CAPABILITIES: &[Capability] = &[
    Capability {
        interface: "library-read",
        allows: Some("read your shot library, with its notes"),
        area: Some(Area::Espresso),
        link: linking!(library_read),
    },
    Capability {
        interface: "library-write",
        allows: Some("fetch shots into your library, change their notes there and choose the current bag"),
        area: Some(Area::Espresso),
        link: linking!(library_write),
    },
];

type Answer<T> = wasmtime::Result<Outcome<T>>;

impl Guest {
    fn read_library<T>(&self, read: impl FnOnce(&Library) -> anyhow::Result<T>) -> Answer<T> {
        self.in_time()?;
        Ok(read(&self.call.host.espresso.library).map_err(storage))
    }

    /// If it is not known which machine the settings mean, every shot can still be found by its key.
    fn view_library<T>(&self, read: impl FnOnce(View) -> anyhow::Result<T>) -> Answer<T> {
        let presumed = self.call.host.espresso.machine.presumed().unwrap_or_default();
        self.read_library(|library| read(library.seen_from(presumed)))
    }

    fn write_library(&self, action: &str, target: &str, write: impl FnOnce() -> Outcome<()>) -> Answer<()> {
        self.in_time()?;
        let outcome = write();
        let verdict = outcome.as_ref().map_or_else(|error| format!("reject: {}", error.message()), |()| "allow".into());
        self.audit(action, target, &verdict);
        Ok(outcome)
    }
}

impl library_read::Host for Guest {
    fn analyse(&mut self) -> Answer<()> {
        // The margin lets the guest pass the error on.
        let until = Instant::now() + self.time_left().mul_f32(0.8);
        let in_time = || Instant::now() < until;
        let done = self.read_library(|library| library.analyse(&Reader(self.call.clone()), in_time))?;
        let unfinished = || MachineError::Timeout("The library is still being analysed; what is done is kept.".into());
        Ok(done.and_then(|()| in_time().then_some(()).ok_or_else(unfinished)))
    }

    fn find(&mut self, filter: Filter, offset: u32, limit: u32) -> Answer<Page> {
        self.view_library(|view| view.find(&filter, offset as usize, limit as usize))
    }

    fn newest(&mut self, filter: Filter, limit: u32) -> Answer<Vec<StoredShot>> {
        self.view_library(|view| view.newest(&filter, limit as usize))
    }

    fn get(&mut self, key: i64) -> Answer<Option<StoredShot>> {
        self.view_library(|view| view.get(key))
    }

    fn numbered(&mut self, number: u32) -> Answer<Option<StoredShot>> {
        self.in_time()?;
        Ok(self
            .call
            .host
            .espresso
            .machine
            .presumed()
            .and_then(|presumed| self.call.host.espresso.library.numbered(presumed, number)))
    }

    fn file(&mut self, key: i64) -> Answer<Option<Vec<u8>>> {
        self.read_library(|library| library.file(key))
    }

    fn coffees(&mut self) -> Answer<Vec<String>> {
        self.read_library(Library::coffees)
    }

    fn current_bag(&mut self) -> Answer<Option<Bag>> {
        self.read_library(Library::current_bag)
    }

    fn today(&mut self) -> wasmtime::Result<String> {
        Ok(day(Timestamp::now()))
    }

    fn local_time(&mut self, unix_s: i64) -> wasmtime::Result<Option<(String, i64)>> {
        let shown = |time: Timestamp| TimeZone::system().to_datetime(time).strftime("%F %R").to_string();
        Ok(Timestamp::from_second(unix_s).ok().map(|time| (shown(time), Timestamp::now().as_second() - unix_s)))
    }
}

impl library_write::Host for Guest {
    fn catch_up(&mut self, newest: u32) -> Answer<()> {
        let reach = Reach { shots: newest.min(MOST_TO_CATCH_UP) as usize, notes: NOTES_READ_AGAIN };
        let fetching = self.call.host.espresso.syncer.clone().catch_up(Reader(self.call.clone()), reach);
        // A slow machine must leave the library time to answer. The fetching goes on meanwhile.
        let patience = self.time_left() / 2;
        let slow =
            |_| MachineError::Timeout("The machine is slow, and its newest shots are still being fetched.".into());
        self.ask_machine(async {
            let outcome = tokio::time::timeout(patience, fetching).await.map_err(slow)?;
            outcome.map_err(|error| self.call.host.espresso.machine.explain_silence(error))
        })
    }

    fn annotate(&mut self, key: i64, edit: Option<NotesEdit>, extras: Vec<Figure>) -> Answer<()> {
        let write = || self.call.host.espresso.notes.annotate(key, edit.as_ref(), &extras);
        self.write_library("save library notes", &format!("shot L{key}"), write)
    }

    fn choose_bag(&mut self, bag: Bag) -> Answer<()> {
        let target = format!("{:.200}, bag {}", bag.coffee, bag.number);
        self.write_library("choose bag", &target, || self.call.host.espresso.library.choose_bag(&bag))
    }
}
