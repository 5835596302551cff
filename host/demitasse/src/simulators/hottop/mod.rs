//! A Hottop that speaks the real frames: in this process as the `mock` driver, or on a pseudo-terminal.

#[cfg(unix)]
pub mod terminal;
mod thermal;

use std::io;
use std::time::{Duration, Instant};

use crate::roasting::hottop::Line;
use crate::roasting::hottop::frame::{self, Simulation, Splitter, Status};
use crate::roasting::policy::Controls;
use thermal::{Conditions, Thermal};

pub const FASTEST: u8 = 100;
const STATUS_EVERY: Duration = Duration::from_millis(100);

/// What can go wrong between a roaster and its program.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Trouble {
    /// It reports as usual, and obeys nothing.
    Deaf,
    /// It obeys, and reports nothing.
    Mute,
}

pub struct Simulator {
    trouble: Option<Trouble>,
    thermal: Thermal,
    controls: Controls,
    speed: u8,
    /// The bean probe's reading at which one batch pours itself in.
    charge_at_c: Option<f64>,
    splitter: Splitter,
    advanced: Instant,
    status_due: Instant,
    commanded: Option<Instant>,
}

impl Simulator {
    pub fn new(speed: u8, charge_at_c: Option<f64>) -> Self {
        let now = Instant::now();
        Self {
            trouble: None,
            thermal: Thermal::cold(Conditions::USUAL),
            controls: Controls::OFF,
            speed,
            charge_at_c,
            splitter: Splitter::default(),
            advanced: now,
            status_due: now,
            commanded: None,
        }
    }

    fn advance(&mut self) {
        let now = Instant::now();
        let seconds = (now - std::mem::replace(&mut self.advanced, now)).as_secs_f64() * f64::from(self.speed);
        self.thermal.advance(seconds, self.controls);
        if self.charge_at_c.take_if(|at_c| self.thermal.reading().bean_c >= *at_c).is_some() {
            self.thermal.pour();
        }
    }

    fn hear(&mut self, bytes: &[u8]) {
        for command in self.splitter.feed(bytes).into_iter().filter(frame::is_command) {
            self.advance();
            self.commanded = Some(self.advanced);
            if self.trouble != Some(Trouble::Deaf) {
                self.controls = frame::controls(&command);
            }
        }
    }
}

impl Line for Simulator {
    fn receive(&mut self) -> io::Result<Vec<u8>> {
        self.advance();
        if self.advanced < self.status_due || self.trouble == Some(Trouble::Mute) {
            return Ok(Vec::new());
        }
        self.status_due = (self.status_due + STATUS_EVERY / self.speed.into()).max(self.advanced);
        let reading = self.thermal.reading();
        let status = Status {
            controls: self.controls,
            bean: reading.bean_c.round() as u16,
            environment: reading.env_c.round() as u16,
            simulation: Some(Simulation { speed: self.speed, cracking: self.thermal.is_cracking() }),
        };
        Ok(status.encode().into())
    }

    /// The mock reports a change at once, so that nobody waits for it to be confirmed.
    fn send(&mut self, bytes: &[u8]) -> io::Result<()> {
        let before = self.controls;
        self.hear(bytes);
        if self.controls != before {
            self.status_due = self.advanced;
        }
        Ok(())
    }

    fn is_wire(&self) -> bool {
        false
    }

    fn beans_marked(&mut self) {
        self.charge_at_c = None;
        self.thermal.pour();
    }
}
