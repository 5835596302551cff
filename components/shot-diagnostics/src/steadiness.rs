//! The `channeling` group: our verdict, and figures on how steady pressure and flow were.
//! The figures describe; only the search in `channeling` decides.

use std::ops::Range;

use demitasse_sdk::contract::figures::Group;

use crate::channeling::{Channeling, Risk};
use crate::extraction::flowing;
use crate::sheet::Sheet;
use crate::signals::{Series, Signals};
use crate::stats::{Known, TOO_FEW};
use crate::{bands, compliance};

/// The deviation of the differences between neighbouring samples.
pub fn jitter(signals: &Signals, series: Series, samples: &Range<usize>) -> Known {
    let step = series.map(|values| |at: usize| Some(values[at] - values[at - 1]));
    signals.measure_where(&(samples.start + 1..samples.end), step, TOO_FEW).std()
}

/// The steepest fall over a second, leaving out the falls that the profile asked for.
fn steepest_drop(signals: &Signals, samples: &Range<usize>) -> Known {
    let lag = signals.samples_in(1.0);
    // Pressure goes on falling for a while after a target has been lowered.
    let is_lowered = |target: Series, at: usize| {
        target.is_ok_and(|target| target[at] < 0.9 * target[at.saturating_sub(3 * lag)].max(target[at - lag]))
    };
    let rate = signals.pressure.map(|pressure| {
        let rate = signals.rate_per_second(pressure);
        move |at: usize| {
            let commanded = is_lowered(signals.target_pressure, at) || is_lowered(signals.target_flow, at);
            rate(at).map(|rate| if commanded { 0.0 } else { rate.min(0.0) })
        }
    });
    signals.measure_where(&signals.after_a_second(samples), rate, TOO_FEW).min()
}

pub fn group(signals: &Signals, channeling: &Channeling) -> Group {
    let window = flowing(signals, &signals.steady);
    let (pressure, flow) = (signals.measure(signals.pressure, &window), signals.measure(signals.flow, &window));
    let late = signals.measure(signals.flow, &(window.end - window.len() * 2 / 5..window.end));
    let acceleration = late.slope().and_then(|late| Ok(late - flow.slope()?.max(0.0)));
    let residual = compliance::flow_errors(signals, &window).std();
    let risk = channeling.risk(&signals.pumping);
    let indicated = risk.is_ok_and(Risk::is_indicated);

    let mut sheet = Sheet::new("channeling");
    sheet
        .figure("status", if indicated { "indicated" } else { "unconfirmed" })
        .known("channeling_risk", risk.map(Risk::name))
        .known("overall_risk", risk.map(Risk::name));
    if let Some(rise) = channeling.strongest() {
        sheet.number("at_s", Ok(signals.time_at(rise.sample)), 2).0.figures.extend(rise.evidence());
    }
    let (pressure_jitter, flow_jitter) =
        (jitter(signals, signals.pressure, &window), jitter(signals, signals.flow, &window));
    sheet
        .banded("pressure_volatility_bar", pressure.std_about_trend(), "pressure_stability", &bands::PRESSURE_STABILITY)
        .banded("flow_volatility_ml_s", flow.std_about_trend(), "flow_stability", &bands::FLOW_STABILITY)
        .banded("pressure_max_drop_rate_bar_s", steepest_drop(signals, &window), "pressure_drop", &bands::PRESSURE_DROP)
        .banded("flow_acceleration_late_ml_s2", acceleration, "late_flow_trend", &bands::LATE_FLOW)
        .banded("flow_jitter_ml_s", flow_jitter, "flow_jitter", &bands::FLOW_JITTER)
        .banded("pressure_jitter_bar", pressure_jitter, "pressure_jitter", &bands::PRESSURE_JITTER)
        .banded("flow_vs_target_residual_ml_s", residual, "flow_vs_target", &bands::FLOW_VS_TARGET)
        .number("flow_spread_ml_s", flow.std(), 2)
        .band("flow_shape", flow.slope(), &bands::FLOW_SHAPE)
        .band("window_confidence", risk.map(|_| channeling.judged_samples() as f64), &bands::WINDOW_CONFIDENCE)
        .note("primary_signal", risk.map(|_| if indicated { "conductance_step" } else { "none" }))
        .note("guidance", risk.map(Risk::guidance));
    if residual.is_err() && risk.is_ok() {
        sheet.note("flow_vs_target", Ok("N/A"));
    }
    sheet.0
}
