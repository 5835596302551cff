//! The seven facts that every analysis carries.

use demitasse_sdk::Named;
use demitasse_sdk::contract::figures::Group;

use crate::sheet::Sheet;
use crate::signals::Signals;
use crate::stats::Known;

const DRIP_G: f32 = 0.5;

/// The first rise to half a gram that lasts four samples, which no blip or untared cup does.
pub fn first_drip(signals: &Signals) -> Known<usize> {
    let is_drip = |five: &[f32]| five[0] < DRIP_G && five[1..].iter().all(|&grams| grams >= DRIP_G);
    signals.weight?.windows(5).position(is_drip).map(|before| before + 1).ok_or("the scale saw no drip")
}

pub fn first_drip_s(signals: &Signals) -> Known {
    first_drip(signals).map(|sample| signals.time_at(sample))
}

pub fn duration_s(signals: &Signals) -> f64 {
    signals.details.number("duration_s").unwrap_or(signals.time_at(signals.time.len()))
}

pub fn final_weight_g(signals: &Signals) -> Known {
    signals.details.number("final_weight_g").ok_or(signals.weight.err().unwrap_or("no final weight was measured"))
}

/// Whether the log stops before the shot did.
pub fn lacks_end(signals: &Signals) -> bool {
    let details = signals.details;
    details.flag("incomplete") == Some(true) && details.number("pump_off_s").is_none()
}

pub fn pump_off_s(signals: &Signals) -> Known {
    if lacks_end(signals) { Err("the log is cut off") } else { Ok(signals.time_at(signals.pumping.end)) }
}

pub fn group(signals: &Signals, pressure_overshoot: Known) -> Group {
    let mut sheet = Sheet::new("facts");
    sheet
        .figure("samples", signals.time.len() as f64)
        .number("duration_s", Ok(duration_s(signals)), 3)
        .number("peak_pressure_bar", signals.measure(signals.pressure, &(0..signals.time.len())).max(), 3)
        .number("final_weight_g", final_weight_g(signals), 2)
        .number("pump_off_s", pump_off_s(signals), 3)
        .number("first_drip_s", first_drip_s(signals), 3)
        .number("max_pressure_overshoot_bar", pressure_overshoot, 3);
    sheet.0
}
