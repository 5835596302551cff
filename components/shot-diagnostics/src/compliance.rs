//! How closely the machine followed its profile.
//!
//! A log does not say which of two targets is the setpoint and which the limit. So a shortfall counts
//! only against the target that is nearer to being met: that is the one holding the pump back.

use std::ops::Range;

use demitasse_sdk::contract::figures::Group;

use crate::bands;
use crate::sheet::Sheet;
use crate::signals::{NO_TARGET, Series, Signals};
use crate::stats::{Known, Measured, recent_max};

/// A reading that is still falling toward a lowered target has not overshot it.
const LOOK_BACK_S: f32 = 3.0;

/// A reading and its target.
type Controlled<'a> = (Series<'a>, Series<'a>);

fn errors(signals: &Signals, samples: &Range<usize>, (actual, target): Controlled, other: Controlled) -> Measured {
    let other_share = move |at: usize| match other {
        (Ok(actual), Ok(target)) if target[at] > 0.0 => actual[at] / target[at],
        _ => f32::NEG_INFINITY,
    };
    let error = actual.and_then(|actual| {
        let target = target?;
        let counts = move |at: usize| target[at] > 0.0 && actual[at] / target[at] >= other_share(at).min(1.0);
        Ok(move |at: usize| counts(at).then(|| actual[at] - target[at]))
    });
    signals.measure_where(samples, error, NO_TARGET)
}

pub fn pressure_errors(signals: &Signals, samples: &Range<usize>) -> Measured {
    errors(signals, samples, (signals.pressure, signals.target_pressure), (signals.pump_flow, signals.target_flow))
}

/// Of the pump's flow, which is what the machine controls.
pub fn flow_errors(signals: &Signals, samples: &Range<usize>) -> Measured {
    errors(signals, samples, (signals.pump_flow, signals.target_flow), (signals.pressure, signals.target_pressure))
}

fn overshoot(signals: &Signals, samples: &Range<usize>, actual: Series, target: Series) -> Known {
    let (actual, target) = (actual?, target?);
    let ceiling = recent_max(signals.time, target, LOOK_BACK_S);
    let excess = |at: usize| (target[at] > 0.0).then(|| actual[at] - ceiling[at]);
    Ok(signals.measure_where(samples, Ok(excess), NO_TARGET).max()?.max(0.0))
}

pub fn pressure_overshoot(signals: &Signals) -> Known {
    overshoot(signals, &signals.pumping, signals.pressure, signals.target_pressure)
}

pub fn shortfall(errors: &Measured) -> Known {
    errors.min().map(|error| (-error).max(0.0))
}

pub fn group(signals: &Signals, pressure_overshoot: Known) -> Group {
    let (pressure, flow) = (pressure_errors(signals, &signals.steady), flow_errors(signals, &signals.steady));
    let flow_overshoot = overshoot(signals, &signals.steady, signals.pump_flow, signals.target_flow);
    let mut sheet = Sheet::new("profile_compliance");
    sheet
        .banded("pressure_rmse_bar", pressure.rms(), "pressure_adherence", &bands::ADHERENCE)
        .banded("flow_rmse_ml_s", flow.rms(), "flow_adherence", &bands::ADHERENCE)
        .banded("max_pressure_overshoot_bar", pressure_overshoot, "pressure_overshoot", &bands::PRESSURE_OVERSHOOT)
        .number("max_pressure_undershoot_bar", shortfall(&pressure), 2)
        .banded("max_flow_overshoot_ml_s", flow_overshoot, "flow_overshoot", &bands::FLOW_DEVIATION)
        .banded("max_flow_undershoot_ml_s", shortfall(&flow), "flow_undershoot", &bands::FLOW_DEVIATION);
    sheet.0
}
