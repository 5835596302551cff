//! Turns status frames into readings that can be trusted, and keeps the commands at their cadence.

use std::time::{Duration, Instant, SystemTime};

use super::Line;
use super::frame::{self, Frame, Splitter, Status};
use crate::roasting::policy::{Alert, Blind, Controls, Doubt, Reading};

/// How long a status counts as fresh, and how long the roaster has to report a new state.
pub const STALE_AFTER: Duration = Duration::from_secs(2);
/// A Hottop wants this long between commands.
const SHORTEST_GAP: Duration = Duration::from_millis(100);
const POSSIBLE_C: std::ops::RangeInclusive<f64> = 1.0..=320.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Celsius,
    Fahrenheit,
}

impl Unit {
    pub fn name(self) -> &'static str {
        match self {
            Self::Celsius => "celsius",
            Self::Fahrenheit => "fahrenheit",
        }
    }

    fn read(self, status: &Status) -> Option<Reading> {
        let celsius = |degrees: u16| match self {
            Self::Celsius => f64::from(degrees),
            Self::Fahrenheit => ((f64::from(degrees) - 32.0) / 1.8 * 10.0).round() / 10.0,
        };
        let (bean_c, env_c) = (celsius(status.bean), celsius(status.environment));
        (POSSIBLE_C.contains(&bean_c) && POSSIBLE_C.contains(&env_c)).then_some(Reading { bean_c, env_c })
    }
}

/// The state of the link, for people and for `hottop-validate`.
#[derive(Clone, Copy, Default)]
pub struct Facts {
    pub connected: bool,
    /// Unknown while `auto` has seen no usable frame.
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
}

pub struct Driver {
    pub line: Box<dyn Line>,
    pub facts: Facts,
    interval: Duration,
    splitter: Splitter,
    /// The last three possible readings, and when the newest came.
    recent: Option<([Reading; 3], Instant)>,
    /// When the newest status came, while it is fresh.
    heard: Option<Instant>,
    /// By the wall clock, which alone runs on while the computer sleeps.
    listened: SystemTime,
    sent: Option<(Frame, Instant)>,
    send_failed: bool,
    /// When the roaster last reported what it was sent.
    agreed: Instant,
    was_disobeying: bool,
    cracked: bool,
}

impl Driver {
    pub fn new(line: Box<dyn Line>, unit: Option<Unit>, interval: Duration) -> Self {
        Self {
            line,
            facts: Facts { connected: true, unit, ..Facts::default() },
            interval,
            splitter: Splitter::default(),
            recent: None,
            heard: None,
            listened: SystemTime::now(),
            sent: None,
            send_failed: false,
            agreed: Instant::now(),
            was_disobeying: false,
            cracked: false,
        }
    }

    /// Seconds of the roast's clock in a real one. Only our simulator makes it more than 1.
    pub fn speed(&self) -> f64 {
        self.facts.last.and_then(|status| status.simulation).map_or(1.0, |simulation| simulation.speed.into())
    }

    pub fn listen(&mut self, now: Instant) -> Result<Reading, Blind> {
        // What piled up while the process slept is not fresh, and the roaster may have ejected its beans since.
        let away = std::mem::replace(&mut self.listened, SystemTime::now()).elapsed();
        let was_away = self.line.is_wire() && away.is_ok_and(|away| away >= STALE_AFTER);
        let bytes = self.line.receive();
        self.facts.connected = bytes.is_ok() && !self.send_failed;
        for frame in self.splitter.feed(&bytes.unwrap_or_default()) {
            // Some adapters echo what they are sent.
            if !frame::is_command(&frame) {
                self.take_in(Status::decode(&frame), now);
            }
        }
        self.facts.read_errors = self.splitter.damaged;
        let is_stale = |at: Instant| was_away || !self.facts.connected || now - at >= STALE_AFTER;
        self.recent.take_if(|(_, at)| is_stale(*at));
        self.heard.take_if(|at| is_stale(*at));
        match self.recent {
            Some((readings, _)) => Ok(median(readings)),
            None if !self.facts.connected => Err(Blind::PortLost),
            None if !self.facts.last_was_possible && self.heard.is_some() => Err(Blind::Impossible),
            None => Err(Blind::Stale),
        }
    }

    fn take_in(&mut self, status: Status, now: Instant) {
        // Settled once: deciding frame by frame would pass off a broken Celsius probe as a cool Fahrenheit one.
        let fitting = || [Unit::Celsius, Unit::Fahrenheit].into_iter().find(|unit| unit.read(&status).is_some());
        self.facts.unit = self.facts.unit.or_else(fitting);
        let reading = self.facts.unit.and_then(|unit| unit.read(&status));
        if let Some(new) = reading {
            self.recent = Some((self.recent.map_or([new; 3], |([_, older, old], _)| [older, old, new]), now));
        }
        // A roaster that comes back has its usual time to catch up with what it missed.
        let is_back = self.heard.replace(now).is_none();
        self.facts.last = Some(status);
        self.facts.last_was_possible = reading.is_some();
        self.facts.packets += 1;
        self.facts.ignored_packets += u64::from(reading.is_none());
        self.facts.obeyed = self.sent.is_none_or(|(sent, _)| frame::controls(&sent) == status.controls);
        if self.facts.obeyed || is_back {
            self.agreed = now;
        }
    }

    /// The state in a fresh status.
    pub fn reported(&self) -> Option<Controls> {
        self.heard.and(self.facts.last).map(|status| status.controls)
    }

    /// `None` if a fresh status reports the state that was last sent.
    pub fn doubt(&self) -> Option<Doubt> {
        match self.reported() {
            _ if !self.facts.connected => Some(Doubt::PortLost),
            None => Some(Doubt::Silent),
            Some(reported) => (!self.facts.obeyed).then_some(Doubt::Reports(reported)),
        }
    }

    /// A doubt that is more than the roaster's usual delay.
    pub fn lasting_doubt(&self, now: Instant) -> Option<Doubt> {
        self.doubt().filter(|doubt| *doubt == Doubt::PortLost || self.unconfirmed_for(now) >= STALE_AFTER)
    }

    pub fn unconfirmed_for(&self, now: Instant) -> Duration {
        now - self.agreed
    }

    /// What the status frames show that a person should hear of, once each time.
    pub fn news(&mut self, now: Instant) -> Option<Alert> {
        let is_disobeying = matches!(self.lasting_doubt(now), Some(Doubt::Reports(_)));
        if !std::mem::replace(&mut self.was_disobeying, is_disobeying) && is_disobeying {
            return Some(Alert::Disobeyed);
        }
        let cracking = self.facts.last?.simulation?.cracking;
        (!std::mem::replace(&mut self.cracked, cracking) && cracking).then_some(Alert::SimulatedCrack)
    }

    /// Sends `controls` if a frame is due, and says how long it is until the next one.
    pub fn speak(&mut self, controls: Controls) -> Duration {
        if self.until_due(controls).is_zero() {
            let frame = frame::command(controls);
            self.send_failed = self.line.send(&frame).is_err();
            self.facts.connected &= !self.send_failed;
            self.facts.send_attempts += 1;
            self.facts.writes += u64::from(!self.send_failed);
            self.facts.obeyed &= self.has_tried(controls);
            self.sent = Some((frame, Instant::now()));
        }
        self.until_due(controls)
    }

    /// Whether `controls` have gone out, or been tried on a lost port.
    pub fn has_tried(&self, controls: Controls) -> bool {
        self.sent.is_some_and(|(sent, _)| sent == frame::command(controls))
    }

    fn until_due(&self, controls: Controls) -> Duration {
        let gap = match self.line.is_wire() {
            _ if self.has_tried(controls) && !self.send_failed => self.interval,
            true => SHORTEST_GAP,
            false => Duration::ZERO,
        };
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
