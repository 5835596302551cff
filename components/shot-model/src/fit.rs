//! Finds a log's puck. The measured pressure drives the group's equations, and what they give is
//! compared with the cup and with the water pumped. No controller is run, so it suits any machine.

use crate::group::{compliance, held_ml, soaking_ml_s};
use crate::least_squares::{minimise, softened};
use crate::log::Log;
use crate::puck::{HANGING_G, Likely};
use crate::{Basis, Calibration, Fit, ModelError, Observations, Puck, Result, calibration};

const MOST_POINTS: f32 = 60.0;
const SHORTEST_SPAN_S: f32 = 0.7;
/// The scale shows the flow this much sooner than the filtered pressure does.
const SCALE_LEAD_S: f32 = 0.3;
/// Until this much is pumped, any pressure is left over from the last run.
const FIRST_ML: f32 = 8.0;
/// With less than this in the cup, a shot says little about the pump.
const TELLING_G: f32 = 9.0;
/// A puck holds more than this, and needs this many bar·s to show how it runs.
const LEAST_BAR: f32 = 0.7;
const LEAST_BAR_S: f32 = 5.0;
/// How far a shot may be expected to differ from the machine's calibration, as shares.
const DELIVERY_ROOM: f32 = 0.1;
const CUSHION_ROOM: f32 = 0.3;
/// Tolerances use this, since they must not move with the unknowns.
const USUAL_CUSHION_ML: f32 = 25.0;

/// A short stretch of the log.
#[derive(Clone, Copy, Default)]
struct Point {
    span_s: f32,
    /// At the puck: the mean over the stretch, and the value at its end.
    mean_bar: f32,
    bar: f32,
    absorbed_ml: f32,
    /// As logged. None until the group is full.
    pumped_ml: Option<f32>,
    cup_g: Option<f32>,
}

pub fn fit(log: &Log, machine: Calibration, likely: &Likely) -> Result<Fit> {
    let mut basis = match (&log.pressure_bar, log.flow_ml_s, &log.weight) {
        (Some(_), _, Some(_)) => Basis::PressureAndScale,
        (Some(_), Some(_), None) => Basis::PressureAndPump,
        (None, _, Some(_)) => Basis::ScaleAlone,
        _ => return Err(ModelError::CannotTell("The log has neither a weight nor a pressure with its flow.".into())),
    };
    let mut points = points(log, machine);
    let bar_s: f32 = points.iter().map(|point| point.mean_bar * point.span_s).sum();
    if bar_s < LEAST_BAR_S || points.iter().all(|point| point.mean_bar < LEAST_BAR) {
        return Err(ModelError::CannotTell("No puck held any pressure for long enough to measure it.".into()));
    }

    // What the pump alone suggests is in the cup, and what the scale saw.
    let last = points[points.len() - 1];
    let kept_ml = likely.at([0.0; 3]).headspace_ml + held_ml(machine.cushion_ml, last.bar) + last.absorbed_ml;
    let pumped_g = last.pumped_ml.map_or(0.0, |ml| ml * machine.delivery - kept_ml);
    let weighed_g = points.iter().rev().find_map(|point| point.cup_g).unwrap_or(0.0);
    if basis == Basis::PressureAndScale && pumped_g > 20.0 && weighed_g < 0.15 * pumped_g {
        // The cup was not on the scale, or the scale was lost early.
        points.iter_mut().for_each(|point| point.cup_g = None);
        basis = Basis::PressureAndPump;
    }
    let learns_machine = basis == Basis::PressureAndScale && last.pumped_ml.is_some() && weighed_g >= TELLING_G;
    let rough_g = if last.cup_g.is_some() && basis != Basis::PressureAndPump { weighed_g } else { pumped_g };
    // 36 g at 9 bar is 4 g for each bar. The 5 g keep an empty cup from starting the search at infinity.
    let start = likely.deviations_to(4.0 * bar_s / (rough_g.max(0.0) + 5.0));

    // A scale lets the fit move the machine's two numbers as well.
    let freedom = f32::from(basis == Basis::PressureAndScale);
    let candidate = |[seconds, erosion, headspace, delivery, cushion]: [f32; 5]| {
        let delivery = machine.delivery * (freedom * DELIVERY_ROOM * delivery).exp();
        let cushion_ml = machine.cushion_ml * (freedom * CUSHION_ROOM * cushion).exp();
        (likely.at([seconds, erosion, headspace]), Calibration { delivery, cushion_ml, ..machine }.bounded())
    };
    let solution = minimise([start, 0.0, 0.0, 0.0, 0.0], 0.01, 12, |unknowns, errors| {
        let (puck, machine) = candidate(unknowns);
        compare(&points, puck, machine, errors);
    });
    let (puck, machine) = candidate(solution.unknowns);
    let observations = Observations {
        delivery: learns_machine.then_some(machine.delivery),
        cushion_ml: learns_machine.then_some(machine.cushion_ml),
        ..calibration::observe(log)
    };
    Ok(Fit { puck, basis, passed_g: compare(&points, puck, machine, &mut Vec::new()), observations })
}

fn points(log: &Log, machine: Calibration) -> Vec<Point> {
    let span_s = SHORTEST_SPAN_S.max(log.time_s[log.pump_off] / MOST_POINTS);
    let (mut points, mut point, mut pumped_ml, mut is_full) = (Vec::new(), Point::default(), 0.0, false);
    for at in 1..log.pump_off {
        let (interval_s, ml_s) = (log.interval_s(at), log.ml_s(at).max(0.0));
        let is_left_over = log.flow_ml_s.is_some() && pumped_ml < FIRST_ML;
        point.bar = if is_left_over { 0.0 } else { log.puck_bar(at, machine) };
        pumped_ml += ml_s * interval_s;
        is_full |= point.bar > LEAST_BAR && log.flow_ml_s.is_some();
        point.absorbed_ml += soaking_ml_s(point.absorbed_ml, point.bar) * interval_s.min(1.0);
        point.mean_bar += point.bar * interval_s;
        point.span_s += interval_s;
        if point.span_s >= span_s || (at + 1 == log.pump_off && point.span_s > 0.0) {
            let mean_bar = point.mean_bar / point.span_s;
            points.push(Point { mean_bar, pumped_ml: is_full.then_some(pumped_ml), cup_g: log.grams(at), ..point });
            (point.span_s, point.mean_bar) = (0.0, 0.0);
        }
    }
    points
}

/// Appends the errors of a candidate, and returns the grams that it passes.
fn compare(points: &[Point], puck: Puck, machine: Calibration, errors: &mut Vec<f32>) -> f32 {
    let (open, mut passed_g, mut openness) = (puck.open_conductance(), 0.0, puck.openness(0.0));
    for point in points {
        let open_g = open * point.mean_bar * point.span_s;
        // As it is halfway through the stretch.
        openness = puck.openness(passed_g + open_g * openness / 2.0);
        passed_g += open_g * openness;
        if let Some(cup_g) = point.cup_g {
            let modelled_g = (passed_g + open * openness * point.bar * SCALE_LEAD_S - HANGING_G).max(0.0);
            errors.push(softened((modelled_g - cup_g) / (0.5 + 0.02 * cup_g)));
        }
        if let Some(pumped_ml) = point.pumped_ml {
            let kept_ml = puck.headspace_ml + held_ml(machine.cushion_ml, point.bar) + point.absorbed_ml;
            // At low pressure, a little noise in the reading stands for much water.
            let tolerance_ml = 1.0 + 0.5 * compliance(USUAL_CUSHION_ML, point.bar);
            errors.push(softened((kept_ml + passed_g - pumped_ml * machine.delivery) / tolerance_ml));
        }
    }
    passed_g
}
