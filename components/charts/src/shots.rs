//! What a chart of shots shows.

use demitasse_sdk::Named;
use demitasse_sdk::contract::shots::Shot;

use crate::ShotPlot;
use crate::canvas::{Pen, Point, WHITE};
use crate::chart::{
    self, BLUE, BROWN, Band, Chart, GREEN, Legend, Line, OVERLAY_PENS, PURPLE, Panel, RED, Scale, joined,
};

const TARGET_DASHES: &[f32] = &[5.0, 5.0];
pub const PHASE_TINTS: [u32; 2] = [0xf4f1ec, WHITE];
const MOST_PHASES: usize = 64;
/// A pump filling an empty basket runs far past anything that matters in the cup.
const MOST_FLOW_ML_S: f32 = 12.0;

pub fn single(plot: &ShotPlot) -> Chart {
    let shot = &plot.shot;
    let mut legend = Legend::default();
    let target = |name, colour| {
        let points = points(shot, name)?.map(|(time_s, value)| (time_s, if value > 0.0 { value } else { f32::NAN }));
        Line::new(points, Pen::thin(colour).dashed(TARGET_DASHES))
    };
    let hydraulics = [
        legend.add("Pressure", line(shot, "pressure_bar", Pen::solid(BLUE))),
        legend.add("Pump flow", flow(shot, "pump_flow_ml_s", Pen::solid(GREEN))),
        legend.add("Scale flow", flow(shot, "scale_flow_g_s", Pen::thin(PURPLE))),
        target("target_pressure_bar", BLUE),
        target("target_flow_ml_s", GREEN),
    ];
    let weight = legend
        .add("Weight", line(shot, "weight_g", Pen::solid(BROWN)))
        .or_else(|| legend.add("Weight (estimated)", line(shot, "estimated_weight_g", Pen::thin(BROWN))));
    let temperatures =
        [legend.add("Temperature", line(shot, "temperature_c", Pen::solid(RED))), target("target_temperature_c", RED)];
    if hydraulics[3..].iter().chain(&temperatures[1..]).any(Option::is_some) {
        legend.0.push(("Targets".into(), Pen::thin(0x57514a).dashed(TARGET_DASHES)));
    }

    let main = Panel {
        right: Some(Scale::from_zero("g", 10.0, [weight])),
        ..Panel::new(4.0, Scale::from_zero("bar, ml/s", 4.0, hydraulics))
    };
    let peak = fact(plot, "peak_pressure_bar").map(|bar| format!("peak {bar:.1} bar"));
    let profile = shot.details.text("profile_name").filter(|name| !plot.label.contains(name));
    Chart {
        title: plot.label.clone(),
        subtitle: joined([profile.map(String::from), Some(outcome(plot)), peak]),
        simulated: is_simulated(shot),
        seconds: 0.0..=end_s(shot),
        in_minutes: false,
        bands: phases(shot),
        panels: vec![main, Panel::new(1.0, Scale::fitted("°C", temperatures))],
        legend: legend.0,
        notes: plot.report.as_ref().map_or_else(Vec::new, |report| chart::notes(&report.findings, 0.0)),
    }
}

pub fn overlay(plots: &[ShotPlot]) -> Chart {
    let panel = |share, unit, top, draw: fn(&Shot, Pen) -> Option<Line>| {
        Panel::new(
            share,
            Scale::from_zero(unit, top, plots.iter().zip(OVERLAY_PENS).map(|(plot, pen)| draw(&plot.shot, pen))),
        )
    };
    let findings = plots.iter().flat_map(|plot| {
        let findings = plot.report.iter().flat_map(|report| chart::notes(&report.findings, 0.0));
        findings.map(|note| chart::Note { text: format!("{:.36}: {}", plot.label, note.text), ..note })
    });
    Chart {
        title: format!("{} shots compared", plots.len()),
        subtitle: "Pressure, pump flow and scale weight, from the start of each shot".into(),
        simulated: plots.iter().any(|plot| is_simulated(&plot.shot)),
        seconds: 0.0..=plots.iter().map(|plot| end_s(&plot.shot)).fold(0.0, f32::max),
        in_minutes: false,
        bands: Vec::new(),
        panels: vec![
            panel(4.0, "bar", 4.0, |shot, pen| line(shot, "pressure_bar", pen)),
            panel(3.0, "ml/s", 2.0, |shot, pen| flow(shot, "pump_flow_ml_s", pen)),
            panel(3.0, "g", 10.0, |shot, pen| line(shot, "weight_g", pen)),
        ],
        legend: chart::overlay_legend(
            plots.iter().map(|plot| (plot.label.clone(), outcome(plot), is_simulated(&plot.shot))),
        ),
        notes: findings.take(chart::MOST_NOTES).collect(),
    }
}

fn points<'a>(shot: &'a Shot, name: &str) -> Option<impl Iterator<Item = Point> + use<'a>> {
    Some(shot.time_s.iter().copied().zip(shot.channel(name)?.iter().copied()))
}

fn line(shot: &Shot, name: &str, pen: Pen) -> Option<Line> {
    Line::new(points(shot, name)?, pen)
}

fn flow(shot: &Shot, name: &str, pen: Pen) -> Option<Line> {
    Line::new(
        points(shot, name)?.map(|(time_s, flow)| (time_s, if flow > MOST_FLOW_ML_S { f32::NAN } else { flow })),
        pen,
    )
}

fn phases(shot: &Shot) -> Vec<Band> {
    let start_s = |index: usize| shot.time_s.get(shot.phases.get(index)?.first_sample as usize).copied();
    let bands = shot.phases.iter().take(MOST_PHASES).enumerate().filter_map(|(index, phase)| {
        let seconds = start_s(index)?..=start_s(index + 1).unwrap_or(end_s(shot));
        Some(Band { seconds, label: phase.name.clone(), tint: PHASE_TINTS[index % 2] })
    });
    bands.collect()
}

fn fact(plot: &ShotPlot, name: &str) -> Option<f64> {
    plot.report
        .as_ref()
        .and_then(|report| report.group("facts")?.figures.number(name))
        .or(plot.shot.details.number(name))
}

fn outcome(plot: &ShotPlot) -> String {
    let seconds = fact(plot, "pump_off_s").or(fact(plot, "duration_s")).unwrap_or(end_s(&plot.shot).into());
    fact(plot, "final_weight_g").map_or(format!("{seconds:.1} s"), |grams| format!("{grams:.1} g in {seconds:.1} s"))
}

fn end_s(shot: &Shot) -> f32 {
    shot.time_s.last().copied().unwrap_or_default()
}

fn is_simulated(shot: &Shot) -> bool {
    shot.details.flag("simulated") == Some(true)
}
