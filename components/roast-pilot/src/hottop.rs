//! All that the pilot assumes of the roaster: heat sets the rate of rise, late. The figures are round ones
//! for a Hottop with 225 g of beans; the tracker finds out how this batch differs.

/// What one percent of heat adds to the rate of rise, in °C a second: 15 °C a minute in all.
pub const RISE_PER_HEAT: f64 = 0.0025;
/// The heat that only makes up for the drum's losses.
pub const HOLDING_HEAT: f64 = 33.0;
/// The heat that one percent of fan carries off.
pub const HEAT_PER_FAN: f64 = 0.2;
/// A change of heat shows after the first of these, and then builds up over the second.
pub const DELAY_S: f64 = 20.0;
pub const LAG_S: f64 = 120.0;
/// Until then the beans also live on the heat that the drum had stored.
pub const SETTLED_S: f64 = 300.0;
/// The share of a change in the environment probe that the bean probe comes to show.
pub const BEAN_PER_ENV: f64 = 0.6;

/// The heat that keeps up a rate of rise. It may be more than there is.
pub fn heat_for(rise_c_per_s: f64) -> f64 {
    HOLDING_HEAT + rise_c_per_s / RISE_PER_HEAT
}
