//! The plain summary of a shot, and the short form of its diagnostics.

use demitasse_sdk::Named;
use demitasse_sdk::contract::figures::{Figure, Group};

use crate::facts;
use crate::sheet::Sheet;
use crate::signals::{NO_TARGET, Signals};
use crate::stats::{Known, TOO_FEW};

pub fn groups(signals: &Signals) -> [Group; 4] {
    let all = 0..signals.time.len();
    let mut sheets = ["summary.temperature", "summary.pressure", "summary.flow", "summary.extraction"].map(Sheet::new);

    let temperature = signals.measure(signals.temperature, &all);
    let live_target = signals.target_temperature.map(|target| |at: usize| Some(target[at]).filter(|&c| c > 0.0));
    sheets[0]
        .number("min_c", temperature.min(), 1)
        .number("max_c", temperature.max(), 1)
        .number("avg_c", temperature.mean(), 1)
        .number("target_avg_c", signals.measure_where(&all, live_target, NO_TARGET).mean(), 1);

    let pressure = signals.measure(signals.pressure, &all);
    sheets[1]
        .number("min_bar", pressure.min(), 1)
        .number("max_bar", pressure.max(), 1)
        .number("avg_bar", pressure.mean(), 1)
        .number("peak_time_s", pressure.max_at(), 1);

    let flow = signals.measure(signals.flow, &signals.pumping);
    sheets[2]
        .number("total_volume_ml", signals.integral(signals.flow, &signals.pumping), 1)
        .number("avg_flow_ml_s", flow.mean(), 1)
        .number("peak_flow_ml_s", flow.max(), 1)
        .figure("source", "machine's estimate")
        .number("time_to_first_drip_s", facts::first_drip_s(signals), 2);

    let preinfusion_s = preinfusion_s(signals);
    sheets[3]
        .number("preinfusion_time_s", preinfusion_s, 1)
        .number("main_extraction_time_s", preinfusion_s.and_then(|start| Ok(facts::pump_off_s(signals)? - start)), 1)
        .number("total_time_s", Ok(facts::duration_s(signals)), 1);
    sheets.map(|sheet| sheet.0)
}

fn preinfusion_s(signals: &Signals) -> Known {
    signals.pressure?;
    if signals.brew.is_empty() { Err(TOO_FEW) } else { Ok(signals.time_at(signals.brew.start)) }
}

/// Each entry's name in the overview, then its group and its name there.
type Picks = &'static [(&'static str, &'static str, &'static str)];

const OVERVIEW_FIGURES: Picks = &[
    ("resistance_avg", "resistance", "avg"),
    ("resistance_slope", "resistance", "slope"),
    ("channeling_risk", "channeling", "channeling_risk"),
    ("channeling_status", "channeling", "status"),
    ("temperature_stability_c", "temperature", "stability_std_c"),
    ("pressure_rmse_bar", "profile_compliance", "pressure_rmse_bar"),
    ("max_overshoot_bar", "profile_compliance", "max_pressure_overshoot_bar"),
    ("flow_rmse_ml_s", "profile_compliance", "flow_rmse_ml_s"),
    ("max_flow_overshoot_ml_s", "profile_compliance", "max_flow_overshoot_ml_s"),
    ("scale_connected", "weight", "scale_connected"),
];

const OVERVIEW_ANNOTATIONS: Picks = &[
    ("resistance_level", "resistance", "level"),
    ("resistance_erosion", "resistance", "erosion"),
    ("temperature_stability", "temperature", "stability"),
    ("pressure_adherence", "profile_compliance", "pressure_adherence"),
    ("pressure_overshoot", "profile_compliance", "pressure_overshoot"),
    ("flow_adherence", "profile_compliance", "flow_adherence"),
    ("flow_overshoot", "profile_compliance", "flow_overshoot"),
];

pub fn overview(nested: &[Group]) -> Group {
    let pick = |picks: Picks, part: fn(&Group) -> &[Figure]| -> Vec<Figure> {
        let found =
            |&(name, group, source)| Some(Figure::new(name, part(Group::find(nested, group)?).value(source)?.clone()));
        picks.iter().filter_map(found).collect()
    };
    let figures = pick(OVERVIEW_FIGURES, |group| &group.figures);
    let mut annotations = pick(OVERVIEW_ANNOTATIONS, |group| &group.annotations);
    annotations.extend(figures.text("channeling_risk").map(|risk| Figure::new("channeling_risk", risk)));
    Group { name: "overview".into(), figures, annotations }
}
