//! Runs a profile on many likely pucks, and sums up what happens.

use demitasse_sdk::contract::profiles::{Phase, Profile};

use crate::brew::Brew;
use crate::numbers::{median, quantiles};
use crate::puck::Likely;
use crate::run::{MOST_BREWING_S, Run, SAMPLE_S};
use crate::{Band, Ending, Machine, Outlook, PhaseOutlook, Puck, Range, grind, warnings, words};

const MOST_RUNS: usize = 64;
const MOST_BAND_POINTS: usize = 160;
/// About one real shot in eight starts with pressure left in the boiler.
const TRAPPED_EVERY: usize = 8;
const TRAPPED_BAR: f32 = 4.0;
/// Standard deviations from shot to shot: of the pump's delivery, and of where the cup settles.
const DELIVERY_SCATTER: f32 = 0.05;
const YIELD_SCATTER: f32 = 0.02;
/// Real shots also differ in ways that the model lacks, such as a pump that starts late.
const WIDENING: f32 = 1.15;

pub fn outlook(profile: &Profile, machine: Machine, recent: &[Puck]) -> Outlook {
    let (likely, unusual) =
        if recent.is_empty() { grind::typical(profile, machine) } else { (Likely::after(recent), None) };
    let (mut runs, mut brewed_s) = (Vec::new(), 0.0);
    while runs.len() < MOST_RUNS && brewed_s < MOST_BREWING_S {
        let run = scattered(profile, machine, &likely, runs.len());
        brewed_s += run.time_s;
        runs.push(run);
    }
    let of_all = |value: fn(&Run) -> f32| range(runs.iter().map(value)).unwrap_or(Range { low: 0.0, high: 0.0 });
    let (time_s, yield_g) = (of_all(|run| run.time_s), of_all(|run| run.yield_g));
    let count = (time_s.high / SAMPLE_S).ceil() as usize;
    let samples: Vec<_> = (0..count).step_by(1 + count / MOST_BAND_POINTS).collect();
    let warnings = warnings::list(profile, machine, &runs, yield_g);
    Outlook {
        time_s,
        yield_g,
        summary: format!("{}, {}", words::range(time_s, "s"), words::range(yield_g, "g")),
        grind: unusual.or_else(|| grind::remedy(profile, machine, likely, &warnings)),
        band_time_s: samples.iter().map(|&sample| sample as f32 * SAMPLE_S).collect(),
        bands: (0..Brew::CURVES.len()).map(|curve| band(&runs, curve, &samples)).collect(),
        phases: profile.phases.iter().enumerate().map(|(place, phase)| phase_outlook(&runs, place, phase)).collect(),
        warnings,
    }
}

/// Normally distributed numbers that cover their range evenly over any first few runs: Halton's
/// sequence, through Tukey's approximation of the normal quantile.
fn deviations(run: usize) -> [f32; 5] {
    [2, 3, 5, 7, 11].map(|base| {
        let (mut share, mut unit, mut rest) = (0.0_f32, 1.0, run + 1);
        while rest > 0 {
            unit /= base as f32;
            share += unit * (rest % base) as f32;
            rest /= base;
        }
        4.91 * (share.powf(0.14) - (1.0 - share).powf(0.14))
    })
}

fn scattered(profile: &Profile, mut machine: Machine, likely: &Likely, number: usize) -> Run {
    let [seconds, erosion, headspace, delivery, settling] = deviations(number).map(|deviation| WIDENING * deviation);
    // A finer puck also opens further: the two correlate by 0.6.
    let erosion = 0.6 * seconds + 0.8 * erosion;
    machine.calibration.delivery *= 1.0 + DELIVERY_SCATTER * delivery;
    let trapped_bar = if number % TRAPPED_EVERY == 3 { TRAPPED_BAR } else { 0.0 };
    let run = Run::new(profile, machine, likely.at([seconds, erosion, headspace]), trapped_bar, Some(number as u64));
    Run { yield_g: run.yield_g * (1.0 + YIELD_SCATTER * settling), ..run }
}

fn range(values: impl Iterator<Item = f32>) -> Option<Range> {
    quantiles(&mut values.collect::<Vec<_>>(), [0.1, 0.9]).map(|[low, high]| Range { low, high })
}

fn band(runs: &[Run], curve: usize, samples: &[usize]) -> Band {
    let name = Brew::CURVES[curve];
    let mut band = Band { name: name.into(), low: Vec::new(), middle: Vec::new(), high: Vec::new() };
    for &sample in samples {
        // A finished shot has no pressure or flow, but it keeps its weight.
        let value =
            |run: &Run| run.curves.get(sample).map(|all| all[curve]).or((name == "weight_g").then_some(run.yield_g));
        let [low, middle, high] =
            quantiles(&mut runs.iter().filter_map(value).collect::<Vec<_>>(), [0.1, 0.5, 0.9]).unwrap_or_default();
        band.low.push(low);
        band.middle.push(middle);
        band.high.push(high);
    }
    band
}

fn phase_outlook(runs: &[Run], place: usize, phase: &Phase) -> PhaseOutlook {
    let reached = || runs.iter().filter_map(|run| run.phases.get(place));
    let share = |count: usize| count as f32 / runs.len() as f32;
    let mut all: Vec<_> = reached().map(|phase| phase.ending).collect();
    all.sort();
    let mut endings: Vec<_> = all.chunk_by(Ending::eq).map(|same| (same[0], share(same.len()))).collect();
    endings.sort_by(|a, b| b.1.total_cmp(&a.1));
    let length_s = range(reached().map(|phase| phase.end_s - phase.start_s));
    PhaseOutlook {
        number: phase.number,
        name: phase.name.clone(),
        start_s: median(reached().map(|phase| phase.start_s)).filter(|_| share(reached().count()) >= 0.5),
        length_s,
        message: words::phase(phase, length_s, &endings),
        skipped: share(reached().filter(|phase| phase.is_skipped()).count()),
        endings,
    }
}
