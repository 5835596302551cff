//! GaggiMate. Its binary log and both JSON forms of it are read into one `Log`, so they mean the same.

mod bytes;
pub mod dump;
pub mod export;
pub mod index;
pub mod slog;

use demitasse_sdk::contract::shots::Shot;

use crate::Result;
use crate::details::Details;
use crate::trace::{Trace, has_signal};

const PHASE_STOPS_BY_WEIGHT: u16 = 0x02;
const BLUETOOTH_SCALE_HEALTHY: u16 = 0x04;
const SETTLING: u16 = 0x10;
const ACTIVE_SCALE_HEALTHY: u16 = 0x100;
/// From this version on, the firmware fills the scale's fields from a model when there is no scale.
const FIRST_ESTIMATING_VERSION: u8 = 8;

/// The series, in real units. One that the file lacks is empty.
#[derive(Default)]
struct Columns {
    target_temperature: Vec<f32>,
    temperature: Vec<f32>,
    target_pressure: Vec<f32>,
    pressure: Vec<f32>,
    pump_flow: Vec<f32>,
    target_flow: Vec<f32>,
    puck_flow: Vec<f32>,
    scale_flow: Vec<f32>,
    weight: Vec<f32>,
    estimated_weight: Vec<f32>,
    water_pumped: Vec<f32>,
    status: Vec<u16>,
}

struct Transition {
    first_sample: usize,
    number: u32,
    name: String,
    /// Why the phase before this one ended.
    previous_exit: u8,
}

struct Log {
    version: u8,
    columns: Columns,
    transitions: Vec<Transition>,
    exit: u8,
    duration_ms: f64,
    final_weight_g: f64,
    /// Whether the samples reach the end of the shot.
    has_end: bool,
}

impl Log {
    fn into_shot(mut self, mut trace: Trace) -> Result<Shot> {
        self.columns.status.truncate(trace.time_s().len());
        trace.details.positive("format_version", self.version.into());
        trace.duration(self.duration_ms / 1000.0);
        self.add_phases(&mut trace);
        self.add_ending(&mut trace);
        self.add_scale(&mut trace);

        let columns = self.columns;
        trace.sensed("temperature_c", columns.temperature);
        trace.channel("target_temperature_c", columns.target_temperature);
        trace.channel("target_pressure_bar", columns.target_pressure);
        trace.channel("target_flow_ml_s", columns.target_flow);
        trace.sensed("estimated_weight_g", columns.estimated_weight);
        trace.sensed("water_pumped_ml", columns.water_pumped);
        // The flows are modelled from pressure, so with a sensor a flow of zero is a real result.
        let add_flow = if has_signal(&columns.pressure) { Trace::channel } else { Trace::sensed };
        add_flow(&mut trace, "pump_flow_ml_s", columns.pump_flow);
        add_flow(&mut trace, "puck_flow_ml_s", columns.puck_flow);
        trace.sensed("pressure_bar", columns.pressure);
        trace.finish()
    }

    fn add_phases(&self, trace: &mut Trace) {
        for (place, transition) in self.transitions.iter().enumerate() {
            let exit = match self.transitions.get(place + 1) {
                // After a gap in the numbers, the reason belongs to a phase that was never sampled.
                Some(next) if next.number.checked_sub(1) == Some(transition.number) => next.previous_exit,
                Some(_) => 0,
                None => self.exit,
            };
            let mut details = Details::default();
            details.text("ended_by", exit_reason(exit));
            trace.phase(&transition.name, transition.number, transition.first_sample, details);
        }
    }

    fn add_ending(&self, trace: &mut Trace) {
        let status = &self.columns.status;
        trace.details.text("ended_by", exit_reason(self.exit));
        let tail = status.iter().position(|bits| bits & SETTLING != 0);
        if let Some(first) = tail {
            let pump_off_s = trace.time_at(first);
            trace.details.number("pump_off_s", pump_off_s);
        } else if !self.has_end {
            return;
        }
        if let Some(last_brewing) = status[..tail.unwrap_or(status.len())].last() {
            trace.details.flag("weight_stop_armed", last_brewing & PHASE_STOPS_BY_WEIGHT != 0);
        }
    }

    /// Passes on only what a scale measured.
    fn add_scale(&mut self, trace: &mut Trace) {
        let Columns { weight, scale_flow, pump_flow, estimated_weight, status, .. } = &mut self.columns;
        let healthy_bits = match self.version {
            FIRST_ESTIMATING_VERSION => ACTIVE_SCALE_HEALTHY,
            _ => ACTIVE_SCALE_HEALTHY | BLUETOOTH_SCALE_HEALTHY,
        };
        let healthy = |bits: &u16| bits & healthy_bits != 0;
        let estimates = self.version >= FIRST_ESTIMATING_VERSION;
        let connected_at = status.iter().position(healthy);

        if !estimates || status.last().is_some_and(healthy) {
            trace.details.positive("final_weight_g", self.final_weight_g);
        }
        if connected_at.is_none() && (estimates || !has_signal(weight)) {
            if !has_signal(estimated_weight) {
                std::mem::swap(estimated_weight, weight);
            }
            return;
        }
        let lost = |first| (first..status.len()).find(|&at| !healthy(&status[at]) && status[at] & SETTLING == 0);
        if let Some(sample) = connected_at.and_then(lost) {
            let lost_s = trace.time_at(sample);
            trace.details.number("scale_lost_s", lost_s);
        }
        if estimates {
            let mut measured = 0.0;
            for (grams, bits) in weight.iter_mut().zip(&*status) {
                measured = if healthy(bits) { *grams } else { measured };
                *grams = measured;
            }
            scale_flow.iter_mut().zip(&*status).filter(|(_, bits)| !healthy(bits)).for_each(|(flow, _)| *flow = 0.0);
        }
        trace.channel("weight_g", std::mem::take(weight));
        // Early firmware logged the pump's flow in this field.
        if scale_flow != pump_flow {
            trace.channel("scale_flow_g_s", std::mem::take(scale_flow));
        }
    }
}

/// Empty for a reason that was not logged, or is newer than this list.
fn exit_reason(code: u8) -> &'static str {
    const REASONS: [&str; 10] = [
        "",
        "weight",
        "pressure",
        "flow",
        "water_pumped",
        "duration",
        "safety_timeout",
        "manual",
        "hold_released",
        "ratio",
    ];
    REASONS.get(usize::from(code)).unwrap_or(&"")
}
