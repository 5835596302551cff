use demitasse_sdk::Named;

use crate::{Drawn, findings, text};

#[test]
fn a_name_decides_the_kind_only_where_the_data_agrees() {
    let open = |flow| Drawn::lasting(40).with("pressure_bar", |_| 0.6).with("pump_flow_ml_s", move |_| flow);
    let cycling = |on: f32, off: f32| move |t: f32| if t % 10.0 < 6.0 { on } else { off };
    let blind = Drawn::lasting(40).with("pressure_bar", cycling(11.0, 0.0)).with("pump_flow_ml_s", cycling(3.0, 0.0));
    let cases = [
        (Drawn::flat(), "Swiss Water decaf", "coffee"),
        (Drawn::flat(), "Clean and tea-like", "coffee"),
        (blind.clone().detail("final_weight_g", 40.0), "Pulses", "coffee"),
        (blind, "Rückspülen", "backflush"),
        (Drawn::flat(), "[Utility] Backflush", "backflush"),
        (open(9.0), "9 Bar Espresso", "flush"),
        (open(2.0), "Green tea", "water"),
        (Drawn::lasting(20).with("temperature_c", |_| 93.0), "Default", "unknown"),
    ];
    for (shot, name, kind) in cases {
        assert_eq!(text(&shot.detail("profile_name", name).report(), "run", "kind"), Some(kind), "{name}");
    }
}

fn poured(grams: f32) -> Drawn {
    Drawn::flat().with("weight_g", |t| grams * t / 30.0).detail("final_weight_g", f64::from(grams))
}

#[test]
fn a_time_limit_is_named_and_the_grind_is_not_blamed() {
    let shot = poured(20.0).detail("target_weight_g", 36.0).phase("Fill", 0, &[]);
    let report = shot.phase("Pour", 20, &[("stop_duration_s", 10.0)]).report();
    assert_eq!(text(&report, "run", "ended_by"), Some("duration"));
    assert_eq!(findings(&report), ["time_limit"]);
}

#[test]
fn an_ending_is_logged_inferred_or_unknown() {
    let armed = || poured(71.0).detail("weight_stop_armed", true);
    let cases = [
        (armed().detail("ended_by", "manual").detail("pump_off_s", 27.5), "manual", None),
        (armed(), "manual", Some(true)),
        (armed().detail("pump_off_s", 27.5), "weight", Some(true)),
        // A round time could as well be the phase's limit.
        (armed().detail("pump_off_s", 25.0), "unknown", None),
        (armed().detail("pump_off_s", 27.5).detail("target_weight_g", 90.0), "unknown", None),
        (armed().detail("incomplete", true), "unknown", None),
    ];
    for (case, (shot, reason, inferred)) in cases.into_iter().enumerate() {
        let report = shot.report();
        let run = &report.group("run").unwrap().figures;
        assert_eq!((run.text("ended_by"), run.flag("ended_by_inferred")), (Some(reason), inferred), "case {case}");
    }
}
