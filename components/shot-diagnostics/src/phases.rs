//! The figures of each phase.

use std::ops::Range;

use demitasse_sdk::contract::figures::Group;

use crate::channeling::{Channeling, Risk};
use crate::ending::{self, Ending};
use crate::extraction::{LEAST_FLOW_ML_S, Resistance, flowing};
use crate::sheet::Sheet;
use crate::signals::{Signals, Stage, mentions};
use crate::stats::{Known, Measured, TOO_FEW};
use crate::steadiness::jitter;
use crate::{bands, compliance};

const FEWEST_SAMPLES_TO_DIAGNOSE: usize = 3;

pub fn groups(signals: &Signals, resistance: &Resistance, channeling: &Channeling, end: Ending) -> Vec<Vec<Group>> {
    let groups = |(place, stage): (usize, &Stage)| {
        let (samples, is_last) = (&stage.samples, place + 1 == signals.stages.len());
        let pressure = signals.measure(signals.pressure, samples);
        let mut phase = Sheet::new("phase");
        phase
            .figure("name", stage.name)
            .figure("phase_number", f64::from(stage.number))
            .number("start_time_seconds", Ok(signals.time_at(samples.start)), 1)
            .number("duration_seconds", Ok(signals.length_s(samples)), 1)
            .figure("sample_count", samples.len() as f64)
            .number("avg_temperature_c", signals.measure(signals.temperature, samples).mean(), 1)
            .number("avg_pressure_bar", pressure.mean(), 1)
            .number("total_flow_ml", signals.integral(signals.flow, samples), 1);
        (if is_last { end } else { ending::of_phase(signals, stage) }).describe(&mut phase);
        if samples.len() < FEWEST_SAMPLES_TO_DIAGNOSE {
            return vec![phase.0];
        }

        let role = Role::of(stage, &pressure, place == 0 && !is_last, is_last && place > 0);
        let pressure_rmse = compliance::pressure_errors(signals, samples).rms();
        let mut sheet = Sheet::new("diagnostics");
        sheet
            .figure("phase_type", role.name())
            .number("avg_pressure_bar", pressure.mean(), 2)
            .number("avg_flow_ml_s", signals.measure(signals.flow, samples).mean(), 2)
            .banded("pressure_rmse_bar", pressure_rmse, "pressure_adherence", &bands::ADHERENCE)
            .number("flow_rmse_ml_s", compliance::flow_errors(signals, samples).rms(), 2);
        match role {
            Role::Preinfusion => sheet
                .number("ramp_rate_bar_s", pressure.slope(), 2)
                .band("ramp_rate", pressure.slope().map(f64::abs), &bands::RAMP_RATE)
                .number("saturation_time_s", saturation_s(signals, samples), 2),
            Role::Decline => sheet.number("taper_rate_bar_s", pressure.slope(), 2).banded(
                "taper_smoothness",
                taper_roughness(signals, samples),
                "taper_smoothness",
                &bands::TAPER,
            ),
            Role::Brew => describe_brew(&mut sheet, signals, samples, resistance, channeling),
        };
        vec![phase.0, sheet.0]
    };
    signals.stages.iter().enumerate().map(groups).collect()
}

#[derive(Clone, Copy)]
enum Role {
    Preinfusion,
    Brew,
    Decline,
}

impl Role {
    fn of(stage: &Stage, pressure: &Measured, opens: bool, closes: bool) -> Self {
        let (mean, slope) = (pressure.mean().unwrap_or(f64::NAN), pressure.slope().unwrap_or(f64::NAN));
        if stage.named_preinfusion {
            Self::Preinfusion
        } else if mentions(stage.name, &["declin", "taper", "ramp-down", "ramp down", "cool down", "cooldown"]) {
            Self::Decline
        } else if opens && mean < 5.0 && slope >= 0.0 {
            Self::Preinfusion
        } else if closes && slope < -1.2 {
            Self::Decline
        } else {
            Self::Brew
        }
    }

    fn name(self) -> &'static str {
        ["preinfusion", "brew", "decline"][self as usize]
    }
}

fn describe_brew<'a>(
    sheet: &'a mut Sheet,
    signals: &Signals,
    samples: &Range<usize>,
    resistance: &Resistance,
    channeling: &Channeling,
) -> &'a mut Sheet {
    // A phase that holds the whole shot starts with the fill, which says nothing of the puck.
    let from = |start: usize| if samples.contains(&start) { start..samples.end } else { samples.clone() };
    let (resistance, window) = (resistance.measure(signals, &from(signals.brew.start)), from(signals.steady.start));
    let window = flowing(signals, &window);
    let [pressure, flow] = [signals.pressure, signals.flow].map(|series| signals.measure(series, &window));
    let risk = channeling.risk(samples).map(Risk::name);
    sheet
        .banded("resistance_avg", resistance.mean(), "resistance_level", &bands::RESISTANCE_LEVEL)
        .banded("resistance_slope", resistance.slope(), "resistance_erosion", &bands::TREND)
        .known("channeling_risk", risk)
        .note("channeling", risk)
        .banded("pressure_stability_bar", pressure.std_about_trend(), "pressure_stability", &bands::PRESSURE_STABILITY)
        .banded("flow_stability_ml_s", flow.std_about_trend(), "flow_stability", &bands::FLOW_STABILITY)
        .number("pressure_jitter_bar", jitter(signals, signals.pressure, &window), 2)
        .number("flow_jitter_ml_s", jitter(signals, signals.flow, &window), 2)
}

/// How long into the phase the flow first held steady for three samples.
fn saturation_s(signals: &Signals, samples: &Range<usize>) -> Known {
    let is_steady = |three: &[f32]| {
        let mean = three.iter().sum::<f32>() / 3.0;
        mean > LEAST_FLOW_ML_S && three.iter().map(|flow| (flow - mean).powi(2)).sum::<f32>() / 3.0 < 0.15 * 0.15
    };
    let offset = signals.flow?[samples.clone()].windows(3).position(is_steady).ok_or("the flow never settled")?;
    Ok(signals.length_s(&(samples.start..samples.start + offset)))
}

/// The deviation of the pressure's slope, taken over each second.
fn taper_roughness(signals: &Signals, samples: &Range<usize>) -> Known {
    let slope = signals.pressure.map(|pressure| signals.rate_per_second(pressure));
    signals.measure_where(&signals.after_a_second(samples), slope, TOO_FEW).std()
}
