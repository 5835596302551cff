//! Advice as its callers see it.

mod simulation;

use demitasse_sdk::Named;
use demitasse_sdk::contract::figures::Figure;
use dial_in::{Advice, AdviceError, Basis, Confidence, DialIn, Evidence, Guest, PastShot};
use serde_json::{Value, json};
use simulation::{Bench, quantile};

fn figures(json: &Value) -> Vec<Figure> {
    let figure = |(name, value): (&String, &Value)| match value {
        Value::Bool(flag) => Figure::new(name, *flag),
        Value::String(text) => Figure::new(name, &**text),
        other => Figure::new(name, other.as_f64().unwrap_or(f64::NAN)),
    };
    json.as_object().unwrap().iter().map(figure).collect()
}

/// Each shot is an ordinary one, but for what is given.
fn history(shots: Value) -> Vec<PastShot> {
    let shot = |given: &Value| {
        let mut shot = json!({ "coffee": "Kenya", "dose_g": 18, "yield_g": 36, "time_s": 28, "temperature_c": 93,
                               "grind_setting": "14", "ended_by": "weight" });
        shot.as_object_mut().unwrap().extend(given.as_object().unwrap().clone());
        PastShot { figures: figures(&shot), channels: Vec::new() }
    };
    shots.as_array().unwrap().iter().map(shot).collect()
}

fn next(shots: Value) -> Advice {
    DialIn::next(history(shots), Vec::new()).unwrap()
}

fn change(advice: &Advice) -> String {
    format!("{} {}", advice.change, advice.figures.text("direction").unwrap_or_default()).trim().into()
}

#[test]
fn each_shot_gets_its_one_change() {
    let cases = [
        (json!({}), "keep"),
        (json!({ "balance": "balanced" }), "keep"),
        (json!({ "time_s": 18 }), "grind finer"),
        (json!({ "time_s": 45 }), "grind coarser"),
        (json!({ "time_s": 45, "rating": 5 }), "keep"),
        (json!({ "time_s": 45, "preinfusion_s": 22 }), "keep"),
        (json!({ "time_s": 15, "profile_name": "Turbo [AI]" }), "keep"),
        (json!({ "time_s": 18, "grind_setting": "quite fine" }), "grind finer"),
        (json!({ "time_s": 18, "channeling": true }), "puck_prep"),
        (json!({ "time_s": 18, "balance": "bitter" }), "yield less"),
        (json!({ "acidity": 5, "sweetness": 1, "bitterness": 5 }), "puck_prep"),
        (json!({ "acidity": 4.5, "sweetness": 2 }), "yield more"),
        (json!({ "acidity": 5, "sweetness": 4 }), "keep"),
        (json!({ "body": 2 }), "yield less"),
        (json!({ "balance": "sour", "yield_g": 54 }), "temperature hotter"),
        (json!({ "balance": "sour", "yield_g": 54, "temperature_c": 96 }), "grind finer"),
        (json!({ "balance": "sour", "low_temperature": true }), "warm_up"),
        (json!({ "tds_percent": 8 }), "yield more"),
        (json!({ "tds_percent": 12 }), "yield less"),
        (json!({ "time_s": 45, "flow_controlled": true, "peak_pressure_bar": 8 }), "keep"),
        (json!({ "time_s": 45, "flow_controlled": true, "peak_pressure_bar": 2 }), "grind finer"),
        (json!({ "time_s": 60, "yield_g": 3, "ended_by": "manual", "choked": true }), "grind coarser"),
    ];
    for (shot, expected) in cases {
        let advice = next(json!([shot]));
        assert_eq!(change(&advice), expected, "{shot}: {advice:?}");
    }
}

#[test]
fn no_grind_advice_rests_on_a_shot_that_was_cut_off() {
    let cases = [
        (json!({ "target_weight_g": 90, "yield_g": 71, "ended_by": "manual" }), "repeat"),
        (json!({ "target_weight_g": 90, "yield_g": 89, "time_s": 15, "ended_by": "manual" }), "repeat"),
        (json!({ "target_weight_g": 90, "yield_g": 89, "time_s": 15, "ended_by": "unknown" }), "repeat"),
        (json!({ "target_weight_g": 36, "yield_g": 20, "time_s": 18, "ended_by": "duration" }), "time_limit more"),
        (json!({ "ended_by": "duration", "balance": "sour", "time_s": 15 }), "yield more"),
        (json!({ "yield_g": null, "time_s": 15 }), "repeat"),
        (json!({ "time_s": -1 }), "repeat"),
    ];
    for (shot, expected) in cases {
        assert_eq!(change(&next(json!([shot]))), expected, "{shot}");
    }
    let ignored = json!([{ "grind_setting": "10", "time_s": 9, "ended_by": "manual" }, { "time_s": 20 }]);
    assert_eq!(next(ignored).figures, next(json!([{ "time_s": 20 }])).figures);
}

#[test]
fn runs_that_are_not_coffee_are_passed_over() {
    assert_eq!(
        next(json!([{}, { "kind": "backflush", "time_s": 90 }, { "kind": "water", "time_s": 8 }])).change,
        "keep"
    );
    assert!(matches!(DialIn::next(history(json!([{ "kind": "flush" }])), Vec::new()), Err(AdviceError::NoShot(_))));
}

#[test]
fn the_step_and_its_direction_are_learnt_from_other_coffees() {
    // Each step is worth 10 %, so 23.1 s is two steps short of 28 s.
    let dials = [
        (["16", "13", "10", "12"], "10"),
        (["2,0", "3,5", "5,0", "4,5"], "5,5"),
        (["8 clicks", "11 clicks", "14 clicks", "9 clicks"], "11 clicks"),
    ];
    for (settings, expected) in dials {
        let shots = settings.into_iter().zip([("Brazil", 16.0), ("Brazil", 21.3), ("Brazil", 28.3), ("Kenya", 23.1)]);
        let advice = next(shots.map(|(setting, (coffee, time_s))| json!({ "coffee": coffee, "grind_setting": setting, "time_s": time_s })).collect());
        let opening = format!("Grind two steps finer ({} → {expected}), expect 28 ± ", settings[3]);
        assert!(advice.summary.starts_with(&opening), "{advice:?}");
        assert!((advice.figures.number("step_effect_percent").unwrap() - 10.0).abs() < 1.0, "{advice:?}");
    }
}

#[test]
fn a_setting_is_not_promised_before_the_direction_is_known() {
    let shots = history(json!([{ "time_s": 22 }]));
    let guess = DialIn::next(shots.clone(), Vec::new()).unwrap();
    assert!(guess.summary.contains("if lower is finer") && guess.figures.text("grind_setting").is_none(), "{guess:?}");
    let told = DialIn::next(shots, figures(&json!({ "finer_is": "higher", "grinder_step": 0.5 }))).unwrap();
    assert_eq!(told.figures.text("grind_setting"), Some("15.5"));
}

#[test]
fn another_grinder_teaches_nothing() {
    let other = |setting, time_s| json!({ "grinder": "Hand mill", "grind_setting": setting, "time_s": time_s });
    assert_eq!(
        next(json!([other("10", 40), other("11", 20), { "time_s": 20 }])).figures.number("step_effect_percent"),
        None
    );
}

#[test]
fn one_odd_shot_does_not_undo_a_settled_recipe() {
    assert_eq!(next(json!([{}, { "time_s": 27 }, { "time_s": 29 }, {}, { "time_s": 32 }])).change, "keep");
    assert_eq!(change(&next(json!([{}, {}, {}, { "time_s": 20 }, { "time_s": 20 }]))), "grind finer");
}

#[test]
fn what_was_tried_is_remembered() {
    let still_sour = next(json!([{ "balance": "sour" }, { "balance": "sour", "yield_g": 40, "time_s": 30 }]));
    assert_eq!(still_sour.figures.number("temperature_c"), Some(95.0));
    let overshot = next(json!([{ "balance": "sour" }, { "balance": "bitter", "yield_g": 40, "time_s": 30 }]));
    assert_eq!(overshot.figures.number("yield_g"), Some(38.0));
    assert_eq!(next(Value::from(vec![json!({ "channeling": true }); 3])).change, "profile");
}

#[test]
fn evidence_says_how_each_thing_is_known() {
    let advice = next(json!([{ "id": 7, "time_s": 20, "balance": "sour", "tds_percent": 9 }]));
    let basis =
        |words| advice.evidence.iter().find(|evidence| evidence.text.contains(words)).map(|evidence| evidence.basis);
    assert_eq!(
        [basis("20.0 s"), basis("sour"), basis("assumed")],
        [Basis::Measured, Basis::Reported, Basis::Inferred].map(Some)
    );
    assert_eq!(advice.evidence[0].source.as_deref(), Some("shot 7"));
    assert_eq!(advice.figures.number("extraction_yield_percent"), Some(18.0));
}

#[test]
fn a_goal_that_makes_no_sense_is_refused_by_name() {
    for (name, value) in [("target_time_s", json!(0)), ("ratio", json!("1:2")), ("finer_is", json!("left"))] {
        let result = DialIn::next(history(json!([{}])), figures(&json!({ name: value })));
        assert!(matches!(result, Err(AdviceError::BadInput(why)) if why.contains(name)));
    }
}

#[test]
fn a_new_coffee_starts_from_its_roast_and_process() {
    let cases = [
        (json!({ "roast_level": "Light", "process": "Fully Washed" }), "light-roast-bloom", 45.0),
        (json!({ "roast_level": "medium-light", "process": "anaerobic natural" }), "natural-process", 40.0),
        (json!({ "roast_level": "Medium Dark" }), "lever-decline", 36.0),
        (json!({ "roast_level": "dark", "dose_g": 9 }), "dark-roast-gentle", 16.0),
        (json!({ "roast_level": "light", "process": "Washed, 24 h dry fermentation" }), "light-roast-bloom", 45.0),
        (json!({ "roast_level": "light", "process": "anaerobic washed" }), "natural-process", 40.0),
        (json!({ "roast_level": "light", "process": "dry process" }), "natural-process", 40.0),
        (json!({ "ratio": 2.5 }), "classic-9-bar", 45.0),
    ];
    for (coffee, template, yield_g) in cases {
        let advice = DialIn::start(figures(&coffee), Vec::new(), Vec::new()).unwrap();
        assert_eq!(
            (advice.figures.text("template"), advice.figures.number("yield_g")),
            (Some(template), Some(yield_g))
        );
    }
}

#[test]
fn a_new_coffee_starts_from_the_likest_one_that_was_liked() {
    let shots = history(json!([
        { "roast_level": "light", "process": "washed", "rating": 4, "grind_setting": "9", "yield_g": 42 },
        { "roast_level": "light", "process": "washed", "rating": 2, "grind_setting": "11" },
        { "coffee": "Brazil", "roast_level": "dark", "rating": 5, "grind_setting": "16" },
    ]));
    let finding = |source: Option<&str>| Evidence {
        basis: Basis::Measured,
        text: "Washed".into(),
        source: source.map(Into::into),
    };
    let coffee = json!({ "coffee": "Rwanda", "roast_level": "light", "process": "washed", "days_off_roast": 3 });
    let advice = DialIn::start(figures(&coffee), vec![finding(Some("the bag")), finding(None)], shots.clone()).unwrap();
    assert_eq!((advice.figures.text("grind_setting"), advice.figures.number("yield_g")), (Some("9"), Some(42.0)));
    assert_eq!(advice.figures.number("grind_offset_steps"), Some(-1.0));
    assert_eq!([advice.evidence[0].basis, advice.evidence[1].basis], [Basis::Reported, Basis::Inferred]);

    let second_bag = DialIn::start(figures(&json!({ "coffee": "brazil" })), Vec::new(), shots).unwrap();
    assert_eq!((second_bag.figures.text("grind_setting"), second_bag.confidence), (Some("16"), Confidence::High));
}

#[test]
fn odd_histories_give_finite_advice() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..100 {
        let mut pick = || [0.0, -3.0, 0.01, 1.0, 5.0, 18.0, 36.0, 900.0, 99_999.0, 1e300][random.usize(..10)];
        let shots =
            (0..6).map(|_| json!({ "time_s": pick(), "yield_g": pick(), "grind_setting": pick(), "dose_g": pick() }));
        let advice = next(shots.collect());
        assert!(!["NaN", "inf ", "Absent"].iter().any(|word| format!("{advice:?}").contains(word)), "{advice:?}");
    }
}

#[test]
fn it_dials_in_sooner_than_either_baseline() {
    let advisers = [simulation::demitasse, simulation::one_step, simulation::nine_bars];
    let [ours, one_step, nine_bars] = advisers
        .map(|adviser| quantile(&(0..100).map(|seed| Bench::new(seed).dial_in(adviser)).collect::<Vec<_>>(), 0.5));
    assert!(ours <= 3 && ours < one_step.min(nine_bars), "{ours}, {one_step}, {nine_bars}");
}

#[test]
fn its_first_move_lands_two_thirds_as_often_as_the_best_possible() {
    let in_two = (0..400).filter(|seed| Bench::new(*seed).dial_in(simulation::demitasse) <= 2).count() as f64 / 400.0;
    let ceiling = simulation::best_share_in_two(0..4000);
    assert!((2.0 / 3.0..1.0).contains(&(in_two / ceiling)), "{in_two} against {ceiling}");
}

#[test]
fn a_move_stops_short_of_the_dials_zero() {
    let advice = next(json!([{ "time_s": 8, "grind_setting": "2,5" }]));
    assert!(advice.summary.contains("2,5 → 0,5"), "{advice:?}");
}
