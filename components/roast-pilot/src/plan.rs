//! Judges a course, and adds the heat and fan that are expected to follow it.

use demitasse_sdk::Named;
use demitasse_sdk::contract::figures::{Channel, Figure};
use demitasse_sdk::contract::roasts::Roast;
use demitasse_sdk::roasts::{BEAN, ENVIRONMENT, FAN, HEAT, measured, minutes};

use crate::course::{self, Course, invalid};
use crate::hottop::{DELAY_S, LAG_S, SETTLED_S, heat_for};
use crate::{Plan, PlanError};

/// Room for a late drop and for the heater's lag.
const SAFETY_MARGIN_C: f64 = 8.0;
/// The pilot holds the heat back about this far below the environment limit.
const ENV_MARGIN_C: f64 = 10.0;
const LEAST_CLIMB_C: f64 = 50.0;
/// Rates of rise in °C a minute, kept up for two minutes: a full batch at full heat, and beyond a small one.
const BRISK: f64 = 11.0;
const IMPOSSIBLE: f64 = 16.0;
/// Before this a steep climb is the rebound from the dip.
const STEEP_FROM_S: usize = 180;
const STALLING: f64 = 3.0;
const LEAST_PREHEAT: f64 = 60.0;
/// From here on there is smoke to clear.
const BROWNING_C: f64 = 160.0;
const DRYING_FAN: f64 = 30.0;
const BROWNING_FAN: f64 = 50.0;

pub fn make_plan(past: Option<&Roast>, targets: &[Figure]) -> Result<Plan, PlanError> {
    let (Some(max_bean_c), Some(max_env_c)) = (targets.number("max_bean_temp_c"), targets.number("max_env_temp_c"))
    else {
        return Err(invalid("The targets must hold max_bean_temp_c and max_env_temp_c."));
    };
    let shaping = ["first_crack_s", "first_crack_c", "charge_c", "drop_c"];
    if let Some(name) = shaping.into_iter().find(|name| past.is_some() && targets.number(name).is_some()) {
        return Err(invalid(format!("A past roast brings its own {name}. Give either the roast or the targets.")));
    }
    let mut course = past.map_or_else(|| Course::through(targets), Course::of_log)?;
    let (turn_s, drop_s) = (course.turning_point_s(), course.drop_s());
    // A drop that was marked late ends in a fall, which is not to be followed.
    for second in turn_s + 1..=drop_s {
        course.bean_c[second] = course.bean_c[second].max(course.bean_c[second - 1]);
    }
    let (charge_c, drop_c) = (course.bean_c[0], course.bean_c[drop_s]);
    if drop_c - course.bean_c[turn_s] < LEAST_CLIMB_C {
        return Err(invalid("The beans hardly warm up between that charge and that drop. Choose another roast."));
    }
    let (hottest_c, allowed_c) = (charge_c.max(drop_c), max_bean_c - SAFETY_MARGIN_C);
    if hottest_c > allowed_c {
        return Err(PlanError::TooHot(format!(
            "It takes the bean probe to {hottest_c:.0} °C, and the limit is {max_bean_c} °C. Plan {allowed_c} °C at most."
        )));
    }
    let warnings = shortfalls(&course, max_env_c)?;

    let crack_s = course.first_crack_s;
    let recorded_development = crack_s.map(|crack_s| 100.0 * (1.0 - crack_s / drop_s as f64));
    let figures = [
        ("charge_c", Some(charge_c)),
        (
            "preheat_percent",
            Some(course.preheat.unwrap_or_else(|| expected_heat(&course, 0)).clamp(LEAST_PREHEAT, 100.0)),
        ),
        ("turning_point_s", Some(turn_s as f64)),
        ("first_crack_s", crack_s),
        ("first_crack_c", crack_s.map(|crack_s| course.bean_c[crack_s as usize])),
        ("drop_s", Some(drop_s as f64)),
        ("drop_c", Some(drop_c)),
        ("development_percent", course::development_percent(targets)?.or(recorded_development)),
        ("max_env_temp_c", Some(max_env_c)),
    ];
    let tenths = |value: f64| (value * 10.0).round() / 10.0;
    let figures = figures.map(|(name, value)| measured(name, value.map(tenths), "no first crack")).into();
    Ok(Plan { channels: channels(&course), figures, warnings })
}

/// Heat shows late, so it answers to the climb ahead.
fn expected_heat(course: &Course, second: usize) -> f64 {
    heat_for(course.rise((second + 2 * DELAY_S as usize).max(SETTLED_S as usize), LAG_S as usize))
}

fn channels(course: &Course) -> Vec<Channel> {
    let turn_s = course.turning_point_s();
    let heat = |second| expected_heat(course, second);
    let fan = |second| if second > turn_s && course.bean_c[second] >= BROWNING_C { BROWNING_FAN } else { DRYING_FAN };
    let level = |name: &str, recorded: &Option<Vec<f64>>, otherwise: &dyn Fn(usize) -> f64| {
        let at = |second| recorded.as_ref().map_or_else(|| otherwise(second), |levels| levels[second]);
        let values = (0..=course.drop_s()).map(|second| at(second).clamp(0.0, 100.0) as f32).collect();
        Channel { name: name.into(), values }
    };
    let probe = |name: &str, values: &[f64]| Channel {
        name: name.into(),
        values: values.iter().map(|value| *value as f32).collect(),
    };
    let mut channels =
        vec![probe(BEAN, &course.bean_c), level(HEAT, &course.heat, &heat), level(FAN, &course.fan, &fan)];
    channels.extend(course.env_c.as_ref().map(|env_c| probe(ENVIRONMENT, env_c)));
    channels
}

fn shortfalls(course: &Course, max_env_c: f64) -> Result<Vec<String>, PlanError> {
    let mut warnings = Vec::new();
    if let Some(env_c) =
        course.env_c.iter().flatten().copied().reduce(f64::max).filter(|env_c| *env_c > max_env_c - ENV_MARGIN_C)
    {
        warnings.push(format!(
            "Its environment reached {env_c:.0} °C. The pilot stays further below {max_env_c} °C, and may fall behind."
        ));
    }
    let per_minute = |from_s| 60.0 * course.rise(from_s, LAG_S as usize);
    if let Some(heat) = &course.heat {
        if heat.iter().filter(|level| **level >= 95.0).count() > heat.len() / 3 {
            warnings.push("It ran long at full heat. A larger batch or a weaker heater will fall behind.".into());
        }
    } else {
        let steepest = (STEEP_FROM_S..course.drop_s()).map(per_minute).fold(0.0, f64::max);
        let climb = format!("It climbs {steepest:.0} °C a minute, and a Hottop with 225 g manages about {BRISK}.");
        if steepest > IMPOSSIBLE {
            return Err(PlanError::OutOfReach(format!("{climb} Plan a later first crack or a cooler drop.")));
        }
        warnings.extend((steepest > BRISK).then(|| format!("{climb} Use a smaller batch, or it will fall behind.")));
    }
    if per_minute(course.drop_s()) < STALLING {
        let from = minutes(course.drop_s() as f64 - LAG_S);
        warnings.push(format!("It nearly stalls from {from} on. The heater cools slowly, so the beans may run ahead."));
    }
    Ok(warnings)
}
