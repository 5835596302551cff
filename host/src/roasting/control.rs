//! The command loop. Its thread touches the line, the policy and two unbounded channels, and nothing else:
//! no lock, no disk, no log line, no component.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use super::hottop::{Driver, Facts, frame};
use super::policy::{Alert, Blind, Command, Controls, EMPTYING_S, Limits, Policy, Reading, Ruling, Source, Verdict};

pub const THREAD_NAME: &str = "roaster";
const LONGEST_TICK: Duration = Duration::from_millis(25);
const FIRST_STATUS_WITHIN: Duration = Duration::from_secs(3);
/// The last state is repeated for this long, in case a frame is lost.
const FAREWELL: Duration = Duration::from_millis(700);
/// Bounds the wait for a lost port to come back and let the beans out.
const LONGEST_LEAVING: Duration = Duration::from_secs(20);
const SILENT: &str = "The port is open but no roaster answers. Switch the roaster on and check roaster.port.";

/// `E` is whatever the sender wants back with the ruling.
pub struct Order<E> {
    pub command: Command,
    pub source: Source,
    pub errand: E,
}

#[derive(Clone, Copy)]
pub struct Moment {
    /// On the roast's clock, from when the loop began.
    pub now_s: f64,
    pub controls: Controls,
    pub sight: Result<Reading, Blind>,
    pub facts: Facts,
    pub is_piloted: bool,
}

impl Moment {
    pub fn may_heat(&self) -> bool {
        self.controls.heat > 0 || self.is_piloted
    }
}

pub enum News<E> {
    Tick,
    Alert(Alert),
    Ruled(E, Ruling),
    Panicked,
}

pub struct Control<E> {
    driver: Driver,
    policy: Policy,
    orders: Receiver<Order<E>>,
    reports: Sender<(Moment, News<E>)>,
    /// Held back until the frame has gone out, so that a reply never runs ahead of the wire.
    unreported: Vec<(Moment, News<E>)>,
    /// A start that waits for the roaster's first status.
    starting: Option<Order<E>>,
    /// The first frame overrides the roaster's own panel, so none is sent before a command has been accepted.
    engaged: bool,
    began: Instant,
    ticked: Instant,
    now_s: f64,
    sight: Result<Reading, Blind>,
    leaving_since: Option<Instant>,
    /// When the loop last had a reason to go on.
    needed: Instant,
}

impl<E> Control<E> {
    pub fn new(driver: Driver, limits: Limits, orders: Receiver<Order<E>>, reports: Sender<(Moment, News<E>)>) -> Self {
        let now = Instant::now();
        Self {
            driver,
            policy: Policy::new(limits),
            orders,
            reports,
            unreported: Vec::new(),
            starting: None,
            engaged: false,
            began: now,
            ticked: now,
            now_s: 0.0,
            sight: Err(Blind::Stale),
            leaving_since: None,
            needed: now,
        }
    }

    /// Runs until the roaster is at rest or has been left. The first order must be in the channel already.
    pub fn run(mut self) {
        if catch_unwind(AssertUnwindSafe(|| self.serve())).is_err() {
            self.last_resort();
        }
    }

    fn serve(&mut self) {
        let mut pause = Duration::ZERO;
        loop {
            let order = self.orders.recv_timeout(pause);
            self.observe();
            match order {
                Ok(order) => self.take(order),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => {
                    self.rule(Command::Leave, Source::Automatic);
                    thread::sleep(pause);
                }
            }
            if let Some(order) = self.starting.take() {
                self.take(order);
            }
            pause = self.act();
            if self.is_done() {
                return;
            }
        }
    }

    fn observe(&mut self) {
        let now = Instant::now();
        self.sight = self.driver.listen(now);
        let elapsed_s = (now - std::mem::replace(&mut self.ticked, now)).as_secs_f64() * self.driver.speed();
        self.now_s += elapsed_s;
        for alert in [self.policy.observe(elapsed_s, self.sight), self.driver.news()].into_iter().flatten() {
            self.note(News::Alert(alert));
        }
    }

    fn take(&mut self, order: Order<E>) {
        let is_unheard = matches!(order.command, Command::Begin { .. }) && self.driver.facts.last.is_none();
        if is_unheard && self.starting.is_none() && self.began.elapsed() < FIRST_STATUS_WITHIN {
            self.starting = Some(order);
            return;
        }
        let ruling = if is_unheard { (Verdict::Reject, SILENT) } else { self.rule(order.command, order.source) };
        self.note(News::Ruled(order.errand, ruling));
    }

    fn rule(&mut self, command: Command, source: Source) -> Ruling {
        let ruling = self.policy.command(command, source);
        self.engaged |= ruling.0 != Verdict::Reject && command != Command::Leave;
        match command {
            Command::BeansIn(true) => self.driver.line.beans_marked(),
            Command::Leave => self.leaving_since = self.leaving_since.or(Some(self.ticked)),
            _ => {}
        }
        ruling
    }

    /// Sends what is due, reports, and returns how long the loop may sleep.
    fn act(&mut self) -> Duration {
        let controls = self.policy.controls();
        let until_due = if self.engaged { self.driver.speak(controls) } else { LONGEST_TICK };
        self.note(News::Tick);
        if !self.engaged || self.driver.has_tried(controls) {
            let facts = self.driver.facts;
            let mut reports = self.unreported.drain(..).map(|(moment, news)| (Moment { facts, ..moment }, news));
            let is_unheard = reports.any(|report| self.reports.send(report).is_err());
            drop(reports);
            if is_unheard {
                self.rule(Command::Leave, Source::Automatic);
            }
        }
        until_due.min(LONGEST_TICK).min(Duration::from_secs(1).div_f64(self.driver.speed()))
    }

    fn note(&mut self, news: News<E>) {
        self.unreported.push((self.moment(self.policy.controls()), news));
    }

    fn moment(&self, controls: Controls) -> Moment {
        Moment {
            now_s: self.now_s,
            controls,
            sight: self.sight,
            facts: self.driver.facts,
            is_piloted: self.policy.is_piloted(),
        }
    }

    fn is_done(&mut self) -> bool {
        let is_wired = self.engaged && self.driver.line.is_wire();
        let is_needed = match self.leaving_since {
            Some(since) => since == self.ticked || (self.policy.is_emptying() && since.elapsed() < LONGEST_LEAVING),
            None => !self.policy.is_at_rest(),
        };
        if is_needed || !self.unreported.is_empty() {
            self.needed = self.ticked;
        }
        match is_wired {
            true => self.ticked - self.needed >= FAREWELL,
            false => self.starting.is_none() && (!is_needed || self.leaving_since.is_some()),
        }
    }

    /// The policy and the driver can no longer be trusted, so the one state that is always safe is sent by hand.
    fn last_resort(&mut self) {
        let _ = self.reports.send((self.moment(Controls::DROP), News::Panicked));
        let began = Instant::now();
        while self.engaged && self.driver.line.is_wire() && began.elapsed().as_secs_f64() < EMPTYING_S {
            let _ = self.driver.line.send(&frame::command(Controls::DROP));
            thread::sleep(Duration::from_millis(300));
        }
    }
}

#[cfg(test)]
mod tests {
    use std::io;
    use std::sync::mpsc::channel;

    use super::*;
    use crate::roasting::hottop::Line;

    /// A hot roaster whose reading code panics once heat has been sent.
    struct Treacherous {
        frames: Sender<Vec<u8>>,
        is_heating: bool,
    }

    impl Line for Treacherous {
        fn receive(&mut self) -> io::Result<Vec<u8>> {
            assert!(!self.is_heating, "the panic under test");
            Ok(frame::Status { controls: Controls::OFF, bean: 150, environment: 180, simulation: None }.encode().into())
        }

        fn send(&mut self, frame: &[u8]) -> io::Result<()> {
            self.is_heating |= frame[10] > 0;
            self.frames.send(frame.to_vec()).map_err(io::Error::other)
        }
    }

    #[test]
    fn a_panic_in_the_loop_is_followed_by_the_drop_state() {
        let ((frames, sent), (orders, inbox), (reports, heard)) = (channel(), channel(), channel());
        let driver = Driver::new(Box::new(Treacherous { frames, is_heating: false }), None, Duration::from_millis(300));
        for command in [Command::Begin { cold: false }, Command::Heat(100)] {
            orders.send(Order { command, source: Source::Client, errand: () }).unwrap();
        }
        thread::spawn(|| Control::new(driver, Limits::HIGHEST, inbox, reports).run());

        let after_heat: Vec<_> = sent.iter().skip_while(|frame| frame[10] == 0).skip(1).take(2).collect();
        assert_eq!(after_heat.iter().map(|frame| (frame[10], frame[35])).collect::<Vec<_>>(), [(0, 0xBE); 2]);
        assert!(heard.iter().any(|(_, news)| matches!(news, News::Panicked)));
    }
}
