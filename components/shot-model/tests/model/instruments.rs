//! The cleaning of readings that the model shares with other components.

use demitasse_sdk::instruments::{self, FaultKind};

use crate::corpus;
use crate::support::*;

fn kinds(cleaned: &instruments::Cleaned) -> Vec<FaultKind> {
    cleaned.faults.iter().map(|fault| fault.kind).collect()
}

#[test]
fn each_fault_of_a_scale_is_named_and_undone() {
    let clean = pull(&bloom()).shot;
    let faults: [(FaultKind, Disturbance); 6] = [
        (FaultKind::Untared, |grams| grams.iter_mut().for_each(|value| *value += 12.0)),
        (FaultKind::Pressed, |grams| grams[90..102].iter_mut().for_each(|value| *value += 25.0)),
        (FaultKind::Pressed, |grams| grams[100..].iter_mut().for_each(|value| *value += 40.0)),
        (FaultKind::Spike, |grams| grams[100..102].fill(1649.0)),
        (FaultKind::Dropout, |grams| grams[100..110].fill(0.0)),
        (FaultKind::Lost, |grams| grams.iter_mut().rev().take(3).for_each(|value| *value = 0.0)),
    ];
    for (kind, disturb) in faults {
        let mut shot = clean.clone();
        disturb(series(&mut shot, "weight_g"));
        let cleaned = instruments::weight(&shot).unwrap();
        assert_eq!(kinds(&cleaned), [kind]);
        assert!(cleaned.values.is_sorted());
        assert_near(*cleaned.values.last().unwrap(), 36.0, 1.2);
    }
}

#[test]
fn faults_in_real_logs_are_named_and_undone() {
    let Some(folder) = corpus::shared("faults/inputs") else { return };
    let shot = |name| shot_formats::decode(&std::fs::read(folder.join(name)).unwrap()).unwrap();
    for (name, kind, final_g) in [
        ("cup-pressed.slog", FaultKind::Pressed, 36.0),
        ("untared.slog", FaultKind::Untared, 36.0),
        ("false-weight-stop.slog", FaultKind::Spike, 13.9),
    ] {
        let cleaned = instruments::weight(&shot(name)).unwrap();
        assert_eq!(kinds(&cleaned), [kind], "{name}");
        assert_near(*cleaned.values.last().unwrap(), final_g, 1.0);
    }
    let temperature = instruments::temperature(&shot("zero-temperature.slog")).unwrap();
    assert!(kinds(&temperature).contains(&FaultKind::Dropout));
    assert!(temperature.values.iter().all(|&degrees| degrees > 80.0));
}

#[test]
fn real_pressures_and_temperatures_keep_their_recorded_values() {
    let Some(corpus) = corpus::shared("corpus/espresso") else { return };
    for corpus::Coffee { name, shot, .. } in corpus::coffees(&corpus) {
        assert_eq!(
            instruments::pressure(&shot).as_ref().map(|all| &all.values[..]),
            shot.channel("pressure_bar"),
            "{name}"
        );
        assert_eq!(
            instruments::temperature(&shot).as_ref().map(|all| &all.values[..]),
            shot.channel("temperature_c"),
            "{name}"
        );
    }
}
