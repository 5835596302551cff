//! Checks on the figures that guests return.

use crate::catalog::Component;
pub use demitasse_contract::check_figures;
use demitasse_contract::figures::{Channel, Figure, Finding, Group, Value};

pub(super) const PRODUCED_BY: &str = "produced_by";

pub type Checked = Result<(), String>;

pub fn check_groups(groups: &[Group]) -> Checked {
    groups.iter().try_for_each(|group| check_figures(&group.figures).and_then(|()| check_figures(&group.annotations)))
}

pub fn check_findings(findings: &[Finding]) -> Checked {
    findings.iter().try_for_each(|finding| {
        check_series(&finding.name, finding.at_s.as_slice()).and_then(|()| check_figures(&finding.evidence))
    })
}

pub fn check_series(name: &str, values: &[f32]) -> Checked {
    // Without an early exit this compiles to vector code.
    let finite = values.iter().fold(true, |finite, value| finite & value.is_finite());
    if finite { Ok(()) } else { Err(format!("{name} holds something that is not a finite number")) }
}

pub fn check_channels(channels: &[Channel], samples: usize) -> Checked {
    channels.iter().try_for_each(|channel| match channel.values.len() {
        length if length == samples => check_series(&channel.name, &channel.values),
        length => Err(format!("{} has {length} values for {samples} samples", channel.name)),
    })
}

/// Says who made an analysis. The host writes this group, so no component can pass as another.
pub fn stamp(groups: &mut Vec<Group>, component: &Component) {
    let figures = [
        ("component", &*component.name),
        ("version", &component.description.version),
        ("hash", component.short_hash()),
    ]
    .map(|(name, text)| Figure { name: name.into(), value: Value::Text(text.into()) });
    groups.retain(|group| group.name != PRODUCED_BY);
    groups.push(Group { name: PRODUCED_BY.into(), figures: figures.into(), annotations: Vec::new() });
}
