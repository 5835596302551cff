use jiff::ZonedDateTime;
use jiff::civil::Date;

use super::Answer;
use crate::contract::machine_read;
use crate::machine::{Device, device, notes, profiles, shots};
use crate::sandbox::Guest;
use demitasse_contract::figures::Figure;
use demitasse_contract::machines::{KeptNote, Machine, ProbeStep, Profile, ProfileVersion};

impl machine_read::Host for Guest {
    fn describe(&mut self) -> Answer<Machine> {
        Ok(device(&self.call.host).map(Device::describe))
    }

    fn probe(&mut self) -> Answer<Vec<ProbeStep>> {
        self.wait_for(async {
            let steps = device(&self.call.host)?.probe().await;
            if steps.iter().all(|step| step.error.is_none()) {
                notes::deliver_now(&self.call.host).await;
            }
            Ok(steps)
        })
    }

    fn status(&mut self) -> Answer<Vec<Figure>> {
        self.ask_machine(async { Ok(self.visit.status(&self.call.host).await?.readings) })
    }

    fn firmware(&mut self) -> wasmtime::Result<Option<String>> {
        self.wait_for(async { device(&self.call.host).ok()?.firmware().await })
    }

    fn recognise(&mut self) -> Answer<()> {
        self.ask_machine(self.visit.recognise(&self.call.host))
    }

    fn last_shot(&mut self) -> Answer<Option<u32>> {
        self.ask_machine(async { device(&self.call.host)?.last_shot().await })
    }

    fn shot_index(&mut self) -> Answer<Option<Vec<u8>>> {
        self.ask_machine(shots::index(&self.call.host))
    }

    fn shot_file(&mut self, shot: u32) -> Answer<Vec<u8>> {
        self.ask_machine(shots::file(&self.call.host, shot))
    }

    fn profiles(&mut self) -> Answer<Vec<Profile>> {
        self.ask_machine(profiles::list(&self.call.host, &self.visit))
    }

    fn profile_versions(&mut self, id: Option<String>) -> Answer<Vec<ProfileVersion>> {
        self.in_time()?;
        Ok(profiles::history(&self.call.host, id.as_deref()))
    }

    fn notes(&mut self, shot: u32) -> Answer<Option<String>> {
        if !notes::has_record(&self.call.host, shot) {
            return self.ask_machine(notes::read(&self.call.host, shot));
        }
        let note = self.finish_on_machine(async move |host| notes::read(host, shot).await)?;
        self.ask_machine(async { note })
    }

    fn kept_notes(&mut self, shot: Option<u32>) -> wasmtime::Result<(Vec<KeptNote>, Vec<String>)> {
        self.in_time()?;
        Ok(notes::kept(&self.call.host, shot))
    }

    fn day_bounds(&mut self, day: String) -> wasmtime::Result<Option<(i64, i64)>> {
        Ok(day_bounds(&day, &ZonedDateTime::now()))
    }
}

fn day_bounds(day: &str, now: &ZonedDateTime) -> Option<(i64, i64)> {
    let date: Date = match day.trim().to_lowercase().as_str() {
        "today" => now.date(),
        "yesterday" => now.date().yesterday().ok()?,
        written => written.replace('/', "-").parse().ok()?,
    };
    let start = |date: Date| Some(date.to_zoned_datetime(now.time_zone().clone()).ok()?.timestamp().as_second());
    start(date).zip(start(date.tomorrow().ok()?))
}
