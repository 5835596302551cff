use demitasse_sdk::contract::figures::{Channel, Figure};
use demitasse_sdk::contract::shots::{Phase, Shot};
use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

const CHANNELS: [&str; 9] = [
    "pressure_bar",
    "temperature_c",
    "weight_g",
    "pump_flow_ml_s",
    "puck_flow_ml_s",
    "water_pumped_ml",
    "target_pressure_bar",
    "target_flow_ml_s",
    "target_temperature_c",
];

fn shot(count: usize) -> impl Strategy<Value = Shot> {
    let value = prop_oneof![4 => Just(0.0), 20 => 2.0..12.0_f32, 1 => -1e6..1e6_f32];
    let channels = vec(option::weighted(0.8, vec(value, count)), CHANNELS.len());
    let steps =
        prop_oneof![vec(select(&[0.0, 0.001, 0.25, 9.0][..]), count), Just(vec![0.25; count]), Just(vec![0.0; count])];
    let phases = vec((0..count as u32, select(&["Fill", "Brew", "Decline"][..]), any::<bool>()), 0..5);
    (steps, channels, phases, option::of(0.0..20.0)).prop_map(|(steps, channels, mut phases, pump_off_s)| {
        phases.sort();
        let phase = |(first_sample, name, has_stop): (u32, &str, bool)| {
            let details = Vec::from_iter(has_stop.then(|| Figure::new("stop_water_ml", 5.0)));
            Phase { name: name.into(), number: 0, first_sample, details }
        };
        let named = CHANNELS.iter().zip(channels);
        Shot {
            time_s: steps.iter().scan(0.0, |now, step| Some(std::mem::replace(now, *now + step))).collect(),
            channels: named
                .filter_map(|(&name, values)| Some(Channel { name: name.into(), values: values? }))
                .collect(),
            phases: phases.into_iter().map(phase).collect(),
            details: Vec::from_iter(pump_off_s.map(|seconds: f64| Figure::new("pump_off_s", seconds))),
            warnings: Vec::new(),
        }
    })
}

proptest! {
    #![proptest_config(Config { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn every_shot_gets_a_whole_report(shot in (1..60_usize).prop_flat_map(shot)) {
        let report = shot_diagnostics::diagnose(&shot);
        prop_assert_eq!(report.group("facts").unwrap().figures.len(), 7);
        prop_assert_eq!(report.phases.len(), shot.phases.len().max(1));
        let printed = format!("{report:?}");
        prop_assert!(!printed.contains("not a finite") && !printed.contains("NaN"), "{printed}");
        for channel in &report.channels {
            prop_assert!(channel.values.len() == shot.time_s.len() && channel.values.iter().all(|value| value.is_finite()));
        }
    }
}
