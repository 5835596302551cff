//! The dial-in benchmark: all of it is simulated. `FIRST_SEED` in the environment chooses other coffees.

use demitasse_sdk::Named;

use super::{Bench, Change, MOST_SHOTS, quantile};

const COFFEES: u64 = 1000;
/// Seeds below this are for development, so that the reported ones stay unseen.
const FIRST_REPORTED_SEED: u64 = 1_000_000;

#[test]
#[ignore = "a benchmark: run it with --ignored --nocapture"]
fn shots_to_dial_in() {
    let first =
        std::env::var("FIRST_SEED").map_or(FIRST_REPORTED_SEED, |seed| seed.parse().expect("a seed is a whole number"));
    let run = |name: &str, benches: &mut [Bench], adviser: fn(&mut Bench) -> Change| {
        let counts: Vec<_> = benches.iter_mut().map(|bench| bench.dial_in(adviser)).collect();
        let within = |most| 100.0 * counts.iter().filter(|count| **count <= most).count() as f64 / COFFEES as f64;
        let (median, ninth_decile) = (quantile(&counts, 0.5), quantile(&counts, 0.9));
        let mean = counts.iter().sum::<usize>() as f64 / COFFEES as f64;
        println!(
            "{name:26}{median:7}{mean:7.2}{ninth_decile:5}{:8.1}{:8.1}{:8.1}",
            within(2),
            within(3),
            within(MOST_SHOTS)
        );
    };
    let fresh = || (first..first + COFFEES).map(Bench::new).collect::<Vec<_>>();

    println!("Shots to dial in {COFFEES} simulated coffees, seeds from {first}; {} means never.", MOST_SHOTS + 1);
    println!("{:26}{:>7}{:>7}{:>5}{:>8}{:>8}{:>8}", "", "median", "mean", "90%", "% in 2", "% in 3", "% ever");
    run("one step at a time", &mut fresh(), super::one_step);
    run("9Bars' table", &mut fresh(), super::nine_bars);
    let mut benches = fresh();
    run("Demitasse", &mut benches, super::demitasse);
    let outcomes: Vec<_> = benches.iter_mut().flat_map(|bench| std::mem::take(&mut bench.outcomes)).collect();
    run("  the next coffee", &mut benches, super::demitasse);

    let ceiling = 100.0 * super::best_share_in_two(first..first + 50 * COFFEES);
    println!("On an unknown grinder, the best possible first move finishes {ceiling:.0} % in two shots.");

    let percent = |of: &dyn Fn(&dial_in::Advice, f64, bool) -> f64| {
        100.0 * outcomes.iter().map(|(advice, time_s, done)| of(advice, *time_s, *done)).sum::<f64>()
            / outcomes.len() as f64
    };
    let figure = |advice: &dial_in::Advice, name| advice.figures.number(name).unwrap();
    println!(
        "Of {} grind changes, {:.0} % ran within the stated spread; {:.0} % were promised on target and {:.0} % were.",
        outcomes.len(),
        percent(&|advice, time_s, _| f64::from(
            (time_s - figure(advice, "expected_time_s")).abs() <= figure(advice, "expected_spread_s")
        )),
        percent(&|advice, _, _| figure(advice, "chance_on_target")),
        percent(&|_, _, done| f64::from(done)),
    );
}
