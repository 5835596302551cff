//! What the safety policy takes in and gives out.

/// The whole state that a roaster is told to be in. Heat and fan are percentages.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Controls {
    pub heat: u8,
    pub fan: u8,
    pub door: bool,
    pub drum: bool,
    /// The stirrer of the cooling tray.
    pub cooling: bool,
}

impl Controls {
    pub const OFF: Self = Self { heat: 0, fan: 0, door: false, drum: false, cooling: false };
    pub const HOLD: Self = Self { fan: 100, drum: true, ..Self::OFF };
    pub const STOP: Self = Self { cooling: true, ..Self::HOLD };
    pub const DROP: Self = Self { door: true, ..Self::STOP };
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reading {
    pub bean_c: f64,
    pub env_c: f64,
}

/// Why there is no reading.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blind {
    PortLost,
    Stale,
    Impossible,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limits {
    pub bean_c: f64,
    pub env_c: f64,
    pub unattended_s: f64,
}

impl Limits {
    /// The defaults. A setting can only lower them.
    pub const HIGHEST: Self = Self { bean_c: 230.0, env_c: 250.0, unattended_s: 20.0 * 60.0 };
}

/// What a roaster needs from the next process that opens its port.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Inheritance {
    /// It may be heating, or have hot beans in its drum.
    pub needs_holding: bool,
    pub cooling_s: f64,
}

impl Inheritance {
    pub fn is_nothing(self) -> bool {
        self == Self::default()
    }
}

/// What the roaster is being used for, as a person would say it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activity {
    Idle,
    Roasting,
    /// After a stop, and before a drop.
    Stopped {
        has_beans: bool,
    },
    /// Nobody was left with it, and it is held until it is cool.
    Held,
    Cooling,
    /// Cooling was asked to stop, and the fan or the drum runs on for now.
    RunningOn,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Command {
    /// A session starts. In a cold one the drum stops with the heat, and a marked charge is only pretended.
    Begin {
        cold: bool,
        limits: Limits,
    },
    Heat(i32),
    Fan(i32),
    /// A person lets the pilot steer, until anything else moves the roaster.
    Engage,
    Disengage,
    /// Heat and fan from the pilot.
    Steer(i32, i32),
    /// Heat and fan that get the pilot's verdict, and move nothing.
    Advise(i32, i32),
    /// The charge is marked, or that mark is withdrawn.
    BeansIn(bool),
    /// Any other mark.
    Note,
    Drop,
    StartCooling,
    StopCooling,
    /// Heat off until it is asked for again.
    Hold,
    /// Heat off for the rest of the session.
    Stop,
    /// A session ends without moving anything.
    Release,
    /// The process exits once the roaster is safe without it. One that is forced to cannot wait for a hot drum to cool.
    Leave {
        is_forced: bool,
    },
    /// Another process carries on at once.
    HandOver,
}

impl Command {
    /// Whether it counts as done only once the roaster reports the result.
    pub fn needs_confirming(self) -> bool {
        use Command::*;
        matches!(self, Heat(_) | Fan(_) | Drop | StartCooling | StopCooling | Hold | Stop | Leave { .. })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// The client of the process that owns the roaster.
    Client,
    OtherProcess,
    /// A detector or the host itself: no sign of a person.
    Automatic,
    /// No sign of a person either, and obeyed only while a person lets it steer.
    Pilot,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Allow,
    Clamp,
    Reject,
    Recovery,
    EmergencyStop,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::Allow => "allow",
            Self::Clamp => "clamp",
            Self::Reject => "reject",
            Self::Recovery => "recovery",
            Self::EmergencyStop => "emergency_stop",
        }
    }
}

/// A verdict and its reason, which is empty where there is nothing to explain.
pub type Ruling = (Verdict, &'static str);

/// What the roaster's side has to tell a person, unasked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alert {
    NearLimit,
    OverTemperature,
    NearlyUnattended,
    Unattended,
    Blind(Blind),
    Frozen,
    ReadingsBack,
    Disobeyed,
    Abandoned,
    SimulatedCrack,
}

impl Alert {
    /// Its verdict (`Allow` for a mere warning), its code and its message. Whether the heat went off is the
    /// roaster's to say: see [`heat_outcome`].
    pub fn describe(self) -> (Verdict, &'static str, &'static str) {
        use Verdict::{Allow, EmergencyStop, Recovery};
        match self {
            Self::NearLimit => (Allow, "near_limit", "A probe is within 10 °C of its limit. Lower the heat or drop."),
            Self::OverTemperature => (
                EmergencyStop,
                "over_temperature",
                "A probe reached its temperature limit. If beans are still in the drum, call drop_beans.",
            ),
            Self::NearlyUnattended => (
                Allow,
                "nearly_unattended",
                "Heat will soon go off as unattended. If a person is at the roaster, change the heat or the fan.",
            ),
            Self::Unattended => (EmergencyStop, "unattended", "The roaster was left unattended."),
            Self::Blind(Blind::PortLost) => (Recovery, "port_lost", "The roaster's port is lost. Check the cable."),
            Self::Blind(Blind::Stale) => {
                (Recovery, "stale_readings", "The roaster's readings have stopped. Check the cable.")
            }
            Self::Blind(Blind::Impossible) => (
                Recovery,
                "impossible_readings",
                "A probe reads outside 1-320 °C. Check the probes and roaster.temperature_unit.",
            ),
            Self::Frozen => {
                (Recovery, "frozen_readings", "Neither probe has moved in four minutes of high heat. Check the probes.")
            }
            Self::ReadingsBack => (Allow, "readings_back", "Readings are back. No heat is sent until it is asked for."),
            Self::Disobeyed => (
                Allow,
                "readback_mismatch",
                "The roaster reports another state than it was sent. Look at it, and switch it off if it is heating unasked.",
            ),
            Self::Abandoned => (Recovery, "abandoned", HELD),
            Self::SimulatedCrack => (Allow, "simulated_first_crack", "The simulated beans have begun to crack."),
        }
    }
}

/// Why the state that was sent is not confirmed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    PortLost,
    Silent,
    Reports(Controls),
}

impl Doubt {
    pub fn message(self) -> String {
        not_confirmed(&match self {
            Self::PortLost => "No command reaches the roaster.".into(),
            Self::Silent => "The roaster does not answer.".into(),
            Self::Reports(Controls { heat, fan, door, .. }) => format!(
                "The roaster does not report what it is sent, but heat {heat}%, fan {fan}% and the door {}.",
                if door { "open" } else { "shut" }
            ),
        })
    }
}

pub fn not_confirmed(cause: &str) -> String {
    format!("NOT confirmed. {}. {BY_HAND}", cause.trim_end_matches('.'))
}

/// What became of an automatic cut of the heat.
pub fn heat_outcome(verdict: Verdict, doubt: Option<Doubt>) -> String {
    match doubt {
        Some(doubt) => format!("Heat off is {}", doubt.message()),
        None if verdict == Verdict::Recovery => "Heat is off until asked for again.".into(),
        None => "Heat is off.".into(),
    }
}

pub const HELD: &str = "The roaster was left running, and beans may be in its drum. It is sent heat 0 and fan 100, with \
    the drum turning, until it is cool. Go and look at it; drop_beans lets the beans out.";
pub const BY_HAND: &str =
    "It may still be heating. Go to it: unplug USB, press ON/OFF until it lights, press ENTER/SAVE twice, then EJECT.";
