//! The safety policy: a state machine with no clock, no I/O and no knowledge of sessions.
//! [`Policy::controls`] is the only source of what is sent to a roaster. `docs/roaster-safety.md` has it as tables.

mod pilot;
mod terms;
#[cfg(test)]
mod tests;

pub use terms::*;

/// From here up, beans in a still drum scorch.
const HOT_C: f64 = 60.0;
/// How long the door stays open, with the drum turning, to let hot beans out.
pub const EMPTYING_S: f64 = 15.0;
const WARNING_MARGIN_C: f64 = 10.0;
/// A warning is repeated only after the probe has been this much further from its limit.
const WARNING_RESET_C: f64 = 3.0;
const WARNING_SHARE_OF_UNATTENDED: f64 = 0.9;
const FROZEN_HEAT: u8 = 80;
const FROZEN_S: f64 = 240.0;
/// A bean probe that falls `POUR_C` further than a drum can cool has met beans, marked or not.
const FASTEST_COOLING_C_PER_S: f64 = 0.3;
const POUR_C: f64 = 6.0;
const OUT_OF_RANGE: Ruling = (Verdict::Clamp, "A level is kept between 0 and 100.");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Mode {
    /// No session, or its beans are out.
    Resting,
    /// The only mode with heat.
    Armed {
        cold: bool,
    },
    Stopped,
    Leaving,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Load {
    Unknown,
    Beans,
    Empty,
}

#[derive(Clone, Debug)]
pub struct Policy {
    limits: Limits,
    mode: Mode,
    load: Load,
    wanted: Controls,
    /// The last good one, however old.
    reading: Option<Reading>,
    blind: Option<Blind>,
    emptying_s: f64,
    unattended_s: f64,
    frozen_s: f64,
    coolest_empty_c: f64,
    warned_of_limit: bool,
    pilot_engaged: bool,
}

impl Policy {
    pub fn new(limits: Limits) -> Self {
        Self {
            limits,
            mode: Mode::Resting,
            load: Load::Unknown,
            wanted: Controls::OFF,
            reading: None,
            blind: Some(Blind::Stale),
            emptying_s: 0.0,
            unattended_s: 0.0,
            frozen_s: 0.0,
            coolest_empty_c: 0.0,
            warned_of_limit: false,
            pilot_engaged: false,
        }
    }

    pub fn controls(&self) -> Controls {
        let door = self.wanted.door || self.is_emptying();
        let drum = self.wanted.drum || self.wanted.heat > 0 || door || self.may_hold_beans();
        Controls { door, drum, ..self.wanted }
    }

    pub fn is_emptying(&self) -> bool {
        self.emptying_s > 0.0
    }

    /// Nothing runs and nothing is about to, so the roaster may be let go.
    pub fn is_at_rest(&self) -> bool {
        self.mode == Mode::Resting && self.controls() == Controls::OFF
    }

    /// A rejected command changes nothing.
    pub fn command(&mut self, command: Command, source: Source) -> Ruling {
        if let Some(reason) = self.objection(command, source) {
            return (Verdict::Reject, reason);
        }
        let before = self.wanted;
        let ruling = self.obey(command);
        // A program that repeats itself is no sign of a person.
        let is_news = self.wanted != before || matches!(command, Command::BeansIn(_) | Command::Note | Command::Engage);
        if is_news && matches!(source, Source::Client | Source::OtherProcess) {
            self.unattended_s = 0.0;
        }
        ruling
    }

    fn objection(&self, command: Command, source: Source) -> Option<&'static str> {
        let is_armed = matches!(self.mode, Mode::Armed { .. });
        Some(match command {
            Command::Begin { .. } | Command::StopCooling if self.mode == Mode::Leaving => {
                "The roaster's owner is shutting down. Try again in 20 seconds."
            }
            Command::Begin { .. } if is_armed => "An active roast session already exists.",
            Command::Heat(1..) if !is_armed => "Heat stays off after a drop or a stop, until a new session.",
            Command::Heat(1..) if self.blind.is_some() => "Heat needs fresh readings, and the roaster gives none.",
            Command::Heat(1..) if self.margin_c() <= 0.0 => "A probe is at its temperature limit. Let it cool.",
            Command::Heat(1..) if self.is_emptying() => "The door is still open for the last batch. Wait 15 seconds.",
            Command::Heat(1..) if source == Source::OtherProcess && self.wanted.heat == 0 => {
                "Only the client that started the session can start heat."
            }
            Command::Fan(_) if matches!(self.mode, Mode::Stopped | Mode::Leaving) => "The fan stays up after a stop.",
            Command::StopCooling if self.load == Load::Beans => {
                "Cooling cannot stop before beans are dropped. Call drop_beans first."
            }
            Command::Release if self.controls() != Controls::OFF => "Something is still running.",
            _ => return self.objection_to_pilot(command, source),
        })
    }

    fn obey(&mut self, command: Command) -> Ruling {
        let usual = if self.mode == Mode::Stopped { Verdict::Recovery } else { Verdict::Allow };
        if matches!(command, Command::Begin { .. } | Command::Heat(_) | Command::Fan(_) | Command::Disengage) {
            self.pilot_engaged = false;
        }
        match command {
            Command::Engage => self.pilot_engaged = true,
            Command::Steer(heat, fan) => {
                let (heat, fan, ruling) = self.allowed_levels(heat, fan);
                self.wanted = Controls { heat, fan, drum: true, ..self.wanted };
                return ruling;
            }
            Command::Advise(heat, fan) => return self.allowed_levels(heat, fan).2,
            Command::Begin { cold } => {
                (self.mode, self.wanted, self.unattended_s) = (Mode::Armed { cold }, Controls::OFF, 0.0);
                if self.load == Load::Empty {
                    self.load = Load::Unknown;
                }
                return (Verdict::Allow, "");
            }
            Command::Heat(percent) => {
                self.wanted.heat = percent.clamp(0, 100) as u8;
                self.wanted.drum |= percent > 0 && self.mode == Mode::Armed { cold: false };
            }
            Command::Fan(percent) => self.wanted.fan = percent.clamp(0, 100) as u8,
            Command::BeansIn(true) if !self.wanted.door => self.load = Load::Beans,
            Command::BeansIn(false) if self.load == Load::Beans => self.load = Load::Unknown,
            Command::BeansIn(_) | Command::Note | Command::Disengage => {}
            Command::Drop => self.open_door(),
            Command::StartCooling if self.wanted.cooling => {}
            Command::StartCooling => {
                self.wanted = Controls::STOP;
                self.disarm();
            }
            Command::StopCooling | Command::Release => {
                (self.mode, self.wanted) = (self.unless_leaving(Mode::Resting), Controls::OFF)
            }
            Command::Hold => {
                self.hold();
                return (Verdict::Recovery, "");
            }
            Command::Stop => {
                self.stop();
                return (Verdict::EmergencyStop, "");
            }
            Command::Leave => {
                self.hold();
                self.wanted.cooling |= self.wanted.drum;
                self.mode = Mode::Leaving;
                self.empty_if_leaving();
                return (Verdict::EmergencyStop, "");
            }
        }
        match command {
            Command::Heat(percent) | Command::Fan(percent) if !(0..=100).contains(&percent) => OUT_OF_RANGE,
            Command::StopCooling if self.controls().drum => {
                (Verdict::Clamp, "The drum keeps turning until it is empty or has cooled.")
            }
            _ => (usual, ""),
        }
    }

    /// Takes in what the roaster showed after `elapsed_s` more seconds.
    pub fn observe(&mut self, elapsed_s: f64, sight: Result<Reading, Blind>) -> Option<Alert> {
        if sight != Err(Blind::PortLost) {
            self.emptying_s -= elapsed_s;
        }
        let was_blind = std::mem::replace(&mut self.blind, sight.err());
        let reading = match sight {
            Ok(reading) => reading,
            Err(blind) if was_blind == Some(blind) => return None,
            Err(blind) => {
                self.hold();
                return Some(Alert::Blind(blind));
            }
        };
        let previous = self.reading.replace(reading);
        if !self.is_hot() {
            self.emptying_s = 0.0;
        }
        self.notice_beans(elapsed_s, reading.bean_c);
        self.empty_if_leaving();

        let is_stuck = previous == Some(reading) && self.wanted.heat >= FROZEN_HEAT;
        self.frozen_s = if is_stuck { self.frozen_s + elapsed_s } else { 0.0 };
        let was_unattended_s = self.unattended_s;
        self.unattended_s += if self.wanted.heat > 0 { elapsed_s } else { 0.0 };

        let is_back = was_blind.is_some() && previous.is_some();
        self.trip().or(is_back.then_some(Alert::ReadingsBack)).or_else(|| self.warn(was_unattended_s))
    }

    fn trip(&mut self) -> Option<Alert> {
        let has_beans = self.load == Load::Beans;
        if self.margin_c() <= 0.0 && (has_beans || matches!(self.mode, Mode::Armed { .. })) {
            self.stop();
            if has_beans {
                self.open_door();
            }
            Some(Alert::OverTemperature)
        } else if self.wanted.heat > 0 && self.unattended_s >= self.limits.unattended_s {
            self.stop();
            Some(Alert::Unattended)
        } else if self.frozen_s >= FROZEN_S {
            self.hold();
            Some(Alert::Frozen)
        } else {
            None
        }
    }

    fn warn(&mut self, was_unattended_s: f64) -> Option<Alert> {
        let warning_s = self.limits.unattended_s * WARNING_SHARE_OF_UNATTENDED;
        if was_unattended_s < warning_s && warning_s <= self.unattended_s {
            return Some(Alert::NearlyUnattended);
        }
        self.warned_of_limit &= self.margin_c() <= WARNING_MARGIN_C + WARNING_RESET_C;
        let is_near = self.margin_c() <= WARNING_MARGIN_C && (self.wanted.heat > 0 || self.load == Load::Beans);
        (is_near && !std::mem::replace(&mut self.warned_of_limit, true)).then_some(Alert::NearLimit)
    }

    fn notice_beans(&mut self, elapsed_s: f64, bean_c: f64) {
        let is_watching = matches!(self.mode, Mode::Armed { .. }) && !self.is_emptying();
        let cooled_c = if is_watching { self.coolest_empty_c - FASTEST_COOLING_C_PER_S * elapsed_s } else { bean_c };
        self.coolest_empty_c = cooled_c.max(bean_c);
        if self.coolest_empty_c - bean_c >= POUR_C {
            self.load = Load::Beans;
        }
    }

    fn hold(&mut self) {
        self.pilot_engaged = false;
        if matches!(self.mode, Mode::Armed { .. }) {
            self.wanted = Controls::HOLD;
        }
    }

    fn stop(&mut self) {
        // Once leaving, nobody is left to open the door again.
        let door = self.wanted.door && self.mode == Mode::Leaving;
        (self.mode, self.wanted) = (self.unless_leaving(Mode::Stopped), Controls { door, ..Controls::STOP });
    }

    fn open_door(&mut self) {
        if self.wanted.door {
            return;
        }
        if self.reading.is_none() || self.is_hot() {
            self.emptying_s = EMPTYING_S;
        }
        (self.load, self.wanted) = (Load::Empty, Controls::DROP);
        self.disarm();
    }

    /// After the process has gone the drum may stop, so whatever might be in it comes out first.
    fn empty_if_leaving(&mut self) {
        if self.mode == Mode::Leaving && self.may_hold_beans() {
            self.open_door();
        }
    }

    fn disarm(&mut self) {
        if matches!(self.mode, Mode::Armed { .. }) {
            self.mode = Mode::Resting;
        }
    }

    /// There is no way back from leaving.
    fn unless_leaving(&self, mode: Mode) -> Mode {
        if self.mode == Mode::Leaving { Mode::Leaving } else { mode }
    }

    fn may_hold_beans(&self) -> bool {
        self.load == Load::Beans || (self.load == Load::Unknown && self.is_hot())
    }

    fn is_hot(&self) -> bool {
        self.reading.is_some_and(|reading| reading.bean_c.max(reading.env_c) >= HOT_C)
    }

    /// How far the nearer probe is below its limit.
    fn margin_c(&self) -> f64 {
        let margin = |reading: Reading| (self.limits.bean_c - reading.bean_c).min(self.limits.env_c - reading.env_c);
        self.reading.map_or(f64::INFINITY, margin)
    }
}
