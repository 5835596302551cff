//! What can be made to go wrong in a shot.

use std::fmt;
use std::str::FromStr;

/// When a timed fault strikes if no time is given: mid-extraction on every built-in profile but the turbo.
const DEFAULT_AT_S: f32 = 20.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    /// A path opens through the puck. Its size and speed come from the seed.
    Channel {
        at_s: f32,
    },
    Choked,
    Gusher,
    ColdBoiler,
    ScaleDropout {
        at_s: f32,
    },
}

impl FromStr for Fault {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, time) = text.split_once('@').map_or((text, None), |(name, time)| (name, Some(time)));
        let at_s = time.map_or(Some(DEFAULT_AT_S), |time| time.parse().ok().filter(|s| (0.0..=300.0).contains(s)));
        match (name, at_s, time) {
            ("channel", Some(at_s), _) => Ok(Self::Channel { at_s }),
            ("scale-dropout", Some(at_s), _) => Ok(Self::ScaleDropout { at_s }),
            ("choked", _, None) => Ok(Self::Choked),
            ("gusher", _, None) => Ok(Self::Gusher),
            ("cold-boiler", _, None) => Ok(Self::ColdBoiler),
            _ => Err("use channel[@SECONDS], choked, gusher, cold-boiler or scale-dropout[@SECONDS]".into()),
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Channel { at_s } => write!(formatter, "channel@{at_s}"),
            Self::Choked => formatter.write_str("choked"),
            Self::Gusher => formatter.write_str("gusher"),
            Self::ColdBoiler => formatter.write_str("cold-boiler"),
            Self::ScaleDropout { at_s } => write!(formatter, "scale-dropout@{at_s}"),
        }
    }
}
