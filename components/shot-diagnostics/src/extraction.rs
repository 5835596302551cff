//! The puck's resistance, the temperature, the trends and the cup, while the coffee brews.

use std::ops::Range;

use demitasse_sdk::Named;
use demitasse_sdk::contract::figures::Group;

use crate::sheet::Sheet;
use crate::signals::{NO_TARGET, Signals};
use crate::stats::{Known, Measured, TOO_FEW};
use crate::{bands, compliance, facts};

pub const LEAST_FLOW_ML_S: f32 = 0.1;
/// Faster than any pump: the cup was touched, or the scale misread.
const FASTEST_POUR_G_S: f32 = 15.0;

/// Pressure over flow squared for each sample, 0 where nothing flows.
pub struct Resistance {
    pub values: Known<Vec<f32>>,
}

impl Resistance {
    pub fn new(signals: &Signals) -> Self {
        let values = signals.pressure.and_then(|pressure| {
            let flow = signals.flow?;
            let is_flowing = |at| signals.pumping.contains(&at) && flow[at] > LEAST_FLOW_ML_S;
            Ok((0..flow.len()).map(|at| if is_flowing(at) { pressure[at] / flow[at].powi(2) } else { 0.0 }).collect())
        });
        Self { values }
    }

    pub fn measure(&self, signals: &Signals, samples: &Range<usize>) -> Measured {
        let values = self.values.as_deref().map_err(|&reason| reason);
        let defined = values.map(|values| |at: usize| Some(values[at]).filter(|&value| value > 0.0));
        signals.measure_where(samples, defined, "no flow through the puck")
    }

    pub fn group(&self, signals: &Signals) -> Group {
        let (brew, resistance) = (&signals.brew, self.measure(signals, &signals.brew));
        let timing = resistance.max_at().map(|at| (at - signals.time_at(brew.start)) / signals.length_s(brew).max(0.1));
        let mut sheet = Sheet::new("resistance");
        sheet
            .banded("avg", resistance.mean(), "level", &bands::RESISTANCE_LEVEL)
            .banded("std", resistance.std(), "stability", &bands::RESISTANCE_STABILITY)
            .banded("slope", resistance.slope(), "erosion", &bands::TREND)
            .number("peak", resistance.max(), 2)
            .banded("peak_timing_pct", timing, "saturation", &bands::SATURATION);
        sheet.0
    }
}

pub fn temperature_errors(signals: &Signals) -> Measured {
    let error = signals.temperature.and_then(|actual| {
        let target = signals.target_temperature?;
        Ok(move |at: usize| (target[at] > 0.0).then(|| actual[at] - target[at]))
    });
    signals.measure_where(&signals.brew, error, NO_TARGET)
}

pub fn temperature(signals: &Signals) -> Group {
    let (mut errors, mut actual) = (temperature_errors(signals), signals.measure(signals.temperature, &signals.brew));
    if signals.details.flag("temperature_smoothed") == Some(true) {
        let smoothed = Measured(Err("this machine smooths its temperature"));
        (errors, actual) = (smoothed, smoothed);
    }
    let mut sheet = Sheet::new("temperature");
    sheet
        .banded("overshoot_c", errors.max().map(|error| error.max(0.0)), "overshoot", &bands::TEMPERATURE_ERROR)
        .banded("undershoot_c", compliance::shortfall(&errors), "undershoot", &bands::TEMPERATURE_ERROR)
        .banded("stability_std_c", actual.std(), "stability", &bands::TEMPERATURE_STABILITY);
    sheet.0
}

/// A stretch less the samples at either end in which nothing flows yet, or any more.
pub fn flowing(signals: &Signals, samples: &Range<usize>) -> Range<usize> {
    let Ok(flow) = signals.flow else { return samples.clone() };
    let start = samples.clone().find(|&at| flow[at] >= LEAST_FLOW_ML_S).unwrap_or(samples.start);
    start..samples.clone().rfind(|&at| flow[at] >= LEAST_FLOW_ML_S).map_or(samples.end, |last| last + 1)
}

pub fn trends(signals: &Signals) -> Group {
    let pressure = signals.measure(signals.pressure, &signals.steady);
    let flow = signals.measure(signals.flow, &flowing(signals, &signals.steady));
    let mut sheet = Sheet::new("extraction");
    sheet
        .number("pressure_auc_bar_s", signals.integral(signals.pressure, &signals.pumping), 2)
        .banded("pressure_slope_brew_bar_s", pressure.slope(), "pressure_trend", &bands::TREND)
        .banded("flow_slope_brew_ml_s2", flow.slope(), "flow_trend", &bands::FLOW_TREND)
        .number("flow_avg_brew_ml_s", flow.mean(), 2);
    sheet.0
}

pub fn pour_rates(signals: &Signals, samples: &Range<usize>) -> Measured {
    let lost_s = signals.details.number("scale_lost_s").unwrap_or(f64::INFINITY);
    let rate = signals.weight.map(|weight| {
        let rate = signals.rate_per_second(weight);
        move |at| rate(at).filter(|rate| (0.0..FASTEST_POUR_G_S).contains(rate) && signals.time_at(at) < lost_s)
    });
    signals.measure_where(&signals.after_a_second(samples), rate, TOO_FEW)
}

pub fn weight(signals: &Signals) -> Group {
    let pouring = facts::first_drip(signals).map(|drip| drip.max(signals.brew.start)..signals.brew.end);
    let rates = Measured(pouring.and_then(|samples| pour_rates(signals, &samples).0));
    let mut sheet = Sheet::new("weight");
    sheet
        .number("rate_avg_g_s", rates.mean(), 2)
        .banded("rate_std_g_s", rates.std(), "rate_stability", &bands::FLOW_STABILITY)
        .figure("scale_connected", signals.weight.is_ok());
    if let Err(reason) = rates.std() {
        sheet.note("note", Ok(reason));
    }
    sheet.0
}
