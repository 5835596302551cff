//! The one way to the roaster: a connection that is made on demand and let go when the roaster is at rest.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering;
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use anyhow::Result;

use super::control::{self, Control, Order};
use super::entry::Entry;
use super::keeper::{Errand, Keeper};
use super::options::{HOTTOP, Options};
use super::policy::{Command, Verdict};
use super::request::{Request, no_active_session};
use super::{Caller, Outcome, abandoned, guardian, owner};
use crate::contract::roast_sessions::RoasterError;
use crate::host::Host;

const ONE_SHOT: &str =
    "A session needs a process that stays with the roaster. Start it from a client of `demitasse serve`.";
/// How long a reply waits for its entry to reach the log, and for the exports of a session that has ended.
const LOG_PATIENCE: Duration = Duration::from_millis(500);
const EXPORT_PATIENCE: Duration = Duration::from_secs(3);
const RECORDING_PATIENCE: Duration = Duration::from_secs(2);
const CLOSING_PATIENCE: Duration = Duration::from_secs(30);

pub struct Link {
    orders: mpsc::Sender<Order<Errand>>,
    /// Ends after the loop, once the port and the claim on the roaster have been given up.
    keeper: JoinHandle<()>,
    pub options: Arc<Options>,
}

impl Link {
    fn open(host: &Arc<Host>, first: Order<Errand>) -> Result<Self> {
        let (named, is_urgent) = (Options::load(&host.settings), first.errand.request.is_urgent());
        // Never in a server, whose next session would take the real roaster for its mock.
        let is_rescue = is_urgent
            && !host.roasting.is_resident.load(Ordering::SeqCst)
            && !named.as_ref().is_ok_and(|named| named.driver == HOTTOP);
        let options = Arc::new(is_rescue.then(|| abandoned::options(&host.settings)).flatten().map_or(named, Ok)?);
        let guardian = guardian::start(host)?;
        // The port has a lock of its own, so a stop need not fail for want of a socket.
        let claim =
            owner::claim(host, guardian).map(Some).or_else(|error| if is_urgent { Ok(None) } else { Err(error) })?;
        let driver = options.connect()?;

        let ((orders, inbox), (reports, heard)) = (mpsc::channel(), mpsc::channel());
        let _ = orders.send(first);
        let control = Control::new(driver, options.limits, inbox, reports);
        let looping = thread::Builder::new().name(control::THREAD_NAME.into()).spawn(|| control.run())?;
        let keeper = Keeper::new(host.clone(), options.clone());
        let keeper = thread::spawn(move || {
            // If the keeper fails, the loop finds nobody listening and leaves the roaster safe.
            let _ = catch_unwind(AssertUnwindSafe(|| keeper.run(heard)));
            let _ = looping.join();
            drop(claim);
        });
        Ok(Self { orders, keeper, options })
    }

    pub fn is_alive(&self) -> bool {
        !self.keeper.is_finished()
    }
}

/// Passes a request through the order of a roast and the safety policy, and waits until the result has been sent.
pub fn submit(caller: &Caller, request: Request) -> Outcome {
    let roasting = &caller.call.host.roasting;
    let turn = (!request.is_urgent()).then(|| roasting.turn.lock());
    let began = Instant::now();
    let outcome = loop {
        match post(caller, &request).recv() {
            Ok(outcome) => break outcome,
            // The loop came to rest just as the order was sent. The next try finds it gone.
            Err(_) if began.elapsed() < CLOSING_PATIENCE => thread::sleep(Duration::from_millis(2)),
            Err(_) => break Err(RoasterError::Unavailable("The command loop does not answer.".into())),
        }
    };
    if matches!(request, Request::Finalise { .. }) && outcome.is_ok() {
        wait_until_closed(&caller.call.host, CLOSING_PATIENCE);
    }
    if let Some(turn) = turn {
        drop(turn);
        roasting.disk.settle(LOG_PATIENCE);
        if roasting.latest().is_some_and(|session| !session.timeline.lock().is_active()) {
            roasting.exports.settle(EXPORT_PATIENCE);
        }
    }
    outcome
}

/// [`submit`] without the waiting.
pub fn post(caller: &Caller, request: &Request) -> mpsc::Receiver<Outcome> {
    let (reply, outcome) = mpsc::channel();
    let session = caller.call.host.roasting.latest();
    let errand = Errand { caller: caller.clone(), request: request.clone(), reply: reply.clone() };
    let admitted = request.admit(session.as_deref(), caller.source).map_err(RoasterError::Rejected);
    let delivered = admitted.and_then(|command| deliver(Order { command, source: caller.source, errand }));
    let entry = Entry { session, moment: None, door_opened: false };
    let _ = match delivered {
        Ok(true) => Ok(()),
        Ok(false) if request.is_urgent() => reply.send(Err(RoasterError::NoSession(no_active_session(None)))),
        Ok(false) => reply.send(entry.record(caller, request, (Verdict::Allow, ""))),
        Err(error) => {
            let _ = entry.record(caller, request, (Verdict::Reject, error.message()));
            reply.send(Err(error))
        }
    };
    outcome
}

/// False where no roaster is connected and the order needs none.
fn deliver(mut order: Order<Errand>) -> Result<bool, RoasterError> {
    let host = order.errand.caller.call.host.clone();
    let mut link = host.roasting.link.lock();
    // Under the lock, so that no session slips in behind the order to leave.
    match order.command {
        Command::Leave => host.roasting.is_resident.store(false, Ordering::SeqCst),
        Command::Begin { .. } if !host.roasting.is_resident.load(Ordering::SeqCst) => {
            return Err(RoasterError::Rejected(ONE_SHOT.into()));
        }
        _ => {}
    }
    if let Some(open) = &*link {
        match open.orders.send(order) {
            Ok(()) => return Ok(true),
            Err(unsent) => order = unsent.0,
        }
    }
    if let Some(ended) = link.take() {
        let _ = ended.keeper.join();
    }
    if order.errand.request.connects() {
        *link = Some(Link::open(&host, order).map_err(RoasterError::unavailable)?);
        Ok(true)
    } else if order.command == Command::StopCooling {
        Err(RoasterError::Rejected(no_active_session(None)))
    } else {
        Ok(false)
    }
}

pub fn wait_until_closed(host: &Host, patience: Duration) {
    let began = Instant::now();
    while host.roasting.is_owner() && began.elapsed() < patience {
        thread::sleep(Duration::from_millis(5));
    }
    host.roasting.latest().inspect(|session| session.stop_senses(RECORDING_PATIENCE));
}
