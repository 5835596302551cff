//! Decent Espresso shots. The app's two formats and Visualizer's are read into one `Recording`.

pub mod json;
mod steps;
pub mod tcl;
pub mod visualizer;

use demitasse_sdk::contract::shots::Shot;
use serde::Deserialize;

use crate::json::{List, Number, Series, Text};
use crate::trace::{Trace, has_signal};
use crate::{MAX_PHASES, Result};
use steps::{Goals, Step};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Curves {
    espresso_pressure: Series,
    espresso_pressure_goal: Series,
    espresso_flow: Series,
    espresso_flow_goal: Series,
    espresso_flow_weight: Series,
    espresso_weight: Series,
    espresso_temperature_basket: Series,
    espresso_temperature_goal: Series,
    /// In tens of ml.
    espresso_water_dispensed: Series,
    /// Changes sign at each step of the profile.
    espresso_state_change: Series,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Profile {
    title: Text,
    beverage_type: Text,
    target_weight: Number,
    steps: List<Step, MAX_PHASES>,
}

/// The only settings that are kept. The rest include people's names and Bluetooth addresses.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Settings {
    profile_title: Text,
    #[serde(rename = "bean_weight")]
    dose: Number,
    drink_weight: Number,
    grinder_setting: Text,
    bean_brand: Text,
    bean_type: Text,
}

struct Recording {
    clock_s: f64,
    elapsed: Series,
    curves: Curves,
    profile: Profile,
    settings: Settings,
}

impl Recording {
    fn into_shot(self) -> Result<Shot> {
        let Self { clock_s, elapsed, curves, profile, settings } = self;
        let mut trace = Trace::new("decent", elapsed.divided_by(1.0))?;
        // The app starts each series with a placeholder, which in most versions has no time of its own.
        let aligned = |series: &Series, divisor| {
            let mut values = series.divided_by(divisor);
            if values.len() == elapsed.0.len() + 1 {
                values.remove(0);
            }
            values
        };
        let goal = |series| aligned(series, 1.0).into_iter().map(|goal| goal.clamp(0.0, f32::INFINITY)).collect();
        trace.sensed("pressure_bar", aligned(&curves.espresso_pressure, 1.0));
        trace.sensed("temperature_c", aligned(&curves.espresso_temperature_basket, 1.0));
        trace.sensed("pump_flow_ml_s", aligned(&curves.espresso_flow, 1.0));
        trace.sensed("water_pumped_ml", aligned(&curves.espresso_water_dispensed, 0.1));
        trace.channel("target_pressure_bar", goal(&curves.espresso_pressure_goal));
        trace.channel("target_flow_ml_s", goal(&curves.espresso_flow_goal));
        trace.channel("target_temperature_c", goal(&curves.espresso_temperature_goal));
        // Without a scale, the drink's weight is typed or left over from an earlier shot.
        let weight = aligned(&curves.espresso_weight, 1.0);
        if has_signal(&weight) {
            let last = curves.espresso_weight.0.last().copied().unwrap_or_default();
            let settled = if settings.drink_weight.0 > 0.0 { settings.drink_weight } else { last };
            trace.details.positive("final_weight_g", settled.0);
            trace.channel("weight_g", weight);
            trace.sensed("scale_flow_g_s", aligned(&curves.espresso_flow_weight, 1.0));
        }
        let goals = Goals {
            pressure_bar: aligned(&curves.espresso_pressure_goal, 1.0),
            flow_ml_s: aligned(&curves.espresso_flow_goal, 1.0),
            temperature_c: aligned(&curves.espresso_temperature_goal, 1.0),
        };
        steps::add_phases(&mut trace, &aligned(&curves.espresso_state_change, 1.0), &profile.steps.0, &goals);

        let title = if settings.profile_title.0.is_empty() { &profile.title } else { &settings.profile_title };
        let grind = Some(settings.grinder_setting.0.as_str()).filter(|&grind| grind != "0");
        trace.duration(0.0);
        trace
            .details
            .start(clock_s)
            .text("profile_name", &title.0)
            .text("beverage", &profile.beverage_type.0)
            .positive("target_weight_g", profile.target_weight.0)
            .positive("dose_g", settings.dose.0)
            .text("grind_setting", grind.unwrap_or_default())
            .text("coffee", format!("{} {}", settings.bean_brand.0, settings.bean_type.0).trim());
        trace.finish()
    }
}
