//! A profile as the contract has it, without what only messages need.

use demitasse_sdk::contract::profiles::{Control, Level, Phase, Profile, Pump, Quantity, Ramp, Stop};

use crate::model::{self, HOLD};

pub fn profile(profile: &model::Profile) -> Profile {
    Profile {
        firmware: profile.format,
        name: profile.name.clone(),
        temperature_c: finite(profile.temperature_c),
        dose_g: profile.dose_g.map(finite),
        weight_overrides_time: profile.weight_overrides_time,
        phases: profile.phases.iter().map(phase).collect(),
        stops: profile.stops.iter().map(stop).collect(),
    }
}

fn phase(phase: &model::Phase) -> Phase {
    Phase {
        number: phase.index as u32,
        name: phase.name.clone(),
        valve_open: phase.valve_open,
        duration_s: phase.duration_s.map(finite),
        temperature_c: phase.temperature_c.map(finite),
        pump: pump(phase.pump),
        origin: phase.origin,
        ramp: phase.ramp.map(|ramp| Ramp { curve: ramp.curve, over: ramp.over, length: ramp.length.map(finite) }),
        stops: phase.stops.iter().map(stop).collect(),
    }
}

fn pump(pump: model::Pump) -> Pump {
    let level = |value| if value == HOLD { Level::Hold } else { Level::Fixed(finite(value)) };
    match pump {
        model::Pump::Power(percent) => Pump::Power(finite(percent)),
        model::Pump::Manual => Pump::Manual,
        model::Pump::Controlled { quantity, setpoint, limit } => {
            let control = Control { setpoint: level(setpoint), limit: (limit != 0.0).then(|| level(limit)) };
            if quantity == Quantity::Pressure { Pump::Pressure(control) } else { Pump::Flow(control) }
        }
    }
}

fn stop(stop: &model::Stop) -> Stop {
    Stop { quantity: stop.quantity, above: stop.above, value: finite(stop.value) }
}

/// A profile from a shot file is not checked, so it can hold any number.
pub fn finite(value: f64) -> f32 {
    (value as f32).clamp(f32::MIN, f32::MAX)
}
