//! The espresso machine's settings. Each is read when it is first needed, so a bad one spoils only what uses it.

use std::fmt;
use std::net::SocketAddr;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use url::Url;

use super::identity::MachineId;
use demitasse_contract::machines::Machine;
use demitasse_settings::address::origin;
use demitasse_settings::{Settings, names};

const REQUEST_TIMEOUT: Duration = Duration::from_secs(10);
const IDLE_TIMEOUT: Duration = Duration::from_secs(15);

#[derive(Clone, Copy, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Gaggimate,
    Gaggiuino,
}

impl Kind {
    /// `None` if the settings say nothing of any machine.
    pub fn named(settings: &Settings) -> Result<Option<Self>> {
        if let Some(chosen) = settings.parse::<String>("DEMITASSE_MACHINE")? {
            let kind = Self::from_word(&chosen);
            return kind
                .map(Some)
                .with_context(|| format!("DEMITASSE_MACHINE is '{chosen}'. Give gaggimate or gaggiuino"));
        }
        Ok(match [Self::Gaggimate, Self::Gaggiuino].map(|kind| kind.setting(settings, "HOST").is_some()) {
            [true, true] if !settings.demo => bail!(
                "Both GAGGIMATE_HOST and GAGGIUINO_HOST are set. Unset one, or set DEMITASSE_MACHINE to gaggimate or gaggiuino"
            ),
            [true, _] => Some(Self::Gaggimate),
            [false, true] => Some(Self::Gaggiuino),
            [false, false] => None,
        })
    }

    fn from_word(word: &str) -> Option<Self> {
        [Self::Gaggimate, Self::Gaggiuino].into_iter().find(|kind| kind.prefix().eq_ignore_ascii_case(word))
    }

    fn prefix(self) -> &'static str {
        match self {
            Self::Gaggimate => "GAGGIMATE",
            Self::Gaggiuino => "GAGGIUINO",
        }
    }

    /// For a long time only the doubled names worked in Gaggimate MCP, so they are the ones in effect.
    fn setting<'a>(self, settings: &'a Settings, name: &str) -> Option<&'a str> {
        let prefix = self.prefix();
        let names = [format!("{prefix}_{prefix}_{name}"), format!("{prefix}_{name}")];
        names.iter().find_map(|name| settings.get(name)).map(str::trim)
    }
}

/// Which machine a draft is for.
#[derive(Deserialize, Serialize)]
pub struct Target {
    pub kind: Kind,
    /// Under `--demo` there is none, since each process has a simulator of its own.
    pub origin: Option<String>,
    /// `None` in a draft from before machines were told apart.
    pub machine: Option<MachineId>,
}

impl Target {
    pub fn of(settings: &Settings, machine: &Machine, id: Option<MachineId>) -> Result<Self> {
        let origin = format!("{}://{}", if machine.secure { "https" } else { "http" }, machine.address);
        let kind = Kind::from_word(&machine.kind).context("the machine is of no known kind")?;
        Ok(Self { kind, origin: (!settings.demo).then_some(origin), machine: id })
    }
}

impl fmt::Display for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let name = if self.kind == Kind::Gaggimate { "GaggiMate" } else { "Gaggiuino" };
        match &self.origin {
            Some(origin) => write!(formatter, "the {name} at {origin}"),
            None => write!(formatter, "the simulated {name}"),
        }
    }
}

/// How the machine is reached.
#[derive(Clone)]
pub struct Link {
    /// `http` or `https`, a host and perhaps a port.
    pub origin: Url,
    pub timeout: Duration,
    /// An unused connection is closed after this long.
    pub idle: Duration,
    pub requests_at_once: usize,
    pub simulated: bool,
}

impl Link {
    /// `fallback` is the host if the settings name none.
    pub fn read(settings: &Settings, kind: Kind, fallback: Option<&str>) -> Result<Self> {
        let (prefix, usual) = (kind.prefix(), format!("{}.local", kind.prefix().to_lowercase()));
        let host = kind.setting(settings, "HOST").or(fallback).unwrap_or(&usual);
        let secure = kind.setting(settings, "PROTOCOL").is_some_and(|protocol| protocol.eq_ignore_ascii_case("wss"));
        let origin = origin(host, secure).with_context(|| {
            format!("{prefix}_HOST is '{host}'. Give a name or an address, such as 192.168.1.20 or {usual}:80")
        })?;
        Ok(Self {
            timeout: seconds(settings, &format!("{prefix}_REQUEST_TIMEOUT"))?.unwrap_or(REQUEST_TIMEOUT),
            idle: seconds(settings, &format!("{prefix}_IDLE_TIMEOUT"))?.unwrap_or(IDLE_TIMEOUT),
            ..Self::to(origin, kind)
        })
    }

    pub fn simulated(address: SocketAddr, kind: Kind) -> Result<Self> {
        Ok(Self { simulated: true, ..Self::to(Url::parse(&format!("http://{address}"))?, kind) })
    }

    fn to(origin: Url, kind: Kind) -> Self {
        let requests_at_once = if kind == Kind::Gaggimate { 3 } else { 1 };
        Self { origin, timeout: REQUEST_TIMEOUT, idle: IDLE_TIMEOUT, requests_at_once, simulated: false }
    }

    pub fn address(&self) -> &str {
        self.origin.authority()
    }

    pub fn is_secure(&self) -> bool {
        self.origin.scheme() == "https"
    }
}

fn seconds(settings: &Settings, name: &str) -> Result<Option<Duration>> {
    let Some(seconds) = settings.parse::<f64>(name)? else { return Ok(None) };
    ensure!(seconds > 0.0 && seconds <= 3600.0, "{name} is {seconds}. Give seconds, above 0 and at most 3600");
    Ok(Some(Duration::from_secs_f64(seconds)))
}

/// The values that a number in a profile may take.
#[derive(Clone, Copy)]
pub struct Bounds {
    pub least: f64,
    pub most: f64,
    pub unit: &'static str,
    /// The two ends of the names of the settings that narrowed it, if any did.
    pub setting: Option<(&'static str, &'static str)>,
}

impl Bounds {
    pub const fn new(least: f64, most: f64, unit: &'static str) -> Self {
        Self { least, most, unit, setting: None }
    }

    /// Settings can only narrow the bounds. A limit holds whichever machine it is named for, if any.
    fn narrowed(mut self, settings: &Settings, quantity: &'static str) -> Result<Self> {
        for prefix in names::PREFIXES {
            let read = |end: &str, default: f64| -> Result<f64> {
                let name = format!("{prefix}_{end}_{quantity}");
                let value = settings.parse::<f64>(&name)?.unwrap_or(default);
                ensure!(value.is_finite(), "{name} is {value}. Give a number");
                Ok(value)
            };
            let (least, most) = (read("MIN", self.least)?.max(self.least), read("MAX", self.most)?.min(self.most));
            ensure!(least <= most, "{prefix}_MIN_{quantity} and {prefix}_MAX_{quantity} leave no value. Correct them");
            if (least, most) != (self.least, self.most) {
                self = Self { least, most, setting: Some((prefix, quantity)), ..self };
            }
        }
        Ok(self)
    }

    pub fn explain(&self) -> String {
        let source = self.setting.map(|(prefix, end)| format!(", set by {prefix}_MIN_{end} and {prefix}_MAX_{end}"));
        format!("the limit is {} to {} {}{}", self.least, self.most, self.unit, source.unwrap_or_default())
    }
}

#[derive(Clone, Copy)]
pub struct Limits {
    pub temperature: Bounds,
    pub pressure: Bounds,
}

impl Limits {
    pub const WIDEST: Self =
        Self { temperature: Bounds::new(25.0, 100.0, "°C"), pressure: Bounds::new(0.0, 12.0, "bar") };

    /// A misspelt safeguard stops writes, since the person counts on it.
    pub fn read(settings: &Settings) -> Result<Self> {
        if let Some(name) = settings.unlisted().into_iter().find(|name| names::is_like_a_safeguard(name)) {
            bail!(
                "{name:.80} is not a setting. The safeguards are GAGGIMATE_MAX_TEMPERATURE, GAGGIMATE_MAX_PRESSURE, the \
                 same with MIN, and DEMITASSE_APPROVAL; in config.toml, max_temperature and so on. Correct or remove it"
            );
        }
        Ok(Self {
            temperature: Self::WIDEST.temperature.narrowed(settings, "TEMPERATURE")?,
            pressure: Self::WIDEST.pressure.narrowed(settings, "PRESSURE")?,
        })
    }
}

/// Whether every profile write waits for a person. A misspelt value stops writes, and never lets them through.
pub fn always_needs_approval(settings: &Settings) -> Result<bool> {
    let mut always = false;
    for name in names::PREFIXES.map(|prefix| format!("{prefix}_APPROVAL")) {
        match settings.parse::<String>(&name)?.map(|word| word.to_lowercase()).as_deref() {
            None | Some("advice") => {}
            Some("always") => always = true,
            Some(other) => bail!("{name} is '{other}'. Give always or advice"),
        }
    }
    Ok(always)
}

pub fn profile_mark(settings: &Settings) -> &str {
    settings.get("GAGGIMATE_AI_PROFILE_SUFFIX").unwrap_or(" [AI]")
}

pub fn notes_mark(settings: &Settings) -> &str {
    settings.get("GAGGIMATE_AI_NOTES_PREFIX").unwrap_or("[Updated by AI]: ")
}
