//! Artisan's profile: the dictionary in an `.alog` and in its JSON export.

use std::ops::{Neg, RangeInclusive};

use demitasse_sdk::Named;
use demitasse_sdk::contract::figures::Figure;
use demitasse_sdk::contract::roasts::{LogError, Roast, RoastEvent};
use demitasse_sdk::roasts::{BEAN, CHARGE, ENVIRONMENT, FAN, HEAT, TURNING_POINT, round3};
use jiff::tz::Offset;
use serde_json::{Value, json};

use super::{
    FAN_NAMES, HEAT_NAMES, MARKS, Unit, csv, local_start, nearest_sample, require_samples, unix_s, utc_offset,
};
use crate::builder::{Builder, PLAUSIBLE_UNIX_S, Sample, check_size, percent};
use crate::literal::{escape, unescape};

/// Artisan demands its own signature on files that claim 4.2 or later.
const FORMAT_VERSION: &str = "2.10.4";
const EVENT_TYPES: [&str; 5] = ["Air", "Drum", "Damper", "Burner", "--"];
const AIR: usize = 0;
const BURNER: usize = 3;
const NOTE: usize = 4;
/// Artisan's key, and our detail.
const TEXTS: [(&str, &str); 6] = [
    ("title", "title"),
    ("beans", "beans"),
    ("roastertype", "machine"),
    ("roastingnotes", "notes"),
    ("cuppingnotes", "cupping_notes"),
    ("roastUUID", "session_id"),
];
const UNTITLED: &str = "Roaster Scope";
const SIMULATED: &str = "SIMULATED";
/// Time zones lie from 12 hours behind UTC to 14 ahead, in quarters of an hour.
const ZONES_S: RangeInclusive<f64> = -12.0 * 3600.0..=14.0 * 3600.0;
const ZONE_STEP_S: f64 = 900.0;

pub fn read(profile: &Value) -> Result<Roast, LogError> {
    let unit = Unit::parse(profile["mode"].as_str(), "Open it in Artisan and save it again.")?;
    let times = list(&profile["timex"]);
    check_size(times.len(), list(&profile["specialevents"]).len())?;
    let times: Vec<f64> = times.iter().map(Value::as_f64).collect::<Option<_>>().ok_or_else(|| {
        LogError::Malformed("`timex` holds something other than seconds. Save the log again in Artisan.".into())
    })?;

    let mut builder = Builder::new("artisan");
    let (heat, fan) = (control(profile, HEAT_NAMES, times.len()), control(profile, FAN_NAMES, times.len()));
    builder.samples.extend(times.iter().enumerate().map(|(index, &time_s)| Sample {
        time_s,
        bean: unit.read(profile["temp2"][index].as_f64()),
        environment: unit.read(profile["temp1"][index].as_f64()),
        heat: heat[index],
        fan: fan[index],
        cooling: None,
    }));
    read_marks(profile, &times, &mut builder);
    read_details(profile, &mut builder);
    builder.detail("unit", Some(unit.name()));
    builder.stop_at_last_sample();
    builder.finish()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn index(value: &Value) -> Option<usize> {
    value.as_f64().filter(|&index| index >= 0.0).map(|index| index as usize)
}

fn text(value: &Value) -> Option<String> {
    value.as_str().map(unescape).filter(|text| !text.trim().is_empty())
}

/// Each special event's place in its lists, its sample and its type.
fn special_events(profile: &Value) -> impl Iterator<Item = (usize, usize, usize)> {
    let events = list(&profile["specialevents"]).iter().enumerate();
    events.filter_map(|(place, sample)| Some((place, index(sample)?, index(&profile["specialeventstype"][place])?)))
}

/// A control's level at each sample: as an extra device recorded it, else as the events set it.
fn control(profile: &Value, names: &[&str], samples: usize) -> Vec<Option<f64>> {
    let is_wanted = |name: &str| names.iter().any(|wanted| name.trim().eq_ignore_ascii_case(wanted));
    let type_is_wanted =
        |kind: usize| profile["etypes"][kind].as_str().or(EVENT_TYPES.get(kind).copied()).is_some_and(is_wanted);
    let names_it = |name: &str| match name.strip_prefix('{').and_then(|name| name.strip_suffix('}')?.parse().ok()) {
        Some(kind) => type_is_wanted(kind),
        None => is_wanted(name),
    };
    let recorded = [("extraname1", "extratemp1"), ("extraname2", "extratemp2")]
        .into_iter()
        .flat_map(|(names, series)| list(&profile[names]).iter().zip(list(&profile[series])))
        .filter(|(name, series)| name.as_str().is_some_and(names_it) && list(series).len() == samples)
        .map(|(_, series)| list(series).iter().map(Value::as_f64).collect::<Vec<_>>())
        // A channel that goes past 100 is a speed or a temperature under the control's name.
        .find(|levels| levels.iter().flatten().copied().reduce(f64::max).is_some_and(|top| top > 0.0 && top <= 100.0));
    recorded.unwrap_or_else(|| {
        let mut levels = vec![None; samples];
        for (place, sample, kind) in special_events(profile) {
            if let Some(level) = levels.get_mut(sample).filter(|_| type_is_wanted(kind)) {
                let shown = |value: f64| if value.abs() <= 1.0 { 0.0 } else { (10.0 * value).round() - 10.0 };
                *level = percent(profile["specialeventsvalue"][place].as_f64().map(shown)).or(*level);
            }
        }
        levels
    })
}

fn read_marks(profile: &Value, times: &[f64], builder: &mut Builder) {
    for ((kind, name, _), sample) in MARKS.into_iter().zip(list(&profile["timeindex"])) {
        let Some(sample) = index(sample).filter(|&sample| sample > 0 || kind == CHARGE) else { continue };
        let Some(&time_s) = times.get(sample) else {
            builder.warnings.push(format!("The {name} mark lies past the last sample, and was left out."));
            continue;
        };
        builder.events.push(RoastEvent::new(kind, time_s));
        if let Some(since_charge_s) = profile["computed"]["TP_time"].as_f64().filter(|_| kind == CHARGE) {
            let turning_s = Some(time_s + since_charge_s).filter(|turning_s| Some(turning_s) <= times.last());
            builder.events.extend(turning_s.filter(|&at| at >= time_s).map(|at| RoastEvent::new(TURNING_POINT, at)));
        }
    }
    for (place, sample, _) in special_events(profile).filter(|&(_, _, kind)| kind == NOTE) {
        if let (Some(&time_s), Some(note)) = (times.get(sample), text(&profile["specialeventsStrings"][place])) {
            builder.events.push(RoastEvent { kind: "note".into(), time_s, payload: vec![Figure::new("text", note)] });
        }
    }
}

fn read_details(profile: &Value, builder: &mut Builder) {
    for (key, detail) in TEXTS {
        builder.detail(detail, text(&profile[key]).filter(|text| text != UNTITLED));
    }
    let title = profile["title"].as_str().unwrap_or_default();
    builder.detail("simulated", title.starts_with(SIMULATED).then_some(true));

    let grams_per_unit = match profile["weight"][2].as_str().map(str::to_lowercase).as_deref() {
        Some("g") => Some(1.0),
        Some("kg") => Some(1000.0),
        Some("lb") => Some(453.592_37),
        Some("oz") => Some(28.349_523),
        _ => None,
    };
    for (place, detail) in ["weight_in_g", "weight_out_g"].into_iter().enumerate() {
        let weight = profile["weight"][place].as_f64().filter(|&weight| weight > 0.0);
        builder.detail(detail, weight.zip(grams_per_unit).map(|(weight, grams)| round3(weight * grams)));
    }
    read_start(profile, builder);
}

fn read_start(profile: &Value, builder: &mut Builder) {
    // Scripts that rewrite a file often turn its seconds into milliseconds.
    let epoch_s = profile["roastepoch"]
        .as_f64()
        .and_then(|epoch| [epoch, epoch / 1000.0].into_iter().find(|unix_s| PLAUSIBLE_UNIX_S.contains(unix_s)));
    let [date, time] = ["roastisodate", "roasttime"].map(|key| profile[key].as_str().unwrap_or_default());
    let wall_clock = format!("{date}T{time}").parse().ok();

    // `roasttzoffset` leaves out summer time, which shows only in how far the wall clock is ahead of the epoch.
    let ahead_s = wall_clock.zip(epoch_s).and_then(|(clock, epoch_s)| Some(unix_s(clock, Offset::UTC)? - epoch_s));
    let shown_s = ahead_s.map(|ahead_s| (ahead_s / ZONE_STEP_S).round() * ZONE_STEP_S);
    let east_s = shown_s.filter(|east_s| ZONES_S.contains(east_s)).or(profile["roasttzoffset"].as_f64().map(Neg::neg));
    let offset = east_s.and_then(|east_s| Offset::from_seconds(east_s as i32).ok());
    builder.detail("utc_offset_s", offset.map(|offset| f64::from(offset.seconds())));
    builder.started_at(epoch_s.or_else(|| unix_s(wall_clock?, offset.unwrap_or(Offset::UTC))));
}

pub fn write(roast: &Roast) -> Result<Value, LogError> {
    require_samples(roast)?;
    let unit = Unit::of(roast);
    let temperatures = |name| (0..roast.time_s.len()).map(|at| unit.write(roast.reading(name, at))).collect::<Vec<_>>();
    let marks = MARKS.map(|(kind, ..)| {
        let unset = if kind == CHARGE { -1 } else { 0 };
        roast.mark_s(kind).map_or(unset, |time_s| nearest_sample(roast, time_s) as i64)
    });
    let events = events_to_write(roast);
    let weight = |name| roast.details.number(name).unwrap_or(0.0);
    let mut profile = json!({
        "version": FORMAT_VERSION,
        "mode": unit.name(),
        "timeindex": marks,
        "timex": roast.time_s.iter().copied().map(round3).collect::<Vec<_>>(),
        "temp1": temperatures(ENVIRONMENT),
        "temp2": temperatures(BEAN),
        "etypes": EVENT_TYPES,
        "specialevents": events.iter().map(|event| event.sample).collect::<Vec<_>>(),
        "specialeventstype": events.iter().map(|event| event.kind).collect::<Vec<_>>(),
        "specialeventsvalue": events.iter().map(|event| round3(event.level / 10.0 + 1.0)).collect::<Vec<_>>(),
        "specialeventsStrings": events.iter().map(|event| escape(event.text)).collect::<Vec<_>>(),
        "weight": [weight("weight_in_g"), weight("weight_out_g"), "g"],
    });
    for key in ["extradevices", "extraname1", "extraname2", "extratimex", "extratemp1", "extratemp2"] {
        profile[key] = json!([]);
    }
    for (key, detail) in TEXTS {
        if let Some(text) = roast.details.text(detail) {
            profile[key] = escape(text).into();
        }
    }
    let title = profile["title"].as_str().unwrap_or_default();
    if roast.is_simulated() && !title.starts_with(SIMULATED) {
        profile["title"] = format!("{SIMULATED} {title}").trim_end().into();
    }
    if let Some(start) = local_start(roast) {
        profile["roastisodate"] = start.date().to_string().into();
        profile["roasttime"] = start.time().to_string().into();
        // Artisan prefers the epoch, and would move a wall clock's time that came without a zone.
        if roast.details.text("format") != Some(csv::FORMAT) {
            profile["roastepoch"] = roast.details.number("started_at_unix_s").map(|unix_s| unix_s as i64).into();
            profile["roasttzoffset"] = (-utc_offset(roast).seconds()).into();
        }
    }
    Ok(profile)
}

struct SpecialEvent<'a> {
    sample: usize,
    kind: usize,
    level: f64,
    text: &'a str,
}

/// Every change of heat or fan, and every note.
fn events_to_write(roast: &Roast) -> Vec<SpecialEvent<'_>> {
    let mut events = Vec::new();
    for (name, kind) in [(HEAT, BURNER), (FAN, AIR)] {
        let mut previous = None;
        for (sample, level) in roast.channel(name).unwrap_or_default().iter().map(|level| level.round()).enumerate() {
            if previous.replace(level) != Some(level) {
                events.push(SpecialEvent { sample, kind, level: level.into(), text: "" });
            }
        }
    }
    for event in roast.events.iter().filter(|event| event.kind == "note") {
        let text = event.payload.text("text").unwrap_or_default();
        events.push(SpecialEvent { sample: nearest_sample(roast, event.time_s), kind: NOTE, level: 0.0, text });
    }
    events.sort_by_key(|event| event.sample);
    events
}
