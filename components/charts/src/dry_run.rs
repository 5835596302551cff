//! What a chart of a dry run shows.

use crate::DryRun;
use crate::canvas::Pen;
use crate::chart::{BLUE, BROWN, Band, Chart, GREEN, Legend, Line, MOST_NOTES, Note, Panel, Scale};
use crate::shots::PHASE_TINTS;

pub fn chart(DryRun { name, pucks, outlook }: &DryRun) -> Chart {
    let mut legend = Legend::default();
    let timed = |values: &[f32]| Vec::from_iter(outlook.band_time_s.iter().copied().zip(values.iter().copied()));
    let mut panel = |curve: &str, label, colour, unit, top| {
        let line = outlook.bands.iter().find(|band| band.name == curve).and_then(|band| {
            let spread = timed(&band.low).into_iter().chain(timed(&band.high).into_iter().rev()).collect();
            Some(Line { spread, ..Line::new(timed(&band.middle).into_iter(), Pen::solid(colour))? })
        });
        Panel::new(1.0, Scale::from_zero(unit, top, [legend.add(label, line)]))
    };
    let panels = vec![
        panel("pressure_bar", "Pressure", BLUE, "bar", 4.0),
        panel("pump_flow_ml_s", "Pump flow", GREEN, "ml/s", 2.0),
        panel("weight_g", "Weight. Each band holds eight runs in ten", BROWN, "g", 10.0),
    ];

    let end_s = outlook.band_time_s.last().copied().unwrap_or_default();
    let starts: Vec<_> = outlook.phases.iter().filter_map(|phase| Some((phase, phase.start_s?))).collect();
    let bands = starts.iter().enumerate().map(|(place, (phase, start_s))| Band {
        seconds: *start_s..=starts.get(place + 1).map_or(end_s, |next| next.1),
        label: phase.name.clone(),
        tint: PHASE_TINTS[place % 2],
    });
    let warnings = outlook.warnings.iter().map(|warning| Note {
        at_s: starts.iter().find(|(phase, _)| phase.number == warning.phase).map(|start| start.1),
        text: warning.message.clone(),
    });
    let grind = outlook.grind.clone().map(|text| Note { at_s: None, text });
    Chart {
        title: format!("Dry run: {name}"),
        subtitle: format!("{} on {pucks}", outlook.summary),
        simulated: true,
        seconds: 0.0..=end_s,
        in_minutes: false,
        bands: bands.collect(),
        panels,
        legend: legend.0,
        notes: warnings.chain(grind).take(MOST_NOTES).collect(),
    }
}
