//! Gaggiuino Gen 3 shots: columns in tenths from its API, or rows in real units from its export.

use demitasse_sdk::contract::shots::Shot;
use serde::Deserialize;

use crate::details::Details;
use crate::json::{List, Number, Optional, Series, Text, parse};
use crate::trace::{Trace, has_signal};
use crate::{MAX_PHASES, Result};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Header {
    id: Number,
    timestamp: Number,
    /// In tenths of a second, in both shapes.
    duration: Number,
    profile: Optional<Profile>,
    /// Set by our simulator alone.
    simulated: Optional<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Profile {
    id: Text,
    name: Text,
    phases: Optional<List<Step, MAX_PHASES>>,
    global_stop_conditions: Optional<Stops>,
    recipe: Optional<Recipe>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Recipe {
    coffee_in: Number,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Step {
    name: Text,
    skip: bool,
    stop_conditions: Stops,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Stops {
    time: Number,
    pressure_above: Number,
    pressure_below: Number,
    flow_above: Number,
    flow_below: Number,
    weight: Number,
    #[serde(alias = "waterPumpedInPhase")]
    water_pumped: Number,
}

impl Stops {
    fn describe(&self, details: &mut Details, weight_name: &str) {
        details
            .positive("stop_duration_s", self.time.0 / 1000.0)
            .positive("stop_pressure_above_bar", self.pressure_above.0)
            .positive("stop_pressure_below_bar", self.pressure_below.0)
            .positive("stop_flow_above_ml_s", self.flow_above.0)
            .positive("stop_flow_below_ml_s", self.flow_below.0)
            .positive("stop_water_ml", self.water_pumped.0)
            .positive(weight_name, self.weight.0);
    }
}

/// One row when `T` is a number, and all the columns when it is a series.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Readings<T: Default> {
    time_in_shot: T,
    pressure: T,
    target_pressure: T,
    pump_flow: T,
    target_pump_flow: T,
    temperature: T,
    target_temperature: T,
    shot_weight: T,
    weight_flow: T,
    water_pumped: T,
    phase_index: T,
}

fn transposed(rows: &[Readings<Number>]) -> Readings<Series> {
    let column = |field: fn(&Readings<Number>) -> Number| List(rows.iter().map(field).collect());
    Readings {
        time_in_shot: column(|row| row.time_in_shot),
        pressure: column(|row| row.pressure),
        target_pressure: column(|row| row.target_pressure),
        pump_flow: column(|row| row.pump_flow),
        target_pump_flow: column(|row| row.target_pump_flow),
        temperature: column(|row| row.temperature),
        target_temperature: column(|row| row.target_temperature),
        shot_weight: column(|row| row.shot_weight),
        weight_flow: column(|row| row.weight_flow),
        water_pumped: column(|row| row.water_pumped),
        phase_index: column(|row| row.phase_index),
    }
}

pub fn decode(text: &str, datapoints: &str) -> Result<Shot> {
    let header: Header = parse(text)?;
    let (series, per_second, per_unit) = if datapoints.starts_with('[') {
        (transposed(&parse::<List<_>>(datapoints)?.0), 1000.0, 1.0)
    } else {
        (parse(datapoints)?, 10.0, 10.0)
    };

    let mut trace = Trace::new("gaggiuino", series.time_in_shot.divided_by(per_second))?;
    trace.sensed("pressure_bar", series.pressure.divided_by(per_unit));
    trace.sensed("temperature_c", series.temperature.divided_by(per_unit));
    trace.sensed("pump_flow_ml_s", series.pump_flow.divided_by(per_unit));
    trace.sensed("water_pumped_ml", series.water_pumped.divided_by(per_unit));
    trace.channel("target_pressure_bar", series.target_pressure.divided_by(per_unit));
    trace.channel("target_flow_ml_s", series.target_pump_flow.divided_by(per_unit));
    trace.channel("target_temperature_c", series.target_temperature.divided_by(per_unit));
    // Without a scale the weight comes from a model, and the weight's flow stays at zero.
    let scale_flow = series.weight_flow.divided_by(per_unit);
    if has_signal(&scale_flow) {
        let last_weight = series.shot_weight.0.last().copied().unwrap_or_default();
        trace.details.positive("final_weight_g", last_weight.0 / per_unit);
        trace.channel("weight_g", series.shot_weight.divided_by(per_unit));
        trace.channel("scale_flow_g_s", scale_flow);
    } else {
        trace.sensed("estimated_weight_g", series.shot_weight.divided_by(per_unit));
    }

    let profile = header.profile.0;
    trace.duration(header.duration.0 / 10.0);
    trace.details.number("id", header.id.0).start(header.timestamp.0).flag("temperature_smoothed", true);
    trace.details.text("profile_name", &profile.name.0).text("profile_id", &profile.id.0);
    trace.details.positive("dose_g", profile.recipe.0.coffee_in.0);
    if header.simulated.0 {
        trace.details.flag("simulated", true);
    }
    profile.global_stop_conditions.0.describe(&mut trace.details, "target_weight_g");
    add_phases(&mut trace, &series.phase_index, &profile.phases.0.0);
    trace.finish()
}

fn add_phases(trace: &mut Trace, phase_index: &Series, steps: &[Step]) {
    // Whether the index counts skipped steps is not documented, so only those before one are certain.
    let certain = &steps[..steps.iter().position(|step| step.skip).unwrap_or(steps.len())];
    let mut current = None;
    for (sample, index) in phase_index.0.iter().enumerate().filter(|(_, index)| index.0 >= 0.0) {
        let number = index.0 as u32;
        // A profile never goes back.
        if current >= Some(number) {
            continue;
        }
        current = Some(number);
        let step = certain.get(number as usize);
        let mut details = Details::default();
        if let Some(step) = step {
            step.stop_conditions.describe(&mut details, "stop_weight_g");
        }
        trace.phase(step.map_or("", |step| &step.name.0), number, sample, details);
    }
}
