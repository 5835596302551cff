//! The roaster as it is now, with or without a session, and in whichever process holds it.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::control::Moment;
use super::in_use::Note;
use super::policy::{Activity, Doubt, HELD, not_confirmed};
use super::{abandoned, owner};
use crate::host::Host;

const OWNER_PATIENCE: Duration = Duration::from_millis(1500);

#[derive(Default, Serialize, Deserialize)]
pub struct Status {
    state: State,
    /// Only while they are fresh.
    readings: Option<Readings>,
    /// What a person must act on.
    pub warning: Option<String>,
    /// How much longer a hot drop is cooled, whatever is asked.
    cooling_s: f64,
    simulated: bool,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum State {
    #[default]
    Idle,
    Roasting,
    /// Stopped, but the roaster has not reported its heat off.
    Stopping,
    Stopped,
    StoppedWithBeans,
    Held,
    Cooling,
    RunningOn,
    /// Its last owner ended with the roaster cool and its fans on.
    FansLeftOn,
    /// Nothing holds it, or its owner cannot be asked.
    Unknown,
}

#[derive(Serialize, Deserialize)]
struct Readings {
    bean_temp_c: f64,
    env_temp_c: f64,
    heat_level_percent: u8,
    fan_level_percent: u8,
}

impl Status {
    pub async fn anywhere(host: &Host) -> Self {
        let asked = if host.roasting.is_owner() { None } else { owner::status(host, OWNER_PATIENCE).await };
        asked.unwrap_or_else(|| Ok(Self::here(host))).unwrap_or_else(|error| {
            Self::unknown(not_confirmed(&format!("The process that holds the roaster does not answer ({error:#})")))
        })
    }

    /// As far as this process knows.
    pub fn here(host: &Host) -> Self {
        if let Some(moment) = *host.roasting.moment.lock() {
            return Self::of(moment);
        }
        match (abandoned::check(&host.settings), Note::read(&host.settings)) {
            (Err(abandoned), _) => Self::unknown(abandoned.to_string()),
            (_, Some(note)) if note.inheritance.is_nothing() => Self { state: State::FansLeftOn, ..Self::default() },
            _ => Self::default(),
        }
    }

    fn unknown(warning: String) -> Self {
        Self { state: State::Unknown, warning: Some(warning), ..Self::default() }
    }

    fn of(moment: Moment) -> Self {
        let readings = moment.sight.ok().map(|reading| Readings {
            bean_temp_c: reading.bean_c,
            env_temp_c: reading.env_c,
            heat_level_percent: moment.reported.heat,
            fan_level_percent: moment.reported.fan,
        });
        let state = match moment.activity {
            Activity::Idle => State::Idle,
            Activity::Roasting => State::Roasting,
            Activity::Stopped { .. } if moment.reported.heat > 0 || moment.facts.last.is_none() => State::Stopping,
            Activity::Stopped { has_beans: true } => State::StoppedWithBeans,
            Activity::Stopped { has_beans: false } => State::Stopped,
            Activity::Held => State::Held,
            Activity::Cooling => State::Cooling,
            Activity::RunningOn => State::RunningOn,
        };
        let held = (moment.activity == Activity::Held).then(|| HELD.to_owned());
        let warning = moment.doubt.map(Doubt::message).or(held);
        Self { state, readings, warning, cooling_s: moment.cooling_s(), simulated: moment.is_simulated() }
    }
}
