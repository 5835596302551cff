//! The library's shots, as the adviser wants them.

use std::collections::BTreeMap;

use demitasse_notebook::Coffee;
use demitasse_sdk::contract::figures::{Channel, Figure};
use demitasse_sdk::contract::shots::Shot;
use serde_json::Value;

use crate::analysed::Analysed;
use crate::beans::Beans;
use crate::bindings::dial_in_advice::PastShot;
use crate::bindings::library::Filter;
use crate::bindings::{library_read, shot_formats};
use crate::library;
use crate::record::Record;
use crate::reply::Result;

const MOST_SHOTS: u32 = 150;
const SHOTS_WITH_CURVES: usize = 5;
const MOST_PROFILES_READ: usize = 12;

/// Oldest first, ending with `last` if there is one.
pub fn history(last: Option<&Analysed>, beans: &Beans) -> Result<Vec<PastShot>> {
    let key = last.map(|last| last.record.stored.key);
    let mut stored = library_read::newest(&Filter { up_to: key, ..library::coffee_filter() }, MOST_SHOTS)?;
    if last.is_none() {
        // A recipe starts from what was liked, however long ago.
        let liked = library_read::newest(&Filter { min_rating: Some(4.0), ..library::coffee_filter() }, MOST_SHOTS)?;
        let older: Vec<_> = liked.into_iter().filter(|shot| stored.iter().all(|newer| newer.key != shot.key)).collect();
        stored.extend(older);
    }
    let earlier = stored.into_iter().filter(|shot| shot.has_file && Some(shot.key) != key).map(Record::from);
    let earlier: Vec<_> = earlier.filter(|record| record.analysis["error"].is_null()).collect();
    let coffee_of = |record: &Record| record.stored.coffee.as_ref().map(|name| beans.id(name));
    let coffee = last.map(|last| coffee_of(&last.record));

    // The newest shot on a profile shows how that profile runs.
    let mut flow_controlled = BTreeMap::new();
    let (mut history, mut with_curves) = (Vec::new(), 0);
    for record in last.map(|last| &last.record).into_iter().chain(&earlier) {
        let profile = record.detail("profile_name").to_string();
        let wants_curves = with_curves < SHOTS_WITH_CURVES && coffee == Some(coffee_of(record));
        let is_new_profile =
            last.is_some() && flow_controlled.len() < MOST_PROFILES_READ && !flow_controlled.contains_key(&profile);
        let file = if wants_curves || is_new_profile { library_read::file(record.stored.key)? } else { None };
        let shot = file.and_then(|file| shot_formats::decode(&file).ok());
        let by_pump = match &shot {
            Some(shot) => *flow_controlled.entry(profile).or_insert_with(|| is_flow_controlled(shot, record)),
            None => flow_controlled.get(&profile) == Some(&true),
        };
        with_curves += usize::from(wants_curves);
        let mut figures = figures(record, beans);
        figures.push(Figure::new("flow_controlled", by_pump));
        history.push(PastShot { figures, channels: shot.filter(|_| wants_curves).map(curves).unwrap_or_default() });
    }
    history.reverse();
    Ok(history)
}

pub fn figure(name: &str, value: &Value) -> Option<Figure> {
    match value {
        Value::Bool(flag) => Some(Figure::new(name, *flag)),
        Value::String(text) => Some(Figure::new(name, text.as_str())),
        other => other.as_f64().map(|number| Figure::new(name, number)),
    }
}

/// What the journal says of the beans.
pub fn describe(coffee: &Coffee) -> impl Iterator<Item = Figure> {
    let fields = [("roast_level", "Roast level"), ("process", "Process"), ("origin", "Origin")];
    fields.into_iter().filter_map(|(name, row)| Some(Figure::new(name, coffee.field(row)?)))
}

fn figures(record: &Record, beans: &Beans) -> Vec<Figure> {
    let row = record.row(beans);
    let named = row.0.iter().chain(row.get("taste").as_object().into_iter().flatten()).filter_map(|(key, value)| {
        let name = match key.as_str() {
            "timestamp" => "started_at_unix_s",
            "profile" => "profile_name",
            "grind" => "grind_setting",
            "notes" | "date" | "library_id" | "simulated" => return None,
            same => same,
        };
        figure(name, value)
    });
    let mut figures: Vec<_> = named.collect();
    let findings = row.get("findings").as_array().into_iter().flatten().filter_map(Value::as_str);
    figures.extend(findings.map(|name| Figure::new(name, true)));
    figures.extend(["target_weight_g", "incomplete"].into_iter().filter_map(|name| figure(name, record.detail(name))));
    figures.extend(figure("preinfusion_s", &record.analysis["summary.extraction"]["preinfusion_time_s"]));
    figures.push(Figure::new("yield_reported", record.yield_g() != record.weighed_g()));
    if let Some(coffee) = record.stored.coffee.as_ref().and_then(|name| beans.get(name)) {
        figures.extend(describe(&coffee));
    }
    figures
}

fn curves(shot: Shot) -> Vec<Channel> {
    let wanted = shot.channels.into_iter().filter(|channel| ["pressure_bar", "weight_g"].contains(&&*channel.name));
    wanted.chain([Channel { name: "time_s".into(), values: shot.time_s }]).collect()
}

/// For most of the time that coffee flowed, the pump held its flow and the pressure stayed under any target.
fn is_flow_controlled(shot: &Shot, record: &Record) -> bool {
    let names = ["pump_flow_ml_s", "target_flow_ml_s", "pressure_bar", "target_pressure_bar"];
    let [Some(flow), Some(target_flow), Some(pressure), limit] = names.map(|name| shot.channel(name)) else {
        return false;
    };
    let at = |fact: &str| {
        record.analysis["facts"][fact].as_f64().map(|at| shot.time_s.partition_point(|time| f64::from(*time) < at))
    };
    let flowing = at("first_drip_s").unwrap_or(flow.len() / 2)..at("pump_off_s").unwrap_or(flow.len());
    let is_held = |&sample: &usize| {
        let limit = limit.map_or(0.0, |limit| limit[sample]);
        target_flow[sample] > 0.0
            && flow[sample] >= 0.85 * target_flow[sample]
            && (limit <= 0.0 || pressure[sample] < limit - 0.5)
    };
    2 * flowing.clone().filter(is_held).count() > flowing.len()
}
