//! A simulated Hottop: in this process as the `mock` driver, or speaking the real frames on a pseudo-terminal.

#[cfg(unix)]
pub mod terminal;
pub mod thermal;

use std::io;
use std::time::{Duration, Instant};

use demitasse_roaster::driver::{Driver, Model, Simulation, Status};
use demitasse_roaster::hottop;
use demitasse_roaster::policy::Controls;
use thermal::{Conditions, Thermal};

pub const FASTEST: u8 = 100;
const STATUS_EVERY: Duration = Duration::from_millis(100);

pub const MOCK: Model = Model {
    name: "mock",
    is_real: false,
    shortest_gap: Duration::ZERO,
    open: |connection| {
        let (speed, charge_at_c) = connection.mock.unwrap_or((1, None));
        Ok(Box::new(Simulator::new(speed, charge_at_c)))
    },
    ..hottop::MODEL
};

pub struct Simulator {
    thermal: Thermal,
    controls: Controls,
    speed: u8,
    /// The bean probe's reading at which one batch pours itself in.
    charge_at_c: Option<f64>,
    advanced: Instant,
    status_due: Instant,
}

impl Simulator {
    pub fn new(speed: u8, charge_at_c: Option<f64>) -> Self {
        let now = Instant::now();
        Self {
            thermal: Thermal::cold(Conditions::USUAL),
            controls: Controls::OFF,
            speed,
            charge_at_c,
            advanced: now,
            status_due: now,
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
}

impl Driver for Simulator {
    fn receive(&mut self) -> io::Result<Vec<Status>> {
        self.advance();
        if self.advanced < self.status_due {
            return Ok(Vec::new());
        }
        self.status_due = (self.status_due + STATUS_EVERY / self.speed.into()).max(self.advanced);
        let reading = self.thermal.reading();
        let status = Status {
            controls: self.controls,
            bean: reading.bean_c.round(),
            environment: reading.env_c.round(),
            simulation: Some(Simulation { speed: self.speed, cracking: self.thermal.is_cracking() }),
        };
        Ok(vec![status])
    }

    /// A change is reported at once, so that nobody waits for the mock to confirm it.
    fn send(&mut self, controls: Controls) -> io::Result<()> {
        self.advance();
        let controls = (MOCK.rounded)(controls);
        if controls != self.controls {
            (self.controls, self.status_due) = (controls, self.advanced);
        }
        Ok(())
    }

    fn beans_marked(&mut self) {
        self.charge_at_c = None;
        self.thermal.pour();
    }
}
