//! Brings a Decent profile within what the other machines accept.

use super::Ledger;
use crate::fields::{COLDEST_C, Range};
use crate::model::{Firmware, Machine, Measure, Profile, Pump};

/// A GaggiMate's shot log names no more phases than this.
const MOST_LOGGED_PHASES: usize = 12;

pub fn fit(profile: &mut Profile, machine: Firmware, ledger: &mut Ledger) {
    for phase in profile.phases.extract_if(.., |phase| phase.duration_s == Some(0.0)) {
        ledger.lose(&phase.title(), &phase.field(""), "it lasts 0 s, and is left out.");
    }
    let warm = Range { least: COLDEST_C, ..Range::TEMPERATURE };
    for phase in &mut profile.phases {
        let (title, field) = (phase.title(), phase.field(""));
        let mut clamp = |what: &str, value: f64, Range { least, most, unit, .. }| {
            let nearest = value.clamp(least, most);
            if nearest != value {
                let allowed = format!("the nearest that a {} allows is {nearest} {unit}", machine.name());
                ledger.lose(&title, &field, &format!("its {what} is {value} {unit}, and {allowed}."));
            }
            nearest
        };
        let degrees = clamp("temperature", phase.temperature_c.unwrap_or(profile.temperature_c), warm);
        phase.temperature_c = phase.temperature_c.and(Some(degrees));
        if let Pump::Controlled { quantity, setpoint, limit } = &mut phase.pump {
            *setpoint = clamp(quantity.noun(), *setpoint, Range::of_pump(*quantity));
            *limit = clamp("limit", *limit, Range::of_pump(quantity.other()));
        }
    }
    profile.temperature_c = profile.temperature_c.clamp(warm.least, warm.most);
    if let Some(phase) = profile.phases.get(MOST_LOGGED_PHASES).filter(|_| machine == Firmware::Gaggimate) {
        let message =
            format!("every phase runs, but a GaggiMate's shot log names only the first {MOST_LOGGED_PHASES}.");
        ledger.lose("Profile", &phase.field(""), &message);
    }
}
