//! `summary.json`: the marks and the closing figures, without the curve.

use demitasse_sdk::Named;
use demitasse_sdk::contract::roasts::{LogError, Roast, RoastEvent};
use demitasse_sdk::roasts::{COOLING, DROP, FAN, FIRST_CRACK, HEAT};
use serde_json::{Value, json};

use super::{Controls, EVENTS, figures, object, parse_utc, phase, session_id, standing_events};
use crate::builder::Builder;

const MODEL_KEYS: [&str; 9] = [
    "repo_id",
    "revision",
    "precision",
    "onnx_model_filename",
    "feature_extractor_filename",
    "confidence",
    "confidence_threshold",
    "min_positive_windows",
    "confirmation_window_seconds",
];

pub fn read(summary: &Value) -> Result<Roast, LogError> {
    let unix_s = |key: &str| match &summary[key] {
        Value::Null => Ok(None),
        value => value.as_str().and_then(parse_utc).map(Some).ok_or_else(|| {
            LogError::Malformed(format!(
                "`{key}` is not a time like 2026-06-07T13:05:12+00:00. Export the roast again."
            ))
        }),
    };
    let start_unix_s = unix_s("created_at_utc")?.or(unix_s("started_at_utc")?).ok_or_else(|| {
        LogError::Malformed("The summary has no `created_at_utc`. Open the roast.jsonl beside it instead.".into())
    })?;

    let mut builder = Builder::new("roastpilot-summary");
    for (kind, _, key) in EVENTS {
        if let Some(unix_s) = unix_s(key)? {
            let payload = if kind == FIRST_CRACK { figures(&summary["first_crack_model"]) } else { Vec::new() };
            builder.events.push(RoastEvent { kind: kind.into(), time_s: unix_s - start_unix_s, payload });
        }
    }
    builder.started_at(Some(start_unix_s));
    builder.detail("stopped_s", unix_s("stopped_at_utc")?.map(|unix_s| unix_s - start_unix_s));
    builder.detail("session_id", summary["session_id"].as_str());
    builder.detail("roaster_driver", summary["roaster_driver"].as_str());
    builder.detail("simulated", summary["simulated"].as_bool());
    builder.warnings.push("A summary has no curve. Open the roast.jsonl beside it for that.".into());
    builder.finish()
}

pub fn write(roast: &Roast) -> Vec<u8> {
    let events = standing_events(roast);
    let phase = phase(events.iter().copied());
    let ending = events.iter().find(|event| ["complete", "fault"].contains(&super::phase([**event])));
    let stopped_s = roast.details.number("stopped_s").or(ending.map(|event| event.time_s));

    // The figures are those of the roast, not of the cooling that follows it.
    let measured_s = [roast.mark_s(DROP), stopped_s].into_iter().flatten().fold(roast.end_s(), f64::min);
    let mut metrics = object(&roast.meter().figures(measured_s));
    metrics["development_time_percent"] = metrics["development_percent"].clone();

    let last_sample = roast.time_s.len().checked_sub(1);
    let after_last_sample = |event: &&RoastEvent| roast.time_s.last().is_none_or(|&sampled| event.time_s >= sampled);
    let controls = Controls::at(roast, last_sample, events.last().copied().filter(after_last_sample));
    let first_crack = roast.mark(FIRST_CRACK).map_or(&[][..], |event| &event.payload);

    let mut summary = json!({
        "session_id": session_id(roast),
        "active": stopped_s.is_none(),
        "phase": phase,
        "started_at_utc": roast.utc(0.0),
        "created_at_utc": roast.utc(0.0),
        "stopped_at_utc": stopped_s.map(|time_s| roast.utc(time_s)),
        HEAT: controls.heat,
        FAN: controls.fan,
        COOLING: controls.cooling,
        "event_count": events.len(),
        "total_roast_seconds": metrics["roast_elapsed_seconds"],
        "development_time_seconds": metrics["development_time_seconds"],
        "development_time_percent": metrics["development_percent"],
        "roaster_driver": roast.details.text("roaster_driver"),
        "metrics": metrics,
        "first_crack_model": MODEL_KEYS.into_iter().map(|key| (key, json!(first_crack.value(key)))).collect::<Value>(),
        "first_crack_detection": detection(roast, first_crack.text("source") == Some("first_crack_detector")),
    });
    for (kind, _, key) in EVENTS {
        let event = events.iter().find(|event| event.kind == kind && !event.is_recovery());
        summary[key] = event.map(|event| roast.utc(event.time_s)).into();
    }
    if roast.is_simulated() {
        summary["simulated"] = true.into();
    }
    summary.sort_all_objects();
    format!("{summary:#}\n").into_bytes()
}

fn detection(roast: &Roast, marked_by_model: bool) -> Value {
    let windows =
        || roast.events.iter().filter(|event| event.kind == demitasse_roast_log::WINDOW).map(|event| &event.payload);
    let highest = |key| windows().filter_map(|window| window.number(key)).reduce(f64::max);
    json!({
        "model_confirmed": marked_by_model || windows().any(|window| window.flag("confirmed") == Some(true)),
        "max_confidence": highest("confidence"),
        "window_count": windows().count(),
        "max_positive_window_count": highest("positive_window_count").unwrap_or(0.0) as u64,
    })
}
