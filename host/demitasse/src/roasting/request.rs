//! What can be asked of the roaster, and whether the order of a roast allows it.
//! Safety is the policy's business: nothing here can hold up a stop or a drop.

use std::sync::Arc;

use super::options::Options;
use super::policy::{Command, POST_FAULT, Source};
use super::session::Session;
use super::timeline::{CHARGE, DROP, FAULT, FIRST_CRACK, Timeline};
use demitasse_contract::figures::Figure;
use demitasse_contract::roast_sessions::RoasterError;
use demitasse_settings::Settings;

const NO_ACTIVE_SESSION: &str = "No active roast session exists.";

#[derive(Clone)]
pub enum Request {
    Begin {
        cold: bool,
        options: Arc<Options>,
    },
    Heat(i32),
    Fan(i32),
    Mark(Mark),
    /// With the plan that the person was shown. Only `pilot::arming` makes this one.
    Arm {
        session_id: String,
        plan: String,
    },
    Disarm,
    Steer(Levels),
    Advise(Levels),
    Drop,
    StartCooling {
        expected: Option<String>,
    },
    StopCooling {
        expected: Option<String>,
    },
    Finalise {
        id: String,
    },
    /// Each of these two has its reason.
    Hold(String),
    Stop(String),
    Leave {
        reason: String,
        is_forced: bool,
    },
    HandOver,
}

#[derive(Clone)]
pub struct Levels {
    pub heat: i32,
    pub fan: i32,
    pub reason: String,
}

#[derive(Clone)]
pub struct Mark {
    pub kind: &'static str,
    pub when: When,
    pub payload: Vec<Figure>,
}

#[derive(Clone, Copy)]
pub enum When {
    Now,
    Ago(f64),
    /// On the session's clock. From a person, this is a correction.
    At(f64),
    /// The mark is withdrawn.
    Never,
}

impl When {
    pub fn time_s(self, now_s: f64) -> f64 {
        match self {
            Self::Now | Self::Never => now_s,
            Self::Ago(seconds) => now_s - seconds,
            Self::At(time_s) => time_s,
        }
    }
}

impl Request {
    /// With the settings as they are now, so that a limit lowered between two batches holds for the second.
    pub fn begin(settings: &Settings, cold: bool) -> Result<Self, RoasterError> {
        Ok(Self::Begin { cold, options: super::load_options(settings)? })
    }

    /// These go straight to the command loop, and wait for nothing on the way back.
    pub fn is_urgent(&self) -> bool {
        matches!(self, Self::Drop | Self::Hold(_) | Self::Stop(_) | Self::Leave { .. })
    }

    /// Nothing refuses these, and they need no session.
    pub fn cuts_heat(&self) -> bool {
        matches!(self, Self::Drop | Self::Stop(_) | Self::Heat(..=0))
    }

    /// Whether it is worth opening the port for.
    pub fn connects(&self) -> bool {
        self.cuts_heat() || matches!(self, Self::Begin { .. } | Self::StartCooling { .. })
    }

    pub fn describe(&self) -> String {
        match self {
            Self::Begin { .. } => "start session".into(),
            Self::Heat(percent) => format!("heat {percent}"),
            Self::Fan(percent) => format!("fan {percent}"),
            Self::Mark(Mark { kind, when: When::Never, .. }) => format!("withdraw {kind}"),
            Self::Mark(Mark { kind, .. }) => format!("mark {kind}"),
            Self::Arm { .. } => "arm the pilot".into(),
            Self::Disarm => "disarm the pilot".into(),
            Self::Steer(Levels { heat, fan, .. }) => format!("steer heat {heat}, fan {fan}"),
            Self::Advise(Levels { heat, fan, .. }) => format!("advise heat {heat}, fan {fan}"),
            Self::Drop => "drop".into(),
            Self::StartCooling { .. } => "start cooling".into(),
            Self::StopCooling { .. } => "stop cooling".into(),
            Self::Finalise { .. } => "finalise".into(),
            Self::Hold(_) => "heat off".into(),
            Self::Stop(_) => "emergency stop".into(),
            Self::Leave { .. } => "shut down".into(),
            Self::HandOver => "hand over to another process".into(),
        }
    }

    /// The command for the policy, or why the request is out of order.
    pub fn admit(&self, latest: Option<&Session>, source: Source) -> Result<Command, String> {
        let timeline = latest.filter(|_| !self.is_urgent()).map(|session| session.timeline.lock());
        let open = timeline.as_deref().filter(|timeline| !timeline.closed);
        let active = open.filter(|timeline| timeline.is_active());
        let has_beans_in = active.is_some_and(|timeline| timeline.mark(DROP).is_none());
        let is_latest = |id: &str| latest.is_some_and(|session| session.id == id);
        let refuse = |reason: &str| Err(reason.to_owned());
        match self {
            Self::Drop => Ok(Command::Drop),
            Self::Hold(_) => Ok(Command::Hold),
            Self::Stop(_) => Ok(Command::Stop),
            Self::Leave { is_forced, .. } => Ok(Command::Leave { is_forced: *is_forced }),

            Self::Begin { .. } | Self::HandOver if active.is_some() => {
                refuse("An active roast session already exists.")
            }
            Self::HandOver => Ok(Command::HandOver),
            Self::Begin { .. } if open.is_some() => refuse(POST_FAULT),
            Self::Begin { .. } if source != Source::Client => {
                refuse("Another Demitasse process holds the roaster. Try again once it has let go.")
            }
            Self::Begin { cold, options } => Ok(Command::Begin { cold: *cold, limits: options.limits }),

            Self::Heat(..=0) => Ok(Command::Heat(0)),
            Self::Disarm => Ok(Command::Disengage),
            Self::Heat(_) | Self::Fan(_) | Self::Arm { .. } | Self::Steer(_) | Self::Advise(_) if active.is_none() => {
                Err(no_active_session(open))
            }
            Self::Arm { session_id, .. } if is_latest(session_id) => Ok(Command::Engage),
            Self::Arm { .. } => refuse("That roast is over."),
            Self::Steer(levels) => Ok(Command::Steer(levels.heat, levels.fan)),
            Self::Advise(levels) => Ok(Command::Advise(levels.heat, levels.fan)),
            Self::Heat(percent) => match latest.and_then(|session| session.options.config.unusable_limit.as_ref()) {
                Some(warning) => {
                    Err(format!("{warning} Heat stays off until that is corrected and a new session is started."))
                }
                None => Ok(Command::Heat(*percent)),
            },
            Self::Fan(percent) => Ok(Command::Fan(*percent)),

            Self::StartCooling { expected: Some(id) } | Self::StopCooling { expected: Some(id) }
                if latest.is_some() && !is_latest(id) =>
            {
                refuse("Expected session is not the latest roast session.")
            }
            Self::StartCooling { .. } if has_beans_in => {
                refuse("Cooling can only start after beans are dropped. drop_beans works in any phase and starts it.")
            }
            Self::StartCooling { .. } => Ok(Command::StartCooling),
            Self::StopCooling { .. } if has_beans_in => {
                refuse("Cooling cannot stop before beans are dropped. Call drop_beans first.")
            }
            Self::StopCooling { .. } => Ok(Command::StopCooling),

            Self::Finalise { id }
                if active.is_some() && is_latest(id) && latest.is_some_and(|session| session.cold) =>
            {
                Ok(Command::Release)
            }
            Self::Finalise { .. } => refuse("Only the active cold characterisation session can be finalised."),

            Self::Mark(mark) => match latest.zip(timeline.as_deref()) {
                Some((session, timeline)) => mark.admit(session, timeline, source),
                None => refuse(NO_ACTIVE_SESSION),
            },
        }
    }
}

pub fn no_active_session(open: Option<&Timeline>) -> String {
    match open.and_then(|timeline| timeline.mark(FAULT)) {
        Some(_) => format!("{NO_ACTIVE_SESSION} The last one faulted: call drop_beans, then stop_cooling."),
        None => NO_ACTIVE_SESSION.into(),
    }
}

impl Mark {
    /// Whether it leaves a mark of its kind as it is.
    pub fn yields(&self, source: Source) -> bool {
        matches!(self.when, When::Now) || source == Source::Automatic
    }

    fn admit(&self, session: &Session, timeline: &Timeline, source: Source) -> Result<Command, String> {
        let (kind, phase) = (self.kind, timeline.phase());
        let is_correction = matches!(self.when, When::At(_) | When::Never) && source != Source::Automatic;
        let is_marked = timeline.mark(kind).is_some();
        if !is_correction && !timeline.is_active() {
            return Err(no_active_session(Some(timeline).filter(|timeline| !timeline.closed)));
        }
        if kind == FIRST_CRACK && source != Source::Automatic && !session.options.allow_manual_override {
            return Err("Manual first-crack override is disabled by configuration.".into());
        }
        if is_marked && self.yields(source) {
            return Ok(Command::Note);
        }
        if kind == DROP && (!is_marked || matches!(self.when, When::Never)) {
            return Err("Only drop_beans drops the beans. Afterwards the time of the drop can be moved.".into());
        }
        let allowed = if kind == CHARGE { "pre_roast" } else { "roasting" };
        if !is_correction && !is_marked && phase != allowed {
            return Err(format!("{kind} cannot be recorded while phase is {phase}; allowed phases: {allowed}."));
        }
        self.check_order(timeline)?;
        let is_in_drum = kind == CHARGE && !timeline.closed && timeline.mark(DROP).is_none();
        Ok(if is_in_drum { Command::BeansIn(!matches!(self.when, When::Never)) } else { Command::Note })
    }

    fn check_order(&self, timeline: &Timeline) -> Result<(), String> {
        let is_withdrawn = matches!(self.when, When::Never);
        let new_s = (!is_withdrawn).then(|| self.when.time_s(timeline.now_s));
        let time_of = |kind| if kind == self.kind { new_s } else { timeline.mark(kind).map(|event| event.time_s) };
        let marks = [CHARGE, FIRST_CRACK, DROP].map(time_of);
        if is_withdrawn && timeline.mark(self.kind).is_none() {
            return Err(format!("{} is not marked, so there is nothing to withdraw.", self.kind));
        }
        if let [None, Some(_), _] = marks {
            return Err("A first crack needs a charge before it. Correct the other mark first.".into());
        }
        let times = [0.0].into_iter().chain(marks.into_iter().flatten()).chain([timeline.now_s]);
        if times.is_sorted() {
            return Ok(());
        }
        Err(format!(
            "{} cannot be at {:.1} s. Charge, first crack and drop must be in that order, from 0 to {:.1} s.",
            self.kind,
            new_s.unwrap_or_default(),
            timeline.now_s
        ))
    }
}
