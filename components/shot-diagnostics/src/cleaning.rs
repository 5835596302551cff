//! Takes the instruments' faults out of a shot, since none of them is evidence about the puck.

use demitasse_sdk::Named;
use demitasse_sdk::contract::figures::Figure;
use demitasse_sdk::contract::shots::Shot;
use demitasse_sdk::instruments::{self, Cleaned, Fault, FaultKind};

use crate::sheet::rounded;

/// A final weight that is nearer than this to the cleaned one stays as it was recorded.
const SAME_WEIGHT_G: f64 = 1.0;

#[derive(Default)]
pub struct Faults {
    pub scale: Vec<Fault>,
    pub pressure: Vec<Fault>,
    pub temperature: Vec<Fault>,
    /// The final weight in the file, where a fault has replaced it.
    pub recorded_weight_g: Option<f64>,
}

/// The shot without its faults, if it has any. A sound series keeps its recorded values.
pub fn clean(shot: &Shot) -> Option<(Shot, Faults)> {
    let faulty = |series: Option<Cleaned>| series.filter(|series| !series.faults.is_empty());
    let [scale, pressure, temperature] =
        [instruments::weight, instruments::pressure, instruments::temperature].map(|read| faulty(read(shot)));
    if scale.is_none() && pressure.is_none() && temperature.is_none() {
        return None;
    }
    let mut shot = shot.clone();
    let recorded_weight_g = scale.as_ref().and_then(|scale| correct_details(&mut shot, scale));
    let mut replace = |name: &str, series: Option<Cleaned>| {
        let Some(series) = series else { return Vec::new() };
        if let Some(channel) = shot.channels.iter_mut().find(|channel| channel.name == name) {
            channel.values = series.values;
        }
        series.faults
    };
    let faults = Faults {
        scale: replace("weight_g", scale),
        pressure: replace("pressure_bar", pressure),
        temperature: replace("temperature_c", temperature),
        recorded_weight_g,
    };
    Some((shot, faults))
}

/// Returns the recorded final weight, if it was replaced.
fn correct_details(shot: &mut Shot, scale: &Cleaned) -> Option<f64> {
    let has = |kind| scale.faults.iter().find(|fault| fault.kind == kind);
    let pump_off_s = shot.details.number("pump_off_s").unwrap_or(f64::INFINITY);
    let lost_s = has(FaultKind::Lost).map(|fault| f64::from(shot.time_s[fault.sample]));
    // A cup that is lifted once the pump has stopped has been weighed.
    if let Some(lost_s) = lost_s.filter(|lost_s| *lost_s < pump_off_s && shot.details.number("scale_lost_s").is_none())
    {
        shot.details.push(Figure::new("scale_lost_s", lost_s));
    }
    has(FaultKind::Untared).or(has(FaultKind::Pressed))?;
    let (recorded, settled) = (shot.details.number("final_weight_g")?, rounded((*scale.values.last()?).into(), 1));
    (recorded - settled > SAME_WEIGHT_G).then(|| {
        shot.details.retain(|figure| figure.name != "final_weight_g");
        shot.details.push(Figure::new("final_weight_g", settled));
        recorded
    })
}
