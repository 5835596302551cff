use std::fs;

use serde_json::{Value, json};

use super::objects;
use crate::support::{Home, Ran, corpus};

fn analyze(path: &str) -> Option<Vec<Value>> {
    Some(objects(&Ran::from(Home::new().command().args(["analyze", "--json"]).arg(corpus(path)?))))
}

fn file_name(analysis: &Value) -> &str {
    analysis["file"].as_str().unwrap().rsplit(['/', '\\']).next().unwrap()
}

#[test]
fn every_log_agrees_with_its_expected_facts() {
    let (Some(analyses), Some(expected)) = (analyze("espresso/slog"), corpus("espresso/expected.json")) else { return };
    let expected: Value = serde_json::from_slice(&fs::read(expected).unwrap()).unwrap();
    assert_eq!(analyses.len(), expected["shots"].as_object().unwrap().len());
    let facts = [
        ("samples", "sample_count", 1.0),
        ("duration_s", "duration_ms", 1000.0),
        ("peak_pressure_bar", "peak_pressure_bar", 1.0),
        ("final_weight_g", "final_weight_g", 1.0),
        ("pump_off_s", "pump_off_ms", 1000.0),
        ("first_drip_s", "first_drip_ms", 1000.0),
        ("max_pressure_overshoot_bar", "max_overshoot_bar", 1.0),
    ];
    for analysis in &analyses {
        let name = file_name(analysis);
        let expected = &expected["shots"][format!("slog/{name}")];
        for (fact, key, divisor) in facts {
            let value = expected[key].as_f64().map(|value| value / divisor);
            assert_eq!(analysis["facts"][fact].as_f64(), value, "{fact} of {name}");
        }
        let phases = analysis["phases"].as_array().unwrap();
        assert_eq!(
            phases.iter().map(|phase| phase["phase_number"].clone()).collect::<Value>(),
            expected["phase_numbers"]
        );
        assert_eq!(analysis["details"]["profile_name"], expected["profile_name"]);
    }
}

#[test]
fn every_other_shot_opens_and_an_index_is_named_as_one() {
    for folder in ["gaggimate-json/export", "gaggimate-json/decoded", "gaggiuino/shots", "decent"] {
        for analysis in analyze(&format!("espresso/{folder}")).unwrap_or_default() {
            if file_name(&analysis) == "c-index.json" {
                assert!(analysis["error"].as_str().unwrap().contains("GaggiMate's index"));
            } else {
                assert!(analysis["facts"]["peak_pressure_bar"].as_f64().is_some_and(|bar| bar < 12.0), "{analysis}");
                assert_eq!(analysis["warnings"], json!([]));
            }
        }
    }
}

#[test]
fn one_decent_shot_reads_the_same_in_both_formats() {
    let read = |extension| analyze(&format!("espresso/decent/20211019T100744.{extension}"));
    let (Some(tcl), Some(json)) = (read("shot"), read("json")) else { return };
    assert_eq!(tcl[0]["facts"]["final_weight_g"], 42.6);
    for part in ["details", "facts", "phases"] {
        assert_eq!(tcl[0][part], json[0][part]);
    }
}

#[test]
fn runs_without_a_puck_are_told_from_coffee() {
    // Model-labelled from their plots: pressure stays near zero while water runs freely.
    const FLUSHES_ON_COFFEE_PROFILES: [&str; 2] = ["a-000006.slog", "a-000060.slog"];
    for analysis in analyze("espresso/slog").unwrap_or_default() {
        let is_flush = FLUSHES_ON_COFFEE_PROFILES.contains(&file_name(&analysis))
            || analysis["details"]["profile_name"].as_str().unwrap().contains("Flush");
        assert_eq!(analysis["run"]["kind"], if is_flush { "flush" } else { "coffee" }, "{}", analysis["file"]);
    }
}
