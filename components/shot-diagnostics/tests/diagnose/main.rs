//! Shots drawn from formulas, so that the right figures follow by hand.

mod any_shot;
mod channeling;
mod figures;
mod findings;
mod runs;

use demitasse_sdk::Named;
use demitasse_sdk::contract::figures::{Channel, Figure, Value};
use demitasse_sdk::contract::shots::{Phase, Report, Shot};

/// A shot being drawn, at four samples a second.
#[derive(Clone)]
struct Drawn(Shot);

impl Drawn {
    fn lasting(seconds: u16) -> Self {
        let time_s = (0..=4 * seconds).map(|sample| f32::from(sample) / 4.0).collect();
        Self(Shot { time_s, channels: Vec::new(), phases: Vec::new(), details: Vec::new(), warnings: Vec::new() })
    }

    /// 30 s at 9 bar and 2 ml/s.
    fn flat() -> Self {
        Self::lasting(30)
            .with("pressure_bar", |_| 9.0)
            .with("target_pressure_bar", |_| 9.0)
            .with("pump_flow_ml_s", |_| 2.0)
    }

    fn with(mut self, name: &str, curve: impl Fn(f32) -> f32) -> Self {
        self.0.channels.retain(|channel| channel.name != name);
        self.0.channels.push(Channel { name: name.into(), values: self.0.time_s.iter().map(|&t| curve(t)).collect() });
        self
    }

    fn detail(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.0.details.push(Figure::new(name, value));
        self
    }

    fn phase(mut self, name: &str, from_s: u32, stops: &[(&str, f64)]) -> Self {
        let details = stops.iter().map(|&(name, limit)| Figure::new(name, limit)).collect();
        let number = self.0.phases.len() as u32;
        self.0.phases.push(Phase { name: name.into(), number, first_sample: 4 * from_s, details });
        self
    }

    fn report(&self) -> Report {
        shot_diagnostics::diagnose(&self.0)
    }
}

fn step(at_s: f32, before: f32, after: f32) -> impl Fn(f32) -> f32 {
    move |t| if t < at_s { before } else { after }
}

#[track_caller]
fn number(report: &Report, group: &str, name: &str) -> Option<f64> {
    report.group(group).unwrap().figures.number(name)
}

/// A figure or an annotation.
#[track_caller]
fn text<'a>(report: &'a Report, group: &str, name: &str) -> Option<&'a str> {
    let group = report.group(group).unwrap();
    group.figures.text(name).or(group.annotations.text(name))
}

fn findings(report: &Report) -> Vec<&str> {
    report.findings.iter().map(|finding| &*finding.name).collect()
}
