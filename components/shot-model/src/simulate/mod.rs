//! A whole shot for the simulators. The noise and the quirks are sized from real logs; the shot is not real.

mod instruments;
mod record;

use demitasse_sdk::contract::profiles::{Firmware, Profile};
use fastrand::Rng;

use crate::brew::Brew;
use crate::numbers::{between, noise};
use crate::phases::weight_stop_g;
use crate::{Basket, Fault, Machine, ModelError, Puck, Result, Setup, SimulatedShot};
use instruments::{Boiler, Estimate, Scale};
use record::Sample;

const FLOW_PER_GRIND_STEP: f32 = 1.08;
const LONGEST_S: f32 = 3600.0;
const LONGEST_TAIL_S: f32 = 3.0;
/// Of a group with no basket, in g/s for each bar.
const OPEN_CONDUCTANCE: f32 = 50.0;

pub fn shot(profile: &Profile, machine: Machine, setup: Setup) -> Result<SimulatedShot> {
    // Everything is drawn for every shot, so that a fault changes nothing else about a seed's shot.
    let rng = &mut Rng::with_seed(setup.seed);
    let mut brew = prepare(profile, machine, setup, rng);
    let (opening_s, channel_gain) = (between(rng, 0.1, 1.5), between(rng, 0.4, 1.5));
    let mut boiler = Boiler::new(profile.temperature_c, setup.fault == Some(Fault::ColdBoiler), rng);
    let (mut scale, mut estimate) = (Scale::new(rng), Estimate::default());
    // A GaggiMate samples a little more slowly than its nominal 250 ms.
    let interval_s = if profile.firmware == Firmware::Gaggiuino { 0.15 } else { between(rng, 0.25, 0.258) };

    let mut samples: Vec<Sample> = Vec::new();
    while brew.is_running() || waits_for_drips(profile, &brew, &samples) {
        match setup.fault {
            Some(Fault::Channel(at_s)) => {
                brew.group.channel_gain = channel_gain * ((brew.time_s() - at_s) / opening_s).clamp(0.0, 1.0);
            }
            Some(Fault::ScaleDropout(at_s)) => brew.machine.scale &= brew.time_s() < at_s,
            _ => {}
        }
        let time_s = brew.time_s();
        brew.step();
        let phase = brew.sequence.phase();
        let target_temperature_c = phase.and_then(|phase| phase.temperature_c).unwrap_or(profile.temperature_c);
        boiler.step(target_temperature_c, brew.pump.flow_ml_s);
        estimate.step(&brew);
        if time_s + 0.001 >= samples.len() as f32 * interval_s {
            let (weight_g, scale_flow_g_s) = scale.read(&brew, rng);
            samples.push(Sample {
                time_s,
                phase: phase.map(|_| brew.sequence.place),
                temperature_c: boiler.temperature_c + 0.06 * noise(rng),
                target_temperature_c,
                command: brew.command,
                pressure_bar: brew.pressure_bar,
                pump_flow_ml_s: brew.flow_ml_s,
                water_pumped_ml: brew.pumped_ml,
                puck_flow_ml_s: if brew.command.valve_open { estimate.puck_flow_ml_s } else { 0.0 },
                estimated_weight_g: estimate.weight_g,
                weight_g,
                scale_flow_g_s,
                has_scale: brew.machine.scale,
                stops_by_weight: brew.machine.scale
                    && phase.is_some_and(|phase| weight_stop_g(&phase.stops, profile).is_some()),
            });
        }
    }
    if brew.pump_off_s() >= LONGEST_S {
        return Err(ModelError::Invalid("The profile runs for more than an hour. Give it a time limit.".into()));
    }
    let has_channel = matches!(setup.fault, Some(Fault::Channel(at_s)) if at_s < brew.pump_off_s());
    Ok(SimulatedShot {
        shot: record::shot(profile, machine, &samples, &brew.sequence.ended),
        phases: brew.sequence.ended,
        channel_gain: has_channel.then_some(channel_gain),
    })
}

fn prepare<'a>(profile: &'a Profile, machine: Machine, setup: Setup, rng: &mut Rng) -> Brew<'a> {
    let dialled_in = Puck {
        seconds: between(rng, 19.5, 22.0),
        erosion: between(rng, 0.5, 1.5),
        headspace_ml: between(rng, 8.0, 14.0),
    };
    let trapped_bar = between(rng, 1.0, 2.0) * f32::from(rng.u8(..5) == 0);
    let mut puck = if let Basket::Coffee(Some(puck)) = setup.basket { puck } else { dialled_in };
    puck.seconds /= FLOW_PER_GRIND_STEP.powf(setup.grind);
    puck.seconds /= match setup.fault {
        Some(Fault::Choked) => 0.08,
        Some(Fault::Gusher) => 6.0,
        _ => 1.0,
    };
    let trapped_bar = setup.trapped_bar.unwrap_or(trapped_bar);
    let mut brew = Brew::new(profile, machine, puck.bounded(), trapped_bar, Some(rng.u64(..)));
    brew.longest_s = LONGEST_S;
    match setup.basket {
        Basket::Coffee(_) => {}
        Basket::Blind => brew.group.remove_coffee(0.0),
        Basket::Empty => brew.group.remove_coffee(OPEN_CONDUCTANCE),
    }
    brew
}

/// With weight on its scale, a GaggiMate logs on until that has held for a second.
fn waits_for_drips(profile: &Profile, brew: &Brew, samples: &[Sample]) -> bool {
    let [.., earlier, _, _, _, last] = samples else { return false };
    let is_dripping = earlier.phase.is_some() || (last.weight_g - earlier.weight_g).abs() > 0.1;
    let has_weight = profile.firmware == Firmware::Gaggimate && last.has_scale && last.weight_g > 0.0;
    has_weight && is_dripping && brew.time_s() < brew.pump_off_s() + LONGEST_TAIL_S
}
