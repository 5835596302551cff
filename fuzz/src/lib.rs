//! What must hold of anything that a reader accepts.

pub mod roasts;
pub mod shots;

use demitasse_sdk::contract::figures::{Channel, Figure, Finding, Group, Value};

/// The host refuses a result with a number that is not finite.
pub fn check_figures(figures: &[Figure]) {
    for figure in figures {
        assert!(!matches!(figure.value, Value::Number(number) if !number.is_finite()), "{figure:?}");
    }
}

fn check_channels(channels: &[Channel], samples: usize) {
    for Channel { name, values } in channels {
        assert!(values.len() == samples && values.iter().all(|value| value.is_finite()), "{name}");
    }
}

fn check_analysis<'a>(groups: impl IntoIterator<Item = &'a Group>, findings: &[Finding]) {
    groups.into_iter().flat_map(|group| [&group.figures, &group.annotations]).for_each(|list| check_figures(list));
    for finding in findings {
        assert!(finding.at_s.is_none_or(f32::is_finite), "{finding:?}");
        check_figures(&finding.evidence);
    }
}
