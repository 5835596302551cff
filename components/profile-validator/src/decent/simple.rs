//! The steps that the app makes of a simple pressure or flow profile: pre-infuse, hold and decline.

use serde_json::Value;

use super::steps::{SMOOTH, exit_stop, plain};
use super::{SECONDS, TEMPERATURE, is_on, level};
use crate::fields::Fields;
use crate::model::Quantity::{self, Flow, Pressure};
use crate::model::{Measure, Phase, Pump};

/// With temperature steps, pre-infusion has a temperature of its own for this long.
const BOOST_S: f64 = 2.0;
/// Pressure rises for this long before the flow limit applies.
const RISE_S: f64 = 3.0;

pub fn phases(fields: &Fields, quantity: Quantity) -> Vec<Phase> {
    let stepped = is_on(fields, "espresso_temperature_steps_enabled") || is_on(fields, "temp_steps_enabled");
    let [boost_c, preinfusion_c, hold_c, decline_c] = temperatures(fields, stepped);
    let mut phases = preinfusion(fields, stepped.then_some(boost_c), preinfusion_c);

    let [hold_key, end_key, limit_key] = match quantity {
        Pressure => ["espresso_pressure", "pressure_end", "maximum_flow"],
        _ => ["flow_profile_hold", "flow_profile_decline", "maximum_pressure"],
    };
    let held = fields.number(hold_key, quantity.noun(), level(quantity), None);
    let end = fields.number(end_key, &format!("final {}", quantity.noun()), level(quantity), None);
    let limit = fields.number(limit_key, "limit", level(quantity.other()), Some(0.0));
    let mut hold_s = fields.number("espresso_hold_time", "hold time", SECONDS, None);
    let mut decline_s = fields.number("espresso_decline_time", "decline time", SECONDS, None);
    let step = |name: &str, key: &str, seconds, degrees, setpoint, limit| Phase {
        name: name.into(),
        ..plain(key.into(), seconds, degrees, Pump::Controlled { quantity, setpoint, limit })
    };

    if quantity == Pressure && hold_s > RISE_S {
        phases.push(step("rise", "espresso_hold_time", RISE_S, hold_c, held, 0.0));
        hold_s -= RISE_S;
    }
    phases.push(step("hold", "espresso_hold_time", hold_s, hold_c, held, limit));
    // The app goes by what is left of the hold, so a short one rises twice.
    if quantity == Pressure && hold_s < RISE_S && decline_s > RISE_S {
        phases.push(step("rise", "espresso_decline_time", RISE_S, decline_c, held, 0.0));
        decline_s -= RISE_S;
    }
    if quantity == Pressure || hold_s > 0.0 {
        let decline = step("decline", "espresso_decline_time", decline_s, decline_c, end, limit);
        phases.push(Phase { ramp: Some(SMOOTH), ..decline });
    }
    let lasting = phases.into_iter().filter(|phase| phase.duration_s > Some(0.0));
    lasting.enumerate().map(|(index, phase)| Phase { index, ..phase }).collect()
}

fn preinfusion(fields: &Fields, boost_c: Option<f64>, temperature_c: f64) -> Vec<Phase> {
    let seconds = fields.number("preinfusion_time", "pre-infusion time", SECONDS, Some(0.0));
    if seconds == 0.0 && boost_c.is_none() {
        return Vec::new();
    }
    let setpoint = fields.number("preinfusion_flow_rate", "pre-infusion flow", level(Flow), None);
    let stop = exit_stop(fields, "preinfusion_stop_pressure", Pressure, true);
    let step = |name: &str, seconds, degrees| Phase {
        name: name.into(),
        preinfusion: true,
        stops: Vec::from_iter(stop.clone()),
        ..plain("preinfusion_time".into(), seconds, degrees, Pump::Controlled { quantity: Flow, setpoint, limit: 0.0 })
    };
    match boost_c {
        Some(boost_c) => {
            vec![step("preinfusion start", BOOST_S, boost_c), step("preinfusion", seconds - BOOST_S, temperature_c)]
        }
        None => vec![step("preinfusion", seconds, temperature_c)],
    }
}

/// At the start, and for pre-infusion, hold and decline.
fn temperatures(fields: &Fields, stepped: bool) -> [f64; 4] {
    let overall = fields.number("espresso_temperature", "temperature", TEMPERATURE, None);
    if !stepped {
        return [overall; 4];
    }
    let four_numbers = |list: &Value| {
        let degrees = |value: &Value| value.as_f64().filter(|degrees| (0.0..=TEMPERATURE.most).contains(degrees));
        <[f64; 4]>::try_from(list.as_array()?.iter().map(degrees).collect::<Option<Vec<_>>>()?).ok()
    };
    let presets = fields.typed("temperature_presets", false, "a list of four temperatures", four_numbers);
    let keys = ["espresso_temperature_0", "espresso_temperature_1", "espresso_temperature_2", "espresso_temperature_3"];
    std::array::from_fn(|place| {
        let label = format!("temperature {}", place + 1);
        fields.number(keys[place], &label, TEMPERATURE, Some(presets.map_or(overall, |presets| presets[place])))
    })
}
