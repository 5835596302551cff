//! Whatever is given, the model refuses it or answers in finite numbers.

use demitasse_sdk::contract::figures::{Channel, Figure};
use demitasse_sdk::contract::shots::{Phase, Shot};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use shot_model::{Basket, Calibration, Guest, Machine, ModelError, Puck, Setup, ShotModel};

use crate::documents;
use crate::support::*;

fn number() -> impl Strategy<Value = f32> {
    prop_oneof![12 => 0.0..12.0_f32, 2 => 0.0..60.0_f32, 2 => select(vec![0.0, -1.0, 1e-30, 1e6, -1e6])]
}

fn phase() -> impl Strategy<Value = Value> {
    let word = |words: &'static [&'static str]| select(words);
    let kinds = || word(&["volumetric", "pressure", "flow", "pumped"]);
    let words =
        (word(&["pressure", "flow"]), word(&["instant", "ease-in-out"]), kinds(), kinds(), word(&["gte", "lte"]));
    (words, prop::array::uniform5(number()), any::<bool>(), 0..4).prop_map(|(words, numbers, adaptive, valve)| {
        json!({
            "valve": valve, "duration": numbers[0],
            "pump": {"target": words.0, "pressure": numbers[1], "flow": numbers[2]},
            "transition": {"type": words.1, "target": words.2, "duration": numbers[3], "adaptive": adaptive},
            "targets": stop(words.3, words.4, numbers[4]),
        })
    })
}

fn shot() -> impl Strategy<Value = Shot> {
    let rows = prop::collection::vec((0.0..0.6_f32, prop::array::uniform4(number())), 1..60);
    let marks = prop::collection::vec((0..5_u32, 0..70_u32), 0..4);
    (rows, marks, 0..16_u8, number()).prop_map(|(rows, marks, present, pump_off_s)| {
        let names = ["pressure_bar", "pump_flow_ml_s", "weight_g", "target_pressure_bar"];
        let column = |at: usize| Channel { name: names[at].into(), values: rows.iter().map(|row| row.1[at]).collect() };
        let mark = |(number, first_sample)| Phase { name: String::new(), number, first_sample, details: vec![] };
        let time_s = rows.iter().scan(0.0, |now_s, row| Some(std::mem::replace(now_s, *now_s + row.0)));
        Shot {
            time_s: time_s.collect(),
            channels: (0..4).filter(|at| present >> at & 1 == 1).map(column).collect(),
            phases: marks.into_iter().map(mark).collect(),
            details: vec![Figure::new("pump_off_s", f64::from(pump_off_s) * 3.0)],
            warnings: vec![],
        }
    })
}

fn is_finite(result: impl std::fmt::Debug) -> bool {
    let text = format!("{result:?}");
    !text.contains("NaN") && !text.contains("inf")
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn results_are_finite(
        phases in prop::collection::vec(phase(), 1..4),
        shot in shot(),
        numbers in prop::array::uniform9(number()),
        (scale, pressure_sensor) in any::<(bool, bool)>(),
    ) {
        let profile = documents::gaggimate(&json!({"phases": phases}));
        let [delivery, strength, cushion_ml, line_resistance, ripple_bar, seconds, erosion, headspace_ml, grind] = numbers;
        let calibration = Calibration { delivery, strength, cushion_ml, line_resistance, ripple_bar };
        let (machine, puck) = (Machine { scale, pressure_sensor, calibration }, Puck { seconds, erosion, headspace_ml });
        let setup = Setup { basket: Basket::Coffee(Some(puck)), grind, ..setup() };
        prop_assert!(is_finite(ShotModel::fit_shot(shot.clone(), calibration)));
        prop_assert!(is_finite(ShotModel::endings(shot.clone(), profile.clone())));
        prop_assert!(is_finite(ShotModel::replay(shot.clone(), profile.clone(), calibration)));
        prop_assert!(is_finite(ShotModel::time_left(shot, profile.clone(), calibration, vec![puck])));
        prop_assert!(is_finite(ShotModel::dry_run(profile.clone(), machine, vec![puck])));
        prop_assert!(is_finite(ShotModel::simulate(profile, machine, setup)));
    }
}

#[test]
fn what_cannot_be_run_is_refused() {
    let mut not_a_number = bloom();
    not_a_number.phases[1].duration_s = Some(f32::NAN);
    for profile in [not_a_number, pro(json!([])), pro(json!(vec![json!({"duration": 1}); 257]))] {
        assert!(matches!(ShotModel::dry_run(profile, machine(), vec![]), Err(ModelError::Invalid(_))));
    }
    let mut ragged = pull(&bloom()).shot;
    ragged.time_s.pop();
    assert!(matches!(ShotModel::fit_shot(ragged, typical()), Err(ModelError::Invalid(_))));
}
