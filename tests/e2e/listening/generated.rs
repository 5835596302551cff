//! The acoustic detector on simulated sound.

use super::scene::Scene;
use super::{RATE, first_crack, listen};
use crate::support::Home;

#[test]
fn an_hour_of_drum_fan_beans_speech_and_doors_is_not_first_crack() {
    let home = Home::new();
    // The last two are hard ones: an uneven rattle, and a drum whose second tick is lost.
    let fired = (0..12).chain([2014, 2237]).filter_map(|seed| {
        let report = listen(&home, &Scene::roaster(seed, 300.0).with_speech().with_doors().samples, RATE);
        (report["heard_s"] != 300.0 || first_crack(&report).is_some()).then(|| format!("seed {seed}: {report}"))
    });
    assert_eq!(fired.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn the_same_machines_do_not_hide_first_crack() {
    let (home, cracks) = (Home::new(), [20.0, 21.9, 23.1, 24.7, 25.2, 26.6, 27.0, 27.9, 28.4, 29.5]);
    for seed in 0..12 {
        let report = listen(&home, &Scene::roaster(seed, 32.0).with_cracks(&cracks).samples, RATE);
        let (onset_s, confirmed_s) = first_crack(&report).unwrap_or_else(|| panic!("seed {seed}: {report}"));
        // A stray impact can date it early, and a crack that falls on the beat of a ticking drum is lost.
        assert!((17.0..23.2).contains(&onset_s) && confirmed_s < 30.0, "seed {seed}: {report}");
    }
}
