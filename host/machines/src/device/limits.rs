//! The values that may be sent to a machine.

use anyhow::{Result, bail, ensure};
use demitasse_settings::{Settings, names};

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
        for &prefix in settings.prefixes() {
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
