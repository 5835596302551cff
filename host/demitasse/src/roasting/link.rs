//! The one way to the roaster: a connection that is made on demand and let go when the roaster is at rest.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering;
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use super::connection::{self, Connection};
use super::control::{self, Control, Order};
use super::entry::Entry;
use super::in_use::Note;
use super::keeper::{Errand, Keeper};
use super::options::{HOTTOP, Options};
use super::owner::Claim;
use super::policy::{Command, Verdict, not_confirmed};
use super::request::{Request, no_active_session};
use super::{Caller, Outcome, guardian, owner};
use crate::host::Host;
use demitasse_contract::roast_sessions::RoasterError;

const ONE_SHOT: &str =
    "A session needs a process that stays with the roaster. Start it from a client of `demitasse serve`.";
const OTHER_ROASTER: &str =
    "The roaster's settings have changed, and the last batch is still cooling. Try again once its fan has stopped.";
/// How long a reply waits for its entry to reach the log, and for the exports of a session that has ended.
const LOG_PATIENCE: Duration = Duration::from_millis(500);
const EXPORT_PATIENCE: Duration = Duration::from_secs(3);
const RECORDING_PATIENCE: Duration = Duration::from_secs(2);
const CLOSING_PATIENCE: Duration = Duration::from_secs(30);
const HANDING_OVER_PATIENCE: Duration = Duration::from_secs(3);

pub struct Link {
    orders: mpsc::Sender<Order<Errand>>,
    /// Ends after the loop, once the port and the claim on the roaster have been given up.
    keeper: JoinHandle<()>,
    roaster: Arc<Options>,
}

impl Link {
    fn open(host: &Arc<Host>, first: Order<Errand>) -> Result<Self> {
        // The port has a lock of its own, so a stop need not fail for want of a socket.
        let claim = match owner::claim(host, guardian::start(host)?) {
            Err(_) if first.errand.request.cuts_heat() => None,
            claim => Some(claim?),
        };
        let connection = match &first.errand.request {
            Request::Begin { options, .. } => Connection::for_session(&host.settings, options.clone())?,
            _ => Connection::without_session(&host.settings)?,
        };
        Self::start(host, connection, claim, Some(first))
    }

    fn start(
        host: &Arc<Host>,
        connection: Connection,
        claim: Option<Claim>,
        first: Option<Order<Errand>>,
    ) -> Result<Self> {
        let Connection { roaster, driver, inheritance, keeps_note } = connection;
        let ((orders, inbox), (reports, heard)) = (mpsc::channel(), mpsc::channel());
        first.into_iter().for_each(|order| drop(orders.send(order)));
        let control = Control::new(driver, inheritance, inbox, reports);
        let looping = thread::Builder::new().name(control::THREAD_NAME.into()).spawn(|| control.run())?;
        let keeper = Keeper::new(host.clone(), roaster.clone(), keeps_note);
        let host = host.clone();
        let keeper = thread::spawn(move || {
            // If the keeper fails, the loop finds nobody listening and leaves the roaster safe.
            let _ = catch_unwind(AssertUnwindSafe(|| keeper.run(heard)));
            let _ = looping.join();
            *host.roasting.moment.lock() = None;
            drop(claim);
        });
        Ok(Self { orders, keeper, roaster })
    }

    /// Returns once the port is free. A loop that is still running takes this as the order to leave.
    fn close(self) {
        drop(self.orders);
        let _ = self.keeper.join();
    }

    pub fn is_alive(&self) -> bool {
        !self.keeper.is_finished()
    }
}

/// Connects to a roaster that was abandoned. The command loop holds it from its first frame.
pub fn open_to_hold(host: &Arc<Host>) -> Result<()> {
    ensure!(!host.settings.demo, "--demo touches no real roaster");
    let mut link = host.roasting.link.lock();
    if !link.as_ref().is_some_and(Link::is_alive) {
        // The port comes first, or a process that only tries a missing one would pass for its owner.
        let connection = Connection::without_session(&host.settings)?;
        let claim = owner::claim(host, guardian::start(host)?).ok();
        *link = Some(Link::start(host, connection, claim, None)?);
    }
    Ok(())
}

/// Passes a request through the order of a roast and the safety policy, and waits for the roaster to confirm it.
pub fn submit(caller: &Caller, request: Request) -> Outcome {
    let roasting = &caller.call.host.roasting;
    let turn = (!request.is_urgent()).then(|| roasting.turn.lock());
    if let Request::Begin { options, .. } = &request {
        make_way(&caller.call.host, options)?;
    }
    let began = Instant::now();
    let outcome = loop {
        match post(caller, &request).recv() {
            Ok(outcome) => break outcome,
            // The loop came to rest just as the order was sent. The next try finds it gone.
            Err(_) if began.elapsed() < CLOSING_PATIENCE => thread::sleep(Duration::from_millis(2)),
            Err(_) => break Err(RoasterError::Unavailable(not_confirmed("The command loop does not answer"))),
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

/// A process that is only cooling or holding the roaster gives it up to one that begins a session.
fn make_way(host: &Arc<Host>, options: &Options) -> Result<(), RoasterError> {
    if !host.roasting.is_resident() {
        return Ok(());
    }
    connection::check_session(&host.settings, options).map_err(RoasterError::unavailable)?;
    if host.roasting.is_owner() {
        return Ok(());
    }
    let runtime = guardian::start(host).map_err(RoasterError::unavailable)?;
    if let Some(answer) = runtime.block_on(owner::ask_to_hand_over(host)) {
        answer.map_err(RoasterError::Rejected)?;
        wait_while(|| owner::is_held(&host.settings.data), HANDING_OVER_PATIENCE);
    }
    Ok(())
}

/// [`submit`] without the waiting.
pub fn post(caller: &Caller, request: &Request) -> mpsc::Receiver<Outcome> {
    let (reply, outcome) = mpsc::channel();
    let session = caller.call.host.roasting.latest();
    let errand = Errand { caller: caller.clone(), request: request.clone(), reply: reply.clone() };
    let admitted = request.admit(session.as_deref(), caller.source).map_err(RoasterError::Rejected);
    let delivered = admitted.and_then(|command| deliver(Order { command, source: caller.source, errand }));
    let entry = Entry { session, moment: None, unconfirmed: None };
    let _ = match delivered {
        Ok(true) => Ok(()),
        Ok(false) if request.is_urgent() => reply.send(Err(RoasterError::NoSession(no_active_session(None)))),
        Ok(false) => reply.send(entry.record(caller, request, (Verdict::Allow, ""))),
        Err(error) => {
            let _ = entry.record(caller, request, (Verdict::Reject, error.message()));
            let unreached = request.cuts_heat().then(|| RoasterError::Unavailable(not_confirmed(error.message())));
            reply.send(Err(unreached.unwrap_or(error)))
        }
    };
    outcome
}

/// False where no roaster is connected and the order needs none.
fn deliver(mut order: Order<Errand>) -> Result<bool, RoasterError> {
    let host = order.errand.caller.call.host.clone();
    let mut link = host.roasting.link.lock();
    // Under the lock, so that no session slips in behind the order to leave.
    match &order.errand.request {
        Request::Leave { .. } => host.roasting.is_resident.store(false, Ordering::SeqCst),
        Request::Begin { .. } if !host.roasting.is_resident() => return Err(RoasterError::Rejected(ONE_SHOT.into())),
        Request::Begin { options, .. } => {
            let is_other = |link: &Link| link.is_alive() && !link.roaster.reaches_same_roaster(options);
            if link.as_ref().is_some_and(|link| is_other(link) && link.roaster.driver == HOTTOP) {
                return Err(RoasterError::Rejected(OTHER_ROASTER.into()));
            }
            link.take_if(|link| is_other(link)).into_iter().for_each(Link::close);
        }
        _ => {}
    }
    if let Some(open) = &*link {
        match open.orders.send(order) {
            Ok(()) => return Ok(true),
            Err(unsent) => order = unsent.0,
        }
    }
    link.take().into_iter().for_each(Link::close);
    let stops_cooling = order.command == Command::StopCooling;
    if order.errand.request.connects() || (stops_cooling && Note::read(&host.settings).is_some()) {
        *link = Some(Link::open(&host, order).map_err(RoasterError::unavailable)?);
        Ok(true)
    } else if stops_cooling {
        Err(RoasterError::Rejected(no_active_session(None)))
    } else {
        Ok(false)
    }
}

pub fn wait_until_closed(host: &Host, patience: Duration) {
    wait_while(|| host.roasting.is_owner(), patience);
    host.roasting.latest().inspect(|session| session.stop_senses(RECORDING_PATIENCE));
}

fn wait_while(holds: impl Fn() -> bool, patience: Duration) {
    let began = Instant::now();
    while holds() && began.elapsed() < patience {
        thread::sleep(Duration::from_millis(5));
    }
}
