//! The pilot on simulated roasters that differ from what it assumes. `--nocapture` prints the figures.

mod flight;
mod plans;
mod plant;

use demitasse_sdk::contract::figures::Figure;
use demitasse_sdk::contract::roasts::Roast;
use fastrand::Rng;
use flight::{Cockpit, Flight, preheated};
use plant::Plant;
use roast_pilot::{Plan, PlanError, make_plan};

/// The pilot's constants were chosen on seeds below 1,000.
const FIRST_SEED: u64 = 1000;
/// A plant stays as drawn, and gets the first of so many plans that it can reach.
const DRAWS: usize = 40;
/// A plan counts as reachable unless even full heat with the least fan stays further below it than this, as RMS.
const REACH_C: f64 = 1.0;

fn plan(past: Option<&Roast>, targets: &[(&str, f64)]) -> Result<Plan, PlanError> {
    let all = [("max_bean_temp_c", 230.0), ("max_env_temp_c", 250.0)].iter().chain(targets);
    make_plan(past, &all.map(|(name, value)| Figure::new(name, *value)).collect::<Vec<_>>())
}

/// A roast by hand on the usual plant: the heat comes down and the fan goes up in two steps.
fn record(random: &mut Rng) -> Flight {
    let (heat, fan) = (5 * random.u8(12..=20), 10 * random.u8(2..=4));
    let (cuts, turns_c) = ([5 * random.u8(0..=2), 5 * random.u8(1..=3)], [random.u8(140..=160), random.u8(170..=182)]);
    let (charge_c, development) = (random.u8(165..=195).into(), f64::from(random.u8(15..=23)));
    Flight::fly(preheated(Plant::varied([1.0; 3]), charge_c, (heat, fan)), |second, plant, flight| {
        let steps =
            turns_c.iter().filter(|turn_c| second > 90 && plant.reading().bean_c >= f64::from(**turn_c)).count();
        let levels = (heat - cuts[..steps].iter().sum::<u8>(), fan + 10 * steps as u8);
        (flight.development_percent() < development).then_some(levels)
    })
}

/// Over the seconds from the recording's turning point that both roasts have.
fn rms(recorded: &Flight, flown: &Flight, error: impl Fn(f64) -> f64) -> f64 {
    let turn_s = (0..240).min_by(|a, b| recorded.bean_c[*a].total_cmp(&recorded.bean_c[*b])).unwrap();
    let pairs = recorded.bean_c.iter().zip(&flown.bean_c).skip(turn_s);
    (pairs.clone().map(|(planned, got)| error(got - planned).powi(2)).sum::<f64>() / pairs.len() as f64).sqrt()
}

#[derive(Default)]
struct Tally {
    rms_c: Vec<f64>,
    development_off: Vec<f64>,
    drop_off_c: Vec<f64>,
    changes: Vec<f64>,
    crossings: usize,
}

impl Tally {
    fn add(&mut self, recorded: &Flight, flown: &Flight) {
        self.rms_c.push(rms(recorded, flown, |error| error));
        self.development_off.push((flown.development_percent() - recorded.development_percent()).abs());
        self.drop_off_c.push((flown.bean_c[flown.drop_s()] - recorded.bean_c[recorded.drop_s()]).abs());
        self.changes.push(flown.levels.windows(2).filter(|pair| pair[0] != pair[1]).count() as f64);
        self.crossings += usize::from(flown.crosses_a_limit());
    }

    /// Prints the figures, and returns how many roasts missed each of the three targets.
    fn report(&self, name: &str) -> [usize; 3] {
        let spread = |values: &[f64]| {
            let mut sorted = values.to_vec();
            sorted.sort_by(f64::total_cmp);
            format!("{:.2} / {:.2}", sorted[sorted.len() / 2], sorted[sorted.len() - 1])
        };
        let over = |values: &[f64], most: f64| values.iter().filter(|value| **value > most).count();
        let misses = [over(&self.rms_c, 2.0), over(&self.development_off, 1.0), self.crossings];
        let [rms, development, drop, changes] =
            [&self.rms_c, &self.development_off, &self.drop_off_c, &self.changes].map(|values| spread(values));
        let count = self.rms_c.len();
        println!(
            "{name}, {count} roasts (median / worst): RMS {rms} °C, development off {development}, drop off {drop} °C, \
            changes {changes}; roasts over 2 °C, over one point, over a limit: {misses:?}"
        );
        misses
    }
}

fn pilot(recorded: &Flight, has_levels: bool, cold: Plant, mark_off_s: f64) -> Flight {
    let plan = plan(Some(&recorded.log(has_levels)), &[]).unwrap();
    let mut cockpit = Cockpit::new(&plan);
    let hot = cockpit.preheat(cold);
    cockpit.roast(hot, mark_off_s, true)
}

#[test]
fn two_hundred_roasts_follow_their_plans() {
    let [mut piloted, mut curve_alone, mut replayed, mut beyond_reach] = <[Tally; 4]>::default();
    let (mut seed, mut hopeless) = (FIRST_SEED, 0);
    while piloted.rms_c.len() < 200 {
        let mut random = Rng::with_seed(seed);
        seed += 1;
        let cold = Plant::varied([(); 3].map(|()| 0.8 + 0.4 * random.f64()));
        let mark_off_s = 4.0 * random.f64() - 2.0;
        let charged = |like: &Flight| preheated(cold, like.bean_c[0].round(), like.levels[0]);
        let is_reachable = |recorded: &Flight| {
            let flat_out =
                Flight::fly(charged(recorded), |second, _, _| (second < recorded.drop_s()).then_some((100, 20)));
            rms(recorded, &flat_out, |error| error.min(0.0)) <= REACH_C
        };
        let is_sound = |recorded: &Flight| recorded.env_c.iter().all(|env_c| *env_c < 240.0);
        let mut recordings = std::iter::repeat_with(|| record(&mut random)).filter(is_sound).take(DRAWS).peekable();
        if let Some(first) = recordings.next_if(|first| !is_reachable(first)) {
            beyond_reach.add(&first, &pilot(&first, true, cold, mark_off_s));
        }
        let Some(recorded) = recordings.find(is_reachable) else {
            hopeless += 1;
            continue;
        };
        replayed.add(&recorded, &Flight::fly(charged(&recorded), |second, _, _| recorded.levels.get(second).copied()));
        piloted.add(&recorded, &pilot(&recorded, true, cold, mark_off_s));
        curve_alone.add(&recorded, &pilot(&recorded, false, cold, mark_off_s));
    }
    println!("Simulated. {hopeless} more plants could reach none of {DRAWS} plans.");
    let misses = [piloted.report("Pilot"), curve_alone.report("Pilot, from the curve alone")];
    assert!(replayed.report("Replay")[0] > 100, "the plants hardly differ");
    assert_eq!(beyond_reach.report("Pilot, on a plan out of reach")[2], 0);
    // The aim is no miss at all. These few are known, and `docs/roast-pilot.md` explains them.
    assert!(matches!(misses, [[0..=1, 0, 0], [0..=3, 0, 0]]), "{misses:?}");
}
