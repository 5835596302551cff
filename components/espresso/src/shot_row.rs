//! A shot in a list, as the page may rely on it.

use std::collections::BTreeMap;

use schemars::JsonSchema;

/// What [`crate::record::Record::row`] makes. What is not known is left out.
#[derive(JsonSchema)]
#[expect(dead_code, reason = "it only declares the row's shape")]
pub struct ShotRow {
    id: String,
    library_id: String,
    timestamp: Option<i64>,
    date: Option<String>,
    profile: Option<String>,
    kind: Option<String>,
    ended_by: Option<String>,
    time_s: Option<f64>,
    first_drip_s: Option<f64>,
    peak_pressure_bar: Option<f64>,
    temperature_c: Option<f64>,
    coffee: Option<String>,
    bag: Option<u32>,
    days_off_roast: Option<u32>,
    dose_g: Option<f64>,
    grind: Option<String>,
    yield_g: Option<f64>,
    ratio: Option<f64>,
    tds_percent: Option<f64>,
    extraction_yield_percent: Option<f64>,
    rating: Option<f64>,
    balance: Option<String>,
    taste: Option<BTreeMap<String, f64>>,
    notes: Option<String>,
    not_read: Option<BTreeMap<String, String>>,
    findings: Option<Vec<String>>,
    no_trace: Option<String>,
    simulated: Option<bool>,
}
