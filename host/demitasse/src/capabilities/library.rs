//! The shot library, as two grants.

use std::time::Instant;

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::{Capability, linking};
use crate::contract::{library_read, library_write};
use crate::host::Host;
use crate::library::query::{self, View};
use crate::library::{self, analysis, notes, numbers, sync};
use crate::machine::{self, Outcome, storage};
use crate::sandbox::Guest;
use demitasse_contract::figures::Figure;
use demitasse_contract::library::{Bag, Filter, Page, StoredShot};
use demitasse_contract::machines::{MachineError, NotesEdit};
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
    fn read_library<T>(&self, read: impl FnOnce(&Host) -> anyhow::Result<T>) -> Answer<T> {
        self.in_time()?;
        Ok(read(&self.call.host).map_err(storage))
    }

    /// If it is not known which machine the settings mean, every shot can still be found by its key.
    fn view_library<T>(&self, read: impl FnOnce(View) -> anyhow::Result<T>) -> Answer<T> {
        let lineage = machine::presumed(&self.call.host).unwrap_or_default().lineage;
        self.read_library(|host| read(View { library: &host.library, lineage }))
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
        let done = self.read_library(|_| analysis::refresh(&self.call, in_time))?;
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
        let library = &self.call.host.library;
        Ok(machine::presumed(&self.call.host).and_then(|presumed| {
            numbers::check_is_clear(library, &presumed, number)?;
            View { library, lineage: presumed.lineage }.numbered(number).map_err(storage)
        }))
    }

    fn file(&mut self, key: i64) -> Answer<Option<Vec<u8>>> {
        self.read_library(|host| library::file(host, key))
    }

    fn coffees(&mut self) -> Answer<Vec<String>> {
        self.read_library(|host| query::coffees(&host.library))
    }

    fn current_bag(&mut self) -> Answer<Option<Bag>> {
        self.read_library(|host| query::current_bag(&host.library))
    }

    fn today(&mut self) -> wasmtime::Result<String> {
        Ok(query::day(Timestamp::now()))
    }

    fn local_time(&mut self, unix_s: i64) -> wasmtime::Result<Option<(String, i64)>> {
        let shown = |time: Timestamp| TimeZone::system().to_datetime(time).strftime("%F %R").to_string();
        Ok(Timestamp::from_second(unix_s).ok().map(|time| (shown(time), Timestamp::now().as_second() - unix_s)))
    }
}

impl library_write::Host for Guest {
    fn catch_up(&mut self, newest: u32) -> Answer<()> {
        let call = self.call.clone();
        let reach = sync::Reach { shots: newest.min(MOST_TO_CATCH_UP) as usize, notes: NOTES_READ_AGAIN };
        // A slow machine must leave the library time to answer. The fetching goes on meanwhile.
        let patience = self.time_left() / 2;
        self.wait_for(async {
            let work = machine::detached(&self.call.host, async move |_| sync::catch_up(&call, reach).await);
            let slow =
                |_| MachineError::Timeout("The machine is slow, and its newest shots are still being fetched.".into());
            let outcome = tokio::time::timeout(patience, work).await.map_err(slow)?.map_err(storage)?;
            outcome.map_err(|error| machine::explain_silence(&self.call.host, error))?;
            machine::notes::deliver_now(&self.call.host).await;
            Ok(())
        })
    }

    fn annotate(&mut self, key: i64, edit: Option<NotesEdit>, extras: Vec<Figure>) -> Answer<()> {
        let write = || notes::annotate(&self.call.host, key, edit.as_ref(), &extras);
        self.write_library("save library notes", &format!("shot L{key}"), write)
    }

    fn choose_bag(&mut self, bag: Bag) -> Answer<()> {
        let target = format!("{:.200}, bag {}", bag.coffee, bag.number);
        self.write_library("choose bag", &target, || notes::choose_bag(&self.call.host, &bag))
    }
}
