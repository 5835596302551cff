//! The command loop. Its thread touches the line, the policy and two unbounded channels, and nothing else:
//! no lock, no disk, no log line, no component.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use super::hottop::{Driver, Facts, STALE_AFTER, frame};
use super::policy::{
    Activity, Alert, Blind, COOLING_S, Command, Controls, Doubt, EMPTYING_S, Inheritance, Policy, Reading, Ruling,
    Source, Verdict,
};

pub const THREAD_NAME: &str = "roaster";
const LONGEST_TICK: Duration = Duration::from_millis(25);
const FIRST_STATUS_WITHIN: Duration = Duration::from_secs(3);
/// The last state is repeated for this long, in case a frame is lost.
const FAREWELL: Duration = Duration::from_millis(700);
/// How long a process that is leaving waits for a lost port, or for a roaster that has never answered.
const PATIENCE_WITH_NO_LINK: Duration = Duration::from_secs(20);
/// Commands may still reach one that has stopped answering, so it is sent them for as long as cooling takes.
const PATIENCE_WITH_NO_ANSWER: Duration = Duration::from_secs(COOLING_S as u64);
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
    /// What is being sent.
    pub controls: Controls,
    /// What the roaster last said that it is doing. While it obeys, this is `controls`, with the fan unrounded.
    pub reported: Controls,
    pub doubt: Option<Doubt>,
    pub sight: Result<Reading, Blind>,
    pub facts: Facts,
    pub activity: Activity,
    pub bequest: Inheritance,
    pub poured_ago_s: Option<f64>,
    pub is_piloted: bool,
}

impl Moment {
    pub fn may_heat(&self) -> bool {
        self.controls.heat > 0 || self.is_piloted
    }

    /// In whole seconds, rounded up.
    pub fn cooling_s(&self) -> f64 {
        self.bequest.cooling_s.ceil()
    }

    pub fn is_simulated(&self) -> bool {
        self.facts.last.is_some_and(|status| status.simulation.is_some())
    }
}

pub enum News<E> {
    Tick,
    Alert(Alert),
    Ruled(E, Ruling),
    Panicked,
}

pub struct Report<E> {
    pub moment: Moment,
    pub news: News<E>,
    /// Set if the news is of a change that the roaster did not report in time.
    pub unconfirmed: Option<Doubt>,
}

/// News that is held back, so that it never runs ahead of the wire or out of order.
struct Waiting<E> {
    news: News<E>,
    /// For a change that the roaster must confirm: when it was made, and how many statuses had come by then.
    change: Option<(Instant, u64)>,
}

pub struct Control<E> {
    driver: Driver,
    policy: Policy,
    orders: Receiver<Order<E>>,
    reports: Sender<Report<E>>,
    waiting: VecDeque<Waiting<E>>,
    /// A start that waits for the roaster's first status.
    starting: Option<Order<E>>,
    /// The first frame overrides the roaster's own panel, so none is sent before a command has been accepted.
    engaged: bool,
    began: Instant,
    ticked: Instant,
    now_s: f64,
    sight: Result<Reading, Blind>,
    leaving_since: Option<Instant>,
    is_handed_over: bool,
    /// When the loop last had a reason to go on.
    needed: Instant,
}

impl<E> Control<E> {
    pub fn new(
        driver: Driver,
        inheritance: Inheritance,
        orders: Receiver<Order<E>>,
        reports: Sender<Report<E>>,
    ) -> Self {
        let now = Instant::now();
        let mut control = Self {
            driver,
            policy: Policy::new(inheritance),
            orders,
            reports,
            waiting: VecDeque::new(),
            starting: None,
            engaged: !inheritance.is_nothing(),
            began: now,
            ticked: now,
            now_s: 0.0,
            sight: Err(Blind::Stale),
            leaving_since: None,
            is_handed_over: false,
            needed: now,
        };
        if inheritance.needs_holding {
            control.note_alert(Alert::Abandoned);
        }
        control
    }

    /// Runs until the roaster is at rest or has been left. A first order must be in the channel already.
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
                    self.rule(Command::Leave { is_forced: true }, Source::Automatic);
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
        if let Some(reported) = self.driver.reported() {
            self.policy.count_down(elapsed_s, reported);
        }
        for alert in [self.policy.observe(elapsed_s, self.sight), self.driver.news(now)].into_iter().flatten() {
            self.note_alert(alert);
        }
    }

    fn take(&mut self, order: Order<E>) {
        let is_unheard = matches!(order.command, Command::Begin { .. }) && self.driver.facts.last.is_none();
        if is_unheard && self.starting.is_none() && self.began.elapsed() < FIRST_STATUS_WITHIN {
            self.starting = Some(order);
            return;
        }
        let ruling = if is_unheard { (Verdict::Reject, SILENT) } else { self.rule(order.command, order.source) };
        self.note(News::Ruled(order.errand, ruling), ruling.0 != Verdict::Reject && order.command.needs_confirming());
    }

    fn rule(&mut self, command: Command, source: Source) -> Ruling {
        let ruling = self.policy.command(command, source);
        match command {
            _ if ruling.0 == Verdict::Reject => {}
            Command::Leave { .. } => self.leaving_since = self.leaving_since.or(Some(self.ticked)),
            Command::HandOver => self.is_handed_over = true,
            Command::BeansIn(true) if self.policy.has_beans() => self.driver.line.beans_marked(),
            _ => self.engaged = true,
        }
        ruling
    }

    fn note_alert(&mut self, alert: Alert) {
        self.note(News::Alert(alert), alert.describe().0 != Verdict::Allow);
    }

    fn note(&mut self, news: News<E>, needs_confirming: bool) {
        let change = (needs_confirming && self.engaged).then_some((self.ticked, self.driver.facts.packets));
        self.waiting.push_back(Waiting { news, change });
    }

    /// Sends what is due, reports, and returns how long the loop may sleep.
    fn act(&mut self) -> Duration {
        let controls = self.policy.controls();
        let until_due = if self.engaged { self.driver.speak(controls) } else { LONGEST_TICK };
        let is_sent = !self.engaged || self.driver.has_tried(controls);
        while is_sent
            && self.waiting.front().is_some_and(|first| self.is_settled(first))
            && let Some(Waiting { news, change }) = self.waiting.pop_front()
        {
            self.report(news, change.and(self.driver.doubt()));
        }
        self.report(News::Tick, None);
        if !self.waiting.is_empty() && !self.driver.line.is_wire() {
            return Duration::ZERO;
        }
        until_due.min(LONGEST_TICK).min(Duration::from_secs(1).div_f64(self.driver.speed()))
    }

    /// Whether the roaster has confirmed it, or has had its time.
    fn is_settled(&self, waiting: &Waiting<E>) -> bool {
        let Some((made, packets)) = waiting.change else { return true };
        match self.driver.doubt() {
            None => self.driver.facts.packets > packets || !self.driver.line.is_wire(),
            Some(Doubt::PortLost) => true,
            Some(Doubt::Silent) if self.driver.unconfirmed_for(self.ticked) >= STALE_AFTER => true,
            Some(_) => self.ticked - made >= STALE_AFTER,
        }
    }

    fn report(&mut self, news: News<E>, unconfirmed: Option<Doubt>) {
        let report = Report { moment: self.moment(self.policy.controls()), news, unconfirmed };
        if self.reports.send(report).is_err() {
            self.rule(Command::Leave { is_forced: true }, Source::Automatic);
        }
    }

    fn moment(&self, controls: Controls) -> Moment {
        let facts = self.driver.facts;
        let is_obeyed = facts.obeyed && self.driver.has_tried(controls);
        Moment {
            now_s: self.now_s,
            controls,
            reported: facts.last.filter(|_| !is_obeyed).map_or(controls, |status| status.controls),
            doubt: self.driver.lasting_doubt(self.ticked),
            sight: self.sight,
            facts,
            activity: self.policy.activity(),
            bequest: self.policy.bequest(),
            poured_ago_s: self.policy.poured_ago_s(),
            is_piloted: self.policy.is_piloted(),
        }
    }

    fn is_done(&mut self) -> bool {
        let is_answering = self.starting.is_some() || !self.waiting.is_empty();
        let is_wired = self.engaged && self.driver.line.is_wire();
        let is_heating = self.driver.reported().is_some_and(|reported| reported.heat > 0);
        let is_needed = self.policy.is_needed() || is_heating;
        if is_answering || (is_needed && !self.has_given_up()) {
            self.needed = self.ticked;
        }
        match is_wired {
            _ if is_answering => false,
            _ if self.is_handed_over => true,
            true => self.ticked - self.needed >= FAREWELL,
            false => !self.policy.is_needed() || self.leaving_since.is_some(),
        }
    }

    fn has_given_up(&self) -> bool {
        let has_link = self.driver.facts.connected && self.driver.facts.last.is_some();
        let patience = if has_link { PATIENCE_WITH_NO_ANSWER } else { PATIENCE_WITH_NO_LINK };
        let in_vain = |since: Instant| self.driver.unconfirmed_for(self.ticked).min(self.ticked - since);
        self.leaving_since.is_some_and(|since| in_vain(since) >= patience)
    }

    /// The policy and the driver can no longer be trusted, so the one state that is always safe is sent by hand.
    fn last_resort(&mut self) {
        let moment = self.moment(Controls::DROP);
        let moment = Moment { bequest: Inheritance { needs_holding: true, ..moment.bequest }, ..moment };
        let _ = self.reports.send(Report { moment, news: News::Panicked, unconfirmed: None });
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
    use crate::roasting::policy::Limits;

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
        for command in [Command::Begin { cold: false, limits: Limits::HIGHEST }, Command::Heat(100)] {
            orders.send(Order { command, source: Source::Client, errand: () }).unwrap();
        }
        thread::spawn(|| Control::new(driver, Inheritance::default(), inbox, reports).run());

        let after_heat: Vec<_> = sent.iter().skip_while(|frame| frame[10] == 0).skip(1).take(2).collect();
        assert_eq!(after_heat.iter().map(|frame| (frame[10], frame[35])).collect::<Vec<_>>(), [(0, 0xBE); 2]);
        assert!(heard.iter().any(|report| matches!(report.news, News::Panicked)));
    }
}
