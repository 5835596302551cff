//! One run of a profile on one puck.

use demitasse_sdk::contract::profiles::{Profile, Pump};

use crate::brew::Brew;
use crate::{Ending, Machine, PhaseRun, Puck};

/// A long profile gets fewer runs, so that every dry run costs about the same.
pub const MOST_BREWING_S: f32 = 4000.0;
pub const SAMPLE_S: f32 = 0.5;
const DRIPPING_S: f32 = 2.5;

pub struct Run {
    pub phases: Vec<PhaseRun>,
    /// For each phase of the profile.
    pub strains: Vec<Strain>,
    pub yield_g: f32,
    pub time_s: f32,
    /// One every [`SAMPLE_S`], until the pump stops.
    pub curves: Vec<[f32; 3]>,
}

impl Run {
    pub fn new(profile: &Profile, machine: Machine, puck: Puck, trapped_bar: f32, seed: Option<u64>) -> Self {
        let mut brew = Brew::new(profile, machine, puck, trapped_bar, seed);
        let (mut curves, mut strains) = (Vec::new(), vec![Strain::default(); profile.phases.len()]);
        while let Some(strain) = strains.get_mut(brew.sequence.place) {
            strain.watch(&brew, SAMPLE_S);
            curves.push(brew.curves());
            brew.run_until(curves.len() as f32 * SAMPLE_S);
        }
        let time_s = brew.pump_off_s();
        brew.run_until(time_s + DRIPPING_S);
        Self { phases: brew.sequence.ended, strains, yield_g: brew.group.cup_g, time_s, curves }
    }
}

impl PhaseRun {
    pub(crate) fn is_skipped(&self) -> bool {
        self.end_s - self.start_s < 1.0 && self.ending != Ending::Duration
    }
}

/// How long the machine was at the end of its means in one phase.
#[derive(Clone, Copy, Default)]
pub struct Strain {
    pub falling_short_s: f32,
    /// What the pump logged over that time.
    pub short_ml: f32,
    pub relieving_s: f32,
}

impl Strain {
    fn watch(&mut self, brew: &Brew, span_s: f32) {
        let (asked, group) = (brew.command, &brew.group);
        let is_short = match brew.sequence.phase().map(|phase| phase.pump) {
            _ if !brew.pump.is_flat_out || !brew.machine.pressure_sensor => false,
            Some(Pump::Flow(_)) => brew.pump.flow_ml_s < 0.85 * asked.flow_ml_s,
            // While the group fills, any pump is flat out. It falls short when the puck takes all that it gives.
            Some(Pump::Pressure(_)) => {
                let delivered_ml_s = brew.pump.flow_ml_s * brew.machine.calibration.delivery;
                brew.pressure_bar < asked.pressure_bar - 1.0 && group.drip_g_s > 0.9 * delivered_ml_s
            }
            _ => false,
        };
        self.falling_short_s += span_s * f32::from(is_short);
        self.short_ml += span_s * f32::from(is_short) * brew.pump.flow_ml_s;
        // Without a sensor, or at a set power, the relief valve is meant to set the pressure.
        let is_by_power = matches!(brew.sequence.phase().map(|phase| phase.pump), Some(Pump::Power(_)));
        self.relieving_s += span_s * f32::from(group.is_relieving() && brew.machine.pressure_sensor && !is_by_power);
    }
}
