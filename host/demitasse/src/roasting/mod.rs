//! The roaster and its one timeline.
//!
//! A [`Request`] is checked against the order of a roast (`request`), ruled on by the safety `policy` and sent
//! by the command loop (`control`). The `keeper` puts what the loop reports on the `timeline`. Workers take it
//! from there to the disk and to components, among them the `pilot`, which sends requests of its own.
//! `guardian` and `client` notice when the process must let go, `attendance` when a client over HTTP has gone, and
//! `abandoned` when another process has ended without making the roaster safe.

pub mod abandoned;
pub mod attendance;
mod awake;
mod charge;
pub mod client;
pub mod config;
mod connection;
mod control;
mod entry;
pub mod follow;
mod guardian;
pub mod hottop;
mod in_use;
mod keeper;
mod link;
mod live_log;
pub mod logs;
pub mod native;
pub mod options;
#[cfg_attr(not(unix), path = "owner/alone.rs")]
pub mod owner;
pub mod pilot;
pub mod policy;
mod request;
mod senses;
mod session;
pub mod status;
pub mod timeline;
pub mod view;
mod worker;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use tokio::sync::watch;

pub use guardian::Stay;
pub use link::{post, submit};
pub use request::{Levels, Mark, Request, When};

use crate::components::Catalog;
use crate::sandbox::Call;
use attendance::Attendance;
use control::Moment;
use demitasse_contract::roast_sessions::{Receipt, RoasterError};
use demitasse_settings::Settings;
use demitasse_store::Write;
use link::Link;
use options::Options;
use policy::{Source, Verdict};
use session::Session;
use worker::Worker;

/// Follows the tool's name in a [`Call`] that another process asked for, and so shows in the audit log.
pub const FROM_ANOTHER_PROCESS: &str = " (from another process)";

/// If one of these fails in its component, the client has lost sight or control of the roast.
pub const LIVE_TOOLS: &[&str] = &[
    "get_roast_state",
    "wait_for_roast_event",
    "analyze_roast",
    "set_heat",
    "set_fan",
    "mark_beans_added",
    "mark_first_crack",
    "correct_roast_mark",
    "roast_pilot",
    "start_cooling",
    "stop_cooling",
];

pub type Outcome = Result<Receipt, RoasterError>;

#[derive(Default)]
pub struct Roasting {
    started_unix_s: f64,
    /// Whether this process stays with a roaster, and so may begin a session.
    is_resident: AtomicBool,
    link: Mutex<Option<Link>>,
    /// The command loop's latest report, while there is a link.
    moment: Mutex<Option<Moment>>,
    /// Ordinary commands go one at a time. A stop or a drop does not queue.
    turn: Mutex<()>,
    latest: Mutex<Option<Arc<Session>>>,
    label: Mutex<Option<(String, u32)>>,
    changes: watch::Sender<()>,
    attendance: Attendance,
    guardian: OnceLock<tokio::runtime::Handle>,
    // One worker for each thing that can block, so that none holds up another.
    disk: Worker,
    audit: Worker,
    log_lines: Worker,
    exports: Worker,
    detection: Worker,
    piloting: Worker,
}

impl Roasting {
    pub fn new() -> Self {
        Self { started_unix_s: timeline::unix_now_s(), ..Self::default() }
    }

    /// Whether this process holds the roaster.
    pub fn is_owner(&self) -> bool {
        self.link.lock().as_ref().is_some_and(Link::is_alive)
    }

    pub fn is_resident(&self) -> bool {
        self.is_resident.load(Ordering::SeqCst)
    }

    /// The components of the roast under way, if there is one.
    pub fn pinned_catalog(&self) -> Option<Arc<Catalog>> {
        self.open_session().map(|session| session.catalog.clone())
    }

    pub fn label_next(&self, origin: &str, roast_num: u32) {
        *self.label.lock() = Some((origin.to_owned(), roast_num));
    }

    fn latest(&self) -> Option<Arc<Session>> {
        self.latest.lock().clone()
    }

    fn open_session(&self) -> Option<Arc<Session>> {
        self.latest().filter(|session| !session.timeline.lock().closed)
    }

    /// Those of the roast under way, or else the files' as they are now.
    fn options(&self, settings: &Settings) -> Result<Arc<Options>, RoasterError> {
        self.open_session().map_or_else(|| load_options(settings), |session| Ok(session.options.clone()))
    }

    /// Logs without waiting, since stderr can block.
    fn warn(&self, line: String) {
        self.log_lines.run(move || tracing::warn!("{line}"));
    }
}

fn load_options(settings: &Settings) -> Result<Arc<Options>, RoasterError> {
    Options::load(settings).map(Arc::new).map_err(RoasterError::unavailable)
}

/// Names the settings that are wrong or mean nothing. It stops nothing: the other tools do not need them.
pub fn report_settings(settings: &Settings) {
    let problems = Options::load(settings).map_or_else(|error| vec![format!("{error:#}")], |all| all.config.warnings);
    problems.iter().for_each(|problem| tracing::warn!("{problem}"));
}

/// After a failure of something that the roast relies on. A roaster that is not heating is left as it is.
pub fn hold_heat(call: Call, cause: &str) {
    if call.host.roasting.latest().is_some_and(|session| session.device.lock().may_heat()) {
        post(&Caller::automatic(call), &Request::Hold(cause.to_owned()));
    }
}

/// For the keeper, which must not wait for the link.
fn post_hold(caller: Caller, cause: &str) {
    let hold = Request::Hold(cause.to_owned());
    std::thread::spawn(move || post(&caller, &hold));
}

/// Who asks, for the policy and for the logs.
#[derive(Clone)]
pub struct Caller {
    call: Call,
    component: String,
    source: Source,
}

impl Caller {
    pub fn new(call: &Call, component: &str) -> Self {
        let source = if call.tool.ends_with(FROM_ANOTHER_PROCESS) { Source::OtherProcess } else { Source::Client };
        Self { call: call.clone(), component: component.to_owned(), source }
    }

    /// The host or a detector, which is no sign of a person.
    pub fn automatic(call: Call) -> Self {
        Self { call, component: "host".into(), source: Source::Automatic }
    }

    fn audit(&self, action: String, session: Option<&Session>, (verdict, reason): (Verdict, &str)) {
        let Self { call, component, .. } = self.clone();
        let target = session.map_or_else(|| "roaster".to_owned(), |session| format!("roast {}", session.id));
        let verdict =
            if reason.is_empty() { verdict.name().to_owned() } else { format!("{}: {reason}", verdict.name()) };
        self.call.host.roasting.audit.run(move || {
            let (tool, action, target, verdict) = (&*call.tool, &*action, &*target, &*verdict);
            call.host.audit.record(&Write { component: &component, tool, action, target, verdict });
        });
    }
}
