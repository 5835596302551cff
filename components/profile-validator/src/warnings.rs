//! What is legal but unwise.

use demitasse_sdk::Named;
use demitasse_sdk::contract::figures::Figure;

use crate::Problem;
use crate::model::Quantity::{Flow, Pressure, Pumped, Ratio, Time, Weight};
use crate::model::{Firmware, HOLD, LONGEST_PHASE_S, Machine, Measure, Phase, Profile, Pump, Stop, rounded};

/// A smaller weight stop marks first drips, not the end of a drink.
const SMALLEST_DRINK_G: f64 = 20.0;
/// Real shots have begun with up to 8.7 bar left in the boiler from the run before.
const MOST_TRAPPED_BAR: f64 = 9.0;
/// How long that takes to escape through the open valve.
const VENTING_S: f64 = 1.5;

pub fn unwise(profile: &Profile, setup: &[Figure]) -> Vec<Problem> {
    let mut review = Review { profile, found: Vec::new() };
    review.whole_profile();
    for (place, phase) in profile.phases.iter().enumerate().filter(|(_, phase)| phase.duration_s != Some(0.0)) {
        review.ending(phase);
        review.pump(phase, place);
        review.hold(phase, place);
        review.stops(phase, place);
        review.weight_order(phase, place);
    }
    review.trapped_pressure();
    review.equipment(setup);
    review.found
}

struct Review<'a> {
    profile: &'a Profile,
    found: Vec<Problem>,
}

impl Review<'_> {
    fn warn(&mut self, name: &str, phase: &Phase, field: &str, message: &str) {
        self.found.push(Problem::new(name, field, format!("{}: {message}", phase.title())));
    }

    fn whole_profile(&mut self) {
        let profile = self.profile;
        if !profile.utility && !profile.pumps() {
            let message = "Profile: no phase runs the pump, so it makes no drink.";
            self.found.push(Problem::new("never_pumps", profile.format.field("phases", "phases"), message.into()));
        }
        if profile.phases.iter().all(|phase| phase.temperature_c.is_some_and(|own| own != profile.temperature_c)) {
            let message = format!(
                "Profile: every phase sets another temperature, so {} °C is never brewed at. Set the phases' to 0 to use it.",
                rounded(profile.temperature_c)
            );
            self.found.push(Problem::new(
                "temperature_unused",
                profile.format.field("temperature", "waterTemperature"),
                message,
            ));
        }
    }

    fn ending(&mut self, phase: &Phase) {
        let profile = self.profile;
        if profile.time_limit_s(phase).is_some() || profile.shot_stop(Time).is_some() {
            return;
        }
        let field = phase.field(profile.format.field("targets", "stopConditions"));
        let can_end = phase.stops.iter().chain(&profile.stops).any(|stop| can_be_met(stop, phase));
        let (name, message) = match (profile.format, can_end) {
            (Firmware::Gaggimate, true) => return,
            (Firmware::Gaggimate, false) => (
                "never_ends",
                format!(
                    "in a standard profile a weight stop switches off the duration, and no water reaches the cup here, \
                     so it may run for {LONGEST_PHASE_S} s. Remove the stop, or make the profile pro."
                ),
            ),
            (_, false) => ("never_ends", "nothing can end it but the brew switch. Give it a time.".into()),
            (_, true) => (
                "no_time_limit",
                "nothing bounds its time, so it runs on if the puck chokes. Give it or the shot a time.".into(),
            ),
        };
        self.warn(name, phase, &field, &message);
    }

    fn pump(&mut self, phase: &Phase, place: usize) {
        let format = self.profile.format;
        if phase.pump.runs() && !phase.valve_open && !self.profile.utility {
            let message = "the pump runs against a closed valve, so no water reaches the coffee. Set `valve` to 1.";
            self.warn("valve_closed", phase, &phase.field("valve"), message);
        }
        if let Some(((_, Time, ramp_s), seconds)) = phase.ramp_span().zip(self.profile.time_limit_s(phase))
            && ramp_s > seconds
        {
            let (ramp, seconds) = (Time.amount(ramp_s), Time.amount(seconds));
            let message = format!("its ramp takes {ramp} and the phase {seconds}, so the setpoint is never reached.");
            self.warn(
                "ramp_cut_short",
                phase,
                &phase.field(format.field("transition.duration", "target.time")),
                &message,
            );
        }
        let Pump::Controlled { quantity, setpoint, limit } = phase.pump else { return };
        if place == 0 && setpoint == HOLD {
            let message = "-1 holds the value that the phase starts with, which in a first phase is 0. Give a value.";
            self.warn("nothing_to_hold", phase, &phase.field(&format!("pump.{}", quantity.noun())), message);
        }
        let guarded = limit != 0.0 || phase.stops.iter().any(|stop| stop.quantity == Pressure && stop.above);
        if quantity == Flow && phase.pump.runs() && !guarded && !phase.preinfusion && self.profile.makes_espresso {
            let message = "it sets a flow with no pressure limit, so a tight puck takes all the pump can give. Add one, such as 9 bar.";
            self.warn("no_pressure_limit", phase, &phase.field(format.field("pump.pressure", "restriction")), message);
        }
    }

    fn hold(&mut self, phase: &Phase, place: usize) {
        for quantity in [Pressure, Flow].into_iter().filter(|quantity| phase.pump.setting_of(*quantity) == HOLD) {
            let Some(setting) = self.profile.held_setting(place, quantity).filter(|_| place > 0) else { continue };
            let message = format!(
                "without `adaptive`, -1 holds {}, as set for the phase before, and not the {} that was reached. Make it true.",
                quantity.amount(setting),
                quantity.noun()
            );
            self.warn("holds_setting", phase, &phase.field("transition.adaptive"), &message);
        }
    }

    /// A GaggiMate tests a stop from the first moment, before the pressure of the last run has escaped.
    fn trapped_pressure(&mut self) {
        let profile = self.profile;
        let is_met = |stop: &&Stop| stop.quantity == Pressure && stop.above && stop.value < MOST_TRAPPED_BAR;
        let mut open_s = 0.0;
        for phase in profile.phases.iter().filter(|_| profile.format == Firmware::Gaggimate && !profile.utility) {
            if let Some(stop) = phase.stops.iter().find(is_met).filter(|_| open_s < VENTING_S) {
                let message = format!(
                    "pressure left from the last run can meet the stop at {stop} at once, which skips the phase. Put 2 s \
                     with no pressure stop before it."
                );
                return self.warn("trapped_pressure", phase, &stop.field, &message);
            }
            open_s += phase.duration_s.filter(|_| phase.valve_open).unwrap_or(0.0);
        }
    }

    fn stops(&mut self, phase: &Phase, place: usize) {
        for stop in &phase.stops {
            let counts_up = matches!(stop.quantity, Weight | Pumped | Ratio);
            // After another phase, pressure may still be above what this one asks for.
            let out_of_reach = place == 0 && stop.above && !counts_up && !can_be_met(stop, phase);
            let (name, consequence) = if stop.quantity == Ratio && self.profile.dose_g.is_none() {
                ("ratio_without_dose", "needs the profile's `dose`. Add it, or stop by weight.")
            } else if stop.above && stop.value == 0.0
                || !stop.above && (stop.quantity == Pumped || counts_up && place == 0)
            {
                ("ends_at_once", "is met from the start, so the phase ends at once. Use gte with a value above 0.")
            } else if !stop.above && counts_up {
                ("ends_at_once", "is met from the start or never, as the cup only fills. Use gte.")
            } else if out_of_reach {
                ("unreachable_stop", "lies above what the pump is asked for. Lower it, or raise the pump's value.")
            } else {
                continue;
            };
            self.warn(name, phase, &stop.field, &format!("the stop at {stop} {consequence}"));
        }
    }

    /// A weight counts from the start of the shot, and ends only its own phase.
    fn weight_order(&mut self, phase: &Phase, place: usize) {
        let profile = self.profile;
        let Some((grams, field)) = profile.weight_stop(phase) else { return };
        let weight = Weight.amount(grams);
        let before = place.checked_sub(1).and_then(|before| profile.weight_stop(&profile.phases[before]));
        if let Some((earlier, _)) = before.filter(|(earlier, _)| *earlier > grams) {
            let earlier = Weight.amount(earlier);
            let message = format!(
                "its stop at {weight} may be met already, as the phase before runs to {earlier}. Weights count from the start of the shot."
            );
            self.warn("weight_already_reached", phase, field, &message);
        }
        let later = &profile.phases[place + 1..];
        let stopped_later =
            profile.shot_stop(Weight).is_some() || later.iter().any(|next| profile.weight_stop(next).is_some());
        if let Some(next) =
            later.iter().find(|next| next.pump.runs()).filter(|_| grams >= SMALLEST_DRINK_G && !stopped_later)
        {
            let message = format!(
                "{weight} ends only this phase, and {} then pumps on. Give the later phases a weight stop too.",
                next.title()
            );
            self.warn("pumps_after_weight", phase, field, &message);
        }
    }

    fn equipment(&mut self, setup: &[Figure]) {
        let profile = self.profile;
        let stops = || profile.stops.iter().chain(profile.phases.iter().flat_map(|phase| &phase.stops));
        if setup.flag("scale_connected").or(setup.flag("can_stop_by_weight")) == Some(false)
            && let Some(stop) = stops().rfind(|stop| matches!(stop.quantity, Weight | Ratio))
        {
            let estimates = profile.format == Firmware::Gaggiuino || setup.flag("can_stop_by_weight") == Some(true);
            let consequence =
                if estimates { "rests on an estimate" } else { "is ignored and each phase runs to its duration" };
            let message = format!(
                "Profile: with no scale, the stop at {stop} {consequence}. Connect one, or stop by time or water pumped."
            );
            self.found.push(Problem::new("weight_without_scale", &stop.field, message));
        }
        let needs_sensor = |phase: &&Phase| {
            matches!(phase.pump, Pump::Controlled { .. })
                || phase.stops.iter().any(|stop| matches!(stop.quantity, Pressure | Flow))
        };
        if setup.flag("pressure_sensor") == Some(false)
            && let Some(phase) = profile.phases.iter().find(needs_sensor)
        {
            let message = "it goes by pressure or flow, and this machine has no pressure sensor: such stops are never \
                           met, and every such phase runs the pump at 100 %, even one set to 0. Use a pump percentage and time.";
            self.warn("needs_pressure_sensor", phase, &phase.field(profile.format.field("pump", "type")), message);
        }
    }
}

fn can_be_met(stop: &Stop, phase: &Phase) -> bool {
    match stop.quantity {
        Time => true,
        Weight | Pumped | Ratio => phase.pump.runs() && phase.valve_open,
        Pressure | Flow if !stop.above => true,
        Pressure | Flow => {
            phase.pump.runs() && phase.pump.ceiling_of(stop.quantity).is_none_or(|most| most >= stop.value)
        }
    }
}
