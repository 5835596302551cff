//! The `GAGGIMATE_*` settings. Each is read when it is first needed, so a bad one spoils only what uses it.

use std::net::{Ipv6Addr, SocketAddr};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use url::Url;

use crate::settings::Settings;

const REQUEST_TIMEOUT: Duration = Duration::from_secs(10);
const IDLE_TIMEOUT: Duration = Duration::from_secs(15);

/// How the machine is reached.
#[derive(Clone)]
pub struct Link {
    /// `http` or `https`, a host and perhaps a port.
    pub origin: Url,
    pub timeout: Duration,
    /// An unused connection is closed after this long.
    pub idle: Duration,
    pub simulated: bool,
}

impl Link {
    pub fn read(settings: &Settings) -> Result<Self> {
        // For a long time only the doubled names worked in Gaggimate MCP, so they are the ones in effect.
        let doubled = |name: &str| -> Result<Option<String>> {
            Ok(settings.parse(&format!("GAGGIMATE_{name}"))?.or(settings.parse(name)?))
        };
        let host = doubled("GAGGIMATE_HOST")?.unwrap_or_else(|| "gaggimate.local".into());
        let secure = doubled("GAGGIMATE_PROTOCOL")?.is_some_and(|protocol| protocol.eq_ignore_ascii_case("wss"));
        Ok(Self {
            origin: origin(&host, secure).with_context(|| {
                format!(
                    "GAGGIMATE_HOST is '{host}'. Give a name or an address, such as 192.168.1.20 or gaggimate.local:80"
                )
            })?,
            timeout: seconds(settings, "GAGGIMATE_REQUEST_TIMEOUT")?.unwrap_or(REQUEST_TIMEOUT),
            idle: seconds(settings, "GAGGIMATE_IDLE_TIMEOUT")?.unwrap_or(IDLE_TIMEOUT),
            simulated: false,
        })
    }

    pub fn simulated(address: SocketAddr) -> Result<Self> {
        let origin = Url::parse(&format!("http://{address}"))?;
        Ok(Self { origin, timeout: REQUEST_TIMEOUT, idle: IDLE_TIMEOUT, simulated: true })
    }

    pub fn address(&self) -> &str {
        self.origin.authority()
    }

    pub fn is_secure(&self) -> bool {
        self.origin.scheme() == "https"
    }
}

/// Takes a bare name, one with a port, or whatever a browser's address bar showed.
fn origin(typed: &str, secure: bool) -> Option<Url> {
    let typed = typed.trim_matches(['"', '\'']).trim().to_lowercase();
    let (scheme, rest) = match typed.split_once("://") {
        Some(("https" | "wss", rest)) => ("https", rest),
        Some(("http" | "ws", rest)) => ("http", rest),
        Some(_) => return None,
        None => (if secure { "https" } else { "http" }, typed.as_str()),
    };
    let authority = rest.split(['/', '?', '#']).next()?;
    let authority = match authority.parse::<Ipv6Addr>() {
        Ok(address) => format!("[{address}]"),
        Err(_) => authority.split(':').map(str::trim).collect::<Vec<_>>().join(":"),
    };
    Url::parse(&format!("{scheme}://{authority}")).ok().filter(|_| !authority.contains(['@', '\\']))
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
    /// The end of the names of the settings that narrowed it, if any did.
    pub setting: Option<&'static str>,
}

impl Bounds {
    pub const fn new(least: f64, most: f64, unit: &'static str) -> Self {
        Self { least, most, unit, setting: None }
    }

    /// Settings can only narrow the bounds.
    fn narrowed(self, settings: &Settings, quantity: &'static str) -> Result<Self> {
        let read = |end: &str, default: f64| -> Result<f64> {
            let name = format!("GAGGIMATE_{end}_{quantity}");
            let value = settings.parse::<f64>(&name)?.unwrap_or(default);
            ensure!(value.is_finite(), "{name} is {value}. Give a number");
            Ok(value)
        };
        let (least, most) = (read("MIN", self.least)?.max(self.least), read("MAX", self.most)?.min(self.most));
        ensure!(least <= most, "GAGGIMATE_MIN_{quantity} and GAGGIMATE_MAX_{quantity} leave no value. Correct them");
        Ok(Self { least, most, setting: ((least, most) != (self.least, self.most)).then_some(quantity), ..self })
    }

    pub fn explain(&self) -> String {
        let source = self.setting.map(|end| format!(", set by GAGGIMATE_MIN_{end} and GAGGIMATE_MAX_{end}"));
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

    pub fn read(settings: &Settings) -> Result<Self> {
        Ok(Self {
            temperature: Self::WIDEST.temperature.narrowed(settings, "TEMPERATURE")?,
            pressure: Self::WIDEST.pressure.narrowed(settings, "PRESSURE")?,
        })
    }
}

pub fn profile_mark(settings: &Settings) -> &str {
    mark(settings, "GAGGIMATE_AI_PROFILE_SUFFIX").unwrap_or(" [AI]")
}

pub fn notes_mark(settings: &Settings) -> &str {
    mark(settings, "GAGGIMATE_AI_NOTES_PREFIX").unwrap_or("[Updated by AI]: ")
}

/// A blank mark would make everything the assistant's.
fn mark<'a>(settings: &'a Settings, name: &str) -> Option<&'a str> {
    settings.get(name).filter(|mark| !mark.trim().is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hosts_are_read_as_people_type_them() {
        for (typed, expected) in [
            ("gaggimate.local", "http://gaggimate.local/"),
            ("HTTP://GaggiMate.local/", "http://gaggimate.local/"),
            ("\" 192.168.1.20 : 8080 \"", "http://192.168.1.20:8080/"),
            ("http://192.168.1.20/history?page=2", "http://192.168.1.20/"),
            ("ws://coffee:81/ws", "http://coffee:81/"),
            ("wss://coffee/api/settings", "https://coffee/"),
            ("fd00::7", "http://[fd00::7]/"),
            ("[fd00::7]:81", "http://[fd00::7]:81/"),
        ] {
            assert_eq!(origin(typed, false).unwrap().as_str(), expected);
        }
        assert_eq!(origin("coffee", true).unwrap().as_str(), "https://coffee/");
        for typed in ["ftp://coffee", "two words", "coffee:port", "me:secret@coffee", "http://"] {
            assert_eq!(origin(typed, false), None, "{typed}");
        }
    }
}
