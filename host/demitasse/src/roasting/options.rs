//! The roaster's settings, checked. RoastPilot's file is read when needed, so a correction there needs no restart.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use serde_json::{Value, json};

use super::config::RoastConfig;
use super::hottop::{Driver, Line, Serial, Unit};
use super::policy::Limits;
use crate::inference::PUBLISHED_MODEL;
use crate::simulators::hottop::{FASTEST, Simulator};
use demitasse_contract::roasts::LogFormat;
use demitasse_settings::Settings;

const MOCK: &str = "mock";
pub const HOTTOP: &str = "hottop_kn8828b_2k_plus";
/// The exports beside the live log: each one's name in the settings, its file and its format.
pub const EXPORTS: [(&str, &str, LogFormat); 3] = [
    ("csv", "roast.csv", LogFormat::Csv),
    ("summary", "summary.json", LogFormat::Summary),
    ("alog", "roast.alog", LogFormat::Alog),
];

pub struct Options {
    pub config: RoastConfig,
    pub driver: &'static str,
    pub port: Option<String>,
    pub baudrate: u32,
    pub temperature_unit: &'static str,
    pub command_interval_s: f64,
    pub limits: Limits,
    /// In real time, however fast a simulator runs.
    pub client_silence: Duration,
    pub log_dir: PathBuf,
    pub sample_interval_s: f64,
    pub export_formats: Vec<String>,
    pub auto_t0: bool,
    pub auto_t0_drop_c: f64,
    pub ror_window_s: f64,
    pub ror_min_sample_s: f64,
    pub first_crack_mode: &'static str,
    pub allow_manual_override: bool,
    pub ambient_mode: &'static str,
    simulation_speed: u8,
    simulation_charge_c: Option<f64>,
}

impl Options {
    pub fn load(settings: &Settings) -> Result<Self> {
        Self::check(RoastConfig::load(settings)?, settings)
    }

    /// Enough to reach the roaster, whatever is wrong with the other settings.
    pub fn of_roaster(settings: &Settings) -> Result<Self> {
        Self::check(RoastConfig::load(settings)?.only_roaster(), settings)
    }

    pub fn check(config: RoastConfig, settings: &Settings) -> Result<Self> {
        let between = |key: &str, low: f64, high: f64| {
            config.number(key, &format!("a number from {low} to {high}"), |number| (low..=high).contains(&number))
        };
        let driver = if settings.demo { MOCK } else { config.choice("roaster.driver", &[MOCK, HOTTOP])? };
        // A Hottop wants over 0.1 s between commands, and ejects its beans after a second without one.
        let shortest_interval_s = if driver == MOCK { 0.01 } else { 0.1 };
        let named_log_dir = config.path("logging.log_dir")?.filter(|_| !settings.demo);
        let Limits { bean_c, env_c, unattended_s } = Limits::HIGHEST;
        Ok(Self {
            driver,
            port: config.get("roaster.port")?.filter(|_| !settings.demo),
            baudrate: between("roaster.baudrate", 300.0, 4e6)?.unwrap_or(115_200.0) as u32,
            temperature_unit: config.choice("roaster.temperature_unit", &["celsius", "fahrenheit", "auto"])?,
            command_interval_s: between("roaster.command_interval_seconds", shortest_interval_s, 0.8)?.unwrap_or(0.3),
            limits: Limits {
                bean_c: between("safety.max_bean_temp_c", 100.0, bean_c)?.unwrap_or(bean_c),
                env_c: between("safety.max_env_temp_c", 100.0, env_c)?.unwrap_or(env_c),
                unattended_s: between("safety.unattended_minutes", 0.01, unattended_s / 60.0)?
                    .map_or(unattended_s, |minutes| minutes * 60.0),
            },
            client_silence: Duration::from_secs_f64(
                between("safety.client_silence_minutes", 0.01, unattended_s / 60.0)?.unwrap_or(5.0) * 60.0,
            ),
            log_dir: std::path::absolute(named_log_dir.unwrap_or_else(|| settings.data.join("logs")))?,
            sample_interval_s: between("logging.sample_interval_seconds", 0.001, 3600.0)?.unwrap_or(5.0),
            export_formats: export_formats(&config)?,
            auto_t0: config.flag("session.auto_t0_detection_enabled")?.unwrap_or(false),
            auto_t0_drop_c: between("session.auto_t0_drop_threshold_c", 0.1, 300.0)?.unwrap_or(25.0),
            ror_window_s: between("session.ror_window_seconds", 1.0, 3600.0)?.unwrap_or(60.0),
            ror_min_sample_s: between("session.ror_min_sample_seconds", 0.0, 3600.0)?.unwrap_or(10.0),
            first_crack_mode: config.choice("first_crack.mode", &["disabled", "audio", "manual"])?,
            allow_manual_override: config.flag("first_crack.allow_manual_override")?.unwrap_or(true),
            ambient_mode: config.choice("ambient.mode", &["disabled", "yoctopuce"])?,
            simulation_speed: between("roaster.simulation_speed", 1.0, FASTEST.into())?.unwrap_or(1.0) as u8,
            simulation_charge_c: between("roaster.simulation_charge_c", 30.0, bean_c)?,
            config,
        })
    }

    /// Whether a connection made with these options serves for `other` too.
    pub fn reaches_same_roaster(&self, other: &Self) -> bool {
        let line = |it: &Self| (it.driver, it.port.clone(), it.baudrate, it.temperature_unit);
        let mock = |it: &Self| (it.driver == MOCK).then_some((it.simulation_speed, it.simulation_charge_c));
        line(self) == line(other) && mock(self) == mock(other)
    }

    pub fn connect(&self) -> Result<Driver> {
        let line: Box<dyn Line> = match &self.port {
            _ if self.driver == MOCK => Box::new(Simulator::new(self.simulation_speed, self.simulation_charge_c)),
            Some(port) => Box::new(Serial::open(port, self.baudrate)?),
            None => return Err(self.config.invalid("roaster.port", "the Hottop needs its port, such as /dev/ttyUSB0")),
        };
        let unit = match self.driver {
            MOCK => Some(Unit::Celsius),
            _ => [Unit::Celsius, Unit::Fahrenheit].into_iter().find(|unit| unit.name() == self.temperature_unit),
        };
        Ok(Driver::new(line, unit, Duration::from_secs_f64(self.command_interval_s)))
    }

    /// RoastPilot's runtime configuration, and the limits.
    pub fn describe(&self) -> Result<Value> {
        let repository = self.config.get::<String>("first_crack.repo_id")?;
        Ok(json!({
            "config_source": self.config.source.as_ref().map(|file| file.to_string_lossy()),
            "roaster_driver": self.driver,
            "roaster_port": self.port,
            "roaster_baudrate": self.baudrate,
            "temperature_unit": self.temperature_unit,
            "command_interval_seconds": self.command_interval_s,
            "first_crack_mode": self.first_crack_mode,
            "model_repo_id": repository.as_deref().unwrap_or(PUBLISHED_MODEL),
            "model_precision": self.config.choice("first_crack.precision", &["int8", "fp32"])?,
            "allow_manual_override": self.allow_manual_override,
            "log_dir": self.log_dir.to_string_lossy(),
            "sample_interval_seconds": self.sample_interval_s,
            "auto_t0_detection_enabled": self.auto_t0,
            "auto_t0_drop_threshold_c": self.auto_t0_drop_c,
            "max_bean_temp_c": self.limits.bean_c,
            "max_env_temp_c": self.limits.env_c,
            "unattended_minutes": self.limits.unattended_s / 60.0,
            "client_silence_minutes": self.client_silence.as_secs_f64() / 60.0,
        }))
    }
}

fn export_formats(config: &RoastConfig) -> Result<Vec<String>> {
    const KEY: &str = "logging.export_formats";
    let given: Vec<_> = config.list(KEY).into_iter().map(str::to_lowercase).collect();
    if given.iter().any(|name| name != "jsonl" && EXPORTS.iter().all(|(known, ..)| known != name)) {
        return Err(config.invalid(KEY, "it must be a list of jsonl, csv, summary and alog"));
    }
    Ok(if given.is_empty() { vec!["csv".into(), "summary".into()] } else { given })
}
