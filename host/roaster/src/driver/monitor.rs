//! Turns a driver's statuses into readings that can be trusted, and keeps its commands at their cadence.

use std::time::{Duration, Instant, SystemTime};

use anyhow::Result;

use super::{Connection, Driver, Model, Status, Unit};
use crate::policy::{Alert, Controls, Doubt, NoReading, Reading};

/// How long a status counts as fresh, and how long the roaster has to report a new state.
pub const STALE_AFTER: Duration = Duration::from_secs(2);
const POSSIBLE_C: std::ops::RangeInclusive<f64> = 1.0..=320.0;

fn possible_reading(status: &Status, unit: Unit) -> Option<Reading> {
    let celsius = |degrees: f64| match unit {
        Unit::Fahrenheit => ((degrees - 32.0) / 1.8 * 10.0).round() / 10.0,
        _ => degrees,
    };
    let (bean_c, env_c) = (celsius(status.bean), celsius(status.environment));
    (POSSIBLE_C.contains(&bean_c) && POSSIBLE_C.contains(&env_c)).then_some(Reading { bean_c, env_c })
}

/// What has passed between the driver and the roaster.
#[derive(Clone, Copy, Default)]
pub struct Traffic {
    pub connected: bool,
    /// Unknown while `auto` has seen no usable status.
    pub unit: Option<Unit>,
    pub last: Option<Status>,
    pub last_was_possible: bool,
    pub packets: u64,
    pub ignored_packets: u64,
    pub read_errors: u64,
    pub send_attempts: u64,
    pub writes: u64,
    /// Whether the last status reported the state that was last sent.
    pub obeyed: bool,
    /// Whether the roaster has confirmed heat 0, and has neither been sent nor reported any heat since.
    pub is_heat_off: bool,
}

pub struct Monitor {
    pub driver: Box<dyn Driver>,
    pub traffic: Traffic,
    model: &'static Model,
    interval: Duration,
    /// The last three possible readings, and when the newest came.
    recent: Option<([Reading; 3], Instant)>,
    /// When the newest status came, while it is fresh.
    heard: Option<Instant>,
    /// By the wall clock, which alone runs on while the computer sleeps.
    last_read: SystemTime,
    /// Rounded as the roaster will report it.
    sent: Option<(Controls, Instant)>,
    send_failed: bool,
    /// When the roaster last reported what it was sent.
    agreed: Instant,
    was_disobeying: bool,
    cracked: bool,
}

impl Monitor {
    pub fn open(connection: &Connection) -> Result<Self> {
        let model = connection.model;
        let unit = Some(if model.is_real { connection.unit } else { Unit::Celsius }).filter(|unit| *unit != Unit::Auto);
        Ok(Self {
            driver: (model.open)(connection)?,
            traffic: Traffic { connected: true, unit, ..Traffic::default() },
            model,
            interval: Duration::from_secs_f64(connection.interval_s),
            recent: None,
            heard: None,
            last_read: SystemTime::now(),
            sent: None,
            send_failed: false,
            agreed: Instant::now(),
            was_disobeying: false,
            cracked: false,
        })
    }

    /// The same roaster, on another port. It has its usual time to confirm what it is sent there.
    pub fn replace_driver(&mut self, driver: Box<dyn Driver>) {
        (self.driver, self.send_failed, self.agreed) = (driver, false, Instant::now());
    }

    pub fn is_real(&self) -> bool {
        self.model.is_real
    }

    /// Seconds of the roast's clock in a real one. Only our simulator makes it more than 1.
    pub fn speed(&self) -> f64 {
        self.traffic.last.and_then(|status| status.simulation).map_or(1.0, |simulation| simulation.speed.into())
    }

    pub fn read(&mut self, now: Instant) -> Result<Reading, NoReading> {
        // What piled up while the process slept is not fresh, and the roaster may have ejected its beans since.
        let away = std::mem::replace(&mut self.last_read, SystemTime::now()).elapsed();
        let was_away = self.model.is_real && away.is_ok_and(|away| away >= STALE_AFTER);
        let statuses = self.driver.receive();
        self.traffic.connected = statuses.is_ok() && !self.send_failed;
        for status in statuses.unwrap_or_default() {
            self.take_in(status, now);
        }
        self.traffic.read_errors = self.driver.damaged();
        let is_stale = |at: Instant| was_away || !self.traffic.connected || now - at >= STALE_AFTER;
        self.recent.take_if(|(_, at)| is_stale(*at));
        self.heard.take_if(|at| is_stale(*at));
        match self.recent {
            Some((readings, _)) => Ok(median(readings)),
            None if !self.traffic.connected => Err(NoReading::PortLost),
            None if !self.traffic.last_was_possible && self.heard.is_some() => Err(NoReading::Impossible),
            None => Err(NoReading::Stale),
        }
    }

    fn take_in(&mut self, status: Status, now: Instant) {
        // Settled once: deciding frame by frame would pass off a broken Celsius probe as a cool Fahrenheit one.
        let fits = |unit: &Unit| possible_reading(&status, *unit).is_some();
        self.traffic.unit = self.traffic.unit.or_else(|| [Unit::Celsius, Unit::Fahrenheit].into_iter().find(fits));
        let reading = self.traffic.unit.and_then(|unit| possible_reading(&status, unit));
        if let Some(new) = reading {
            self.recent = Some((self.recent.map_or([new; 3], |([_, older, old], _)| [older, old, new]), now));
        }
        // A roaster that comes back has its usual time to catch up with what it missed.
        let is_back = self.heard.replace(now).is_none();
        self.traffic.last = Some(status);
        self.traffic.last_was_possible = reading.is_some();
        self.traffic.packets += 1;
        self.traffic.ignored_packets += u64::from(reading.is_none());
        self.traffic.obeyed = self.sent.is_none_or(|(sent, _)| sent == status.controls);
        self.traffic.is_heat_off = status.controls.heat == 0 && (self.traffic.is_heat_off || self.traffic.obeyed);
        if self.traffic.obeyed || is_back {
            self.agreed = now;
        }
    }

    /// The state in a fresh status.
    pub fn reported(&self) -> Option<Controls> {
        self.heard.and(self.traffic.last).map(|status| status.controls)
    }

    /// `None` if a fresh status reports the state that was last sent.
    pub fn doubt(&self) -> Option<Doubt> {
        match self.reported() {
            _ if !self.traffic.connected => Some(Doubt::PortLost),
            None => Some(Doubt::Silent),
            Some(reported) => (!self.traffic.obeyed).then_some(Doubt::Reports(reported)),
        }
    }

    /// A doubt that the roaster's usual delay does not explain.
    pub fn lasting_doubt(&self, now: Instant) -> Option<Doubt> {
        self.doubt().filter(|doubt| *doubt == Doubt::PortLost || self.unconfirmed_for(now) >= STALE_AFTER)
    }

    pub fn unconfirmed_for(&self, now: Instant) -> Duration {
        now - self.agreed
    }

    /// That the roaster has begun to disobey, or that simulated beans have begun to crack.
    pub fn new_alert(&mut self, now: Instant) -> Option<Alert> {
        let is_disobeying = matches!(self.lasting_doubt(now), Some(Doubt::Reports(_)));
        if !std::mem::replace(&mut self.was_disobeying, is_disobeying) && is_disobeying {
            return Some(Alert::Disobeyed);
        }
        let cracking = self.traffic.last?.simulation?.cracking;
        (!std::mem::replace(&mut self.cracked, cracking) && cracking).then_some(Alert::SimulatedCrack)
    }

    /// Sends `controls` if a frame is due, and says how long it is until the next one.
    pub fn send_if_due(&mut self, controls: Controls) -> Duration {
        if self.until_due(controls).is_zero() {
            self.send_failed = self.driver.send(controls).is_err();
            self.traffic.connected &= !self.send_failed;
            self.traffic.send_attempts += 1;
            self.traffic.writes += u64::from(!self.send_failed);
            self.traffic.obeyed &= self.has_tried(controls);
            self.traffic.is_heat_off &= controls.heat == 0;
            self.sent = Some(((self.model.rounded)(controls), Instant::now()));
        }
        self.until_due(controls)
    }

    /// Whether `controls` have gone out, or been tried on a lost port.
    pub fn has_tried(&self, controls: Controls) -> bool {
        self.sent.is_some_and(|(sent, _)| sent == (self.model.rounded)(controls))
    }

    fn until_due(&self, controls: Controls) -> Duration {
        let is_repeat = self.has_tried(controls) && !self.send_failed;
        let gap = if is_repeat { self.interval } else { self.model.shortest_gap };
        self.sent.map_or(Duration::ZERO, |(_, at)| gap.saturating_sub(at.elapsed()))
    }
}

/// One frame of noise in 256 passes the checksum, and must not eject a batch.
fn median(readings: [Reading; 3]) -> Reading {
    let middle = |[a, b, c]: [f64; 3]| a.min(b).max(a.max(b).min(c));
    Reading {
        bean_c: middle(readings.map(|reading| reading.bean_c)),
        env_c: middle(readings.map(|reading| reading.env_c)),
    }
}
