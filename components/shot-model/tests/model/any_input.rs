//! Whatever is given, the model refuses it or answers in finite numbers.

use demitasse_sdk::contract::figures::{Channel, Figure};
use demitasse_sdk::contract::profiles::Quantity::{Flow, Pressure, Pumped, Time, Weight};
use demitasse_sdk::contract::profiles::{self, Control, Curve, Level, Origin, Profile, Pump, Ramp, Stop};
use demitasse_sdk::contract::shots::{Phase, Shot};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use shot_model::{Basket, Calibration, Guest, Machine, ModelError, Puck, Setup, ShotModel};

use crate::support::*;

fn number() -> impl Strategy<Value = f32> {
    prop_oneof![12 => 0.0..12.0_f32, 2 => 0.0..60.0_f32, 2 => select(vec![0.0, -1.0, 1e-30, 1e6, -1e6])]
}

fn phase() -> impl Strategy<Value = profiles::Phase> {
    let quantity = || select(vec![Time, Weight, Pressure, Flow, Pumped]);
    let parts = (quantity(), quantity(), prop::array::uniform5(number()), any::<[bool; 5]>(), 0..4);
    parts.prop_map(|(over, quantity, numbers, choices, valve)| {
        let [duration_s, setpoint, limit, length, value] = numbers;
        let [by_pressure, ramps, measured, above, timed] = choices;
        let level = |value| if value == -1.0 { Level::Hold } else { Level::Fixed(value) };
        let control = Control { setpoint: level(setpoint), limit: (limit != 0.0).then(|| level(limit)) };
        profiles::Phase {
            number: 0,
            name: String::new(),
            valve_open: valve != 0,
            duration_s: (timed || duration_s != 0.0).then_some(duration_s),
            temperature_c: None,
            pump: if by_pressure { Pump::Pressure(control) } else { Pump::Flow(control) },
            origin: if measured { Origin::Measured } else { Origin::Previous },
            ramp: ramps.then_some(Ramp { curve: Curve::EaseInOut, over, length: (length != 0.0).then_some(length) }),
            stops: vec![Stop { quantity, above, value }],
        }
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
        let phases = phases.into_iter().zip(0..).map(|(phase, number)| profiles::Phase { number, ..phase }).collect();
        let profile = Profile { phases, ..bloom() };
        let [delivery, strength, cushion_ml, line_resistance, ripple_bar, seconds, erosion, headspace_ml, grind] = numbers;
        let calibration = Calibration { delivery, strength, cushion_ml, line_resistance, ripple_bar };
        let (machine, puck) = (Machine { scale, pressure_sensor, calibration }, Puck { seconds, erosion, headspace_ml });
        let setup = Setup { basket: Basket::Coffee(Some(puck)), grind, ..setup() };
        prop_assert!(is_finite(shot_model::fit_calibrated(shot.clone(), calibration)));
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
    let of_phases = |count| Profile { phases: vec![bloom().phases.remove(0); count], ..bloom() };
    for profile in [not_a_number, of_phases(0), of_phases(257)] {
        assert!(matches!(ShotModel::dry_run(profile, machine(), vec![]), Err(ModelError::Invalid(_))));
    }
    let mut ragged = pull(&bloom()).shot;
    ragged.time_s.pop();
    assert!(matches!(shot_model::fit_calibrated(ragged, typical()), Err(ModelError::Invalid(_))));
}
