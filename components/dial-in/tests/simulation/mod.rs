//! Simulated dial-ins: a coffee, a grinder and a person who does as they are told.
//!
//! The first shot runs 12–60 s, a step changes the time by 4–15 %, shots vary by 5 %, and a dial-in is
//! done at a setting whose mean time is within 2 s of 28 s at a ratio of 2. The puck follows Darcy's law
//! with a permeability that goes with the square of the particle size, after a fixed filling time.
//! The adviser assumes a constant percentage for each step.

mod benchmark;

use std::collections::BTreeMap;
use std::ops::Range;

use demitasse_sdk::Named;
use dial_in::{Advice, BeanFacts, DialIn, Ending, Guest, PastShot, Recipe, Run, StatedGoal, Verdict};
use fastrand::Rng;

pub const MOST_SHOTS: usize = 30;
const TARGET_S: f64 = 28.0;
const TOLERANCE_S: f64 = 2.0;
const FILL_S: f64 = 5.0;
const DOSE_G: f64 = 18.0;

/// What a person does between two shots.
#[derive(Default)]
pub struct Change {
    finer: i32,
    ratio: f64,
}

pub struct Bench {
    random: Rng,
    step_effect: f64,
    /// How the dial is labelled: which way it counts, its decimal mark or its unit.
    backward: bool,
    style: usize,
    coffee: usize,
    first_s: f64,
    pub history: Vec<PastShot>,
    /// For each piece of grind advice: what was said, the next shot's time, and whether it was on target.
    pub outcomes: Vec<(Advice, f64, bool)>,
    pending: Option<Advice>,
}

impl Bench {
    pub fn new(seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let (step_effect, backward, style) = (1.04 + 0.11 * random.f64(), random.f64() < 0.25, random.usize(..4));
        Self {
            random,
            step_effect,
            backward,
            style,
            coffee: 0,
            first_s: 0.0,
            history: Vec::new(),
            outcomes: Vec::new(),
            pending: None,
        }
    }

    /// Opens a new coffee, and counts the shots up to and including the first at a done setting.
    /// A dial-in that never gets there counts as one more than [`MOST_SHOTS`].
    pub fn dial_in(&mut self, adviser: fn(&mut Self) -> Change) -> usize {
        self.open_coffee();
        let (mut finer, mut ratio) = (0, 2.0);
        for shot in 1..=MOST_SHOTS {
            let mean_s = FILL_S + (self.mean_s(finer) - FILL_S) * ratio / 2.0;
            let done = is_on_target(mean_s) && ratio == 2.0;
            let time_s = self.pull(mean_s);
            self.record(finer, ratio, time_s);
            self.outcomes.extend(self.pending.take().map(|advice| (advice, time_s, done)));
            if done {
                return shot;
            }
            let change = adviser(self);
            (finer, ratio) = (finer + change.finer, f64::max(ratio + change.ratio, 1.0));
        }
        self.pending = None;
        MOST_SHOTS + 1
    }

    fn open_coffee(&mut self) {
        self.coffee += 1;
        self.first_s = 12.0 + 48.0 * self.random.f64();
    }

    fn pull(&mut self, mean_s: f64) -> f64 {
        mean_s * (1.0 + 0.05 * self.gaussian())
    }

    /// Each step takes the same amount off the particle size, within the 4–15 % that a step may do.
    fn mean_s(&self, finer: i32) -> f64 {
        let size = |seconds: f64| (seconds - FILL_S).max(0.1).powf(-0.5);
        let midway_s = (self.first_s * TARGET_S).sqrt();
        let step = size(midway_s / self.step_effect.sqrt()) - size(midway_s * self.step_effect.sqrt());
        let sign = finer.signum();
        (0..finer.abs()).fold(self.first_s, |seconds, _| {
            let next = FILL_S + (size(seconds) - f64::from(sign) * step).max(1e-3).powi(-2);
            seconds * (next / seconds).powi(sign).clamp(1.04, 1.15).powi(sign)
        })
    }

    fn gaussian(&mut self) -> f64 {
        (-2.0 * (1.0 - self.random.f64()).ln()).sqrt() * (std::f64::consts::TAU * self.random.f64()).cos()
    }

    fn record(&mut self, finer: i32, ratio: f64, time_s: f64) {
        let position = 50 + if self.backward { finer } else { -finer };
        let half = format!("{:.1}", f64::from(position) / 2.0);
        let setting =
            [position.to_string(), format!("{position} clicks"), half.replace('.', ","), half][self.style].clone();
        // A fast shot tastes sour and thin, and a slow one bitter.
        let slow = (time_s / TARGET_S).ln();
        let mut score = |value: f64| Some((value + 0.4 * self.gaussian()).round().clamp(1.0, 5.0));
        let verdict = Verdict {
            acidity: score(3.0 - 4.0 * slow),
            bitterness: score(3.0 + 4.0 * slow),
            body: score(3.0 + 2.0 * slow - (ratio - 2.0)),
            sweetness: score(4.0 - 5.0 * slow.abs()),
            overall: score(4.5 - 5.0 * slow.abs()),
            ..Verdict::default()
        };
        self.history.push(PastShot {
            beans: BeanFacts { name: Some(self.coffee.to_string()), ..BeanFacts::default() },
            recipe: Recipe {
                grind_setting: Some(setting),
                dose_g: Some(DOSE_G),
                temperature_c: Some(93.0),
                ..Recipe::default()
            },
            run: Run {
                time_s: Some(time_s),
                yield_g: Some(DOSE_G * ratio),
                ending: Some(Ending::Planned),
                ..Run::default()
            },
            verdict,
            ..PastShot::default()
        });
    }

    fn last(&self) -> &PastShot {
        self.history.last().unwrap()
    }
}

fn is_on_target(mean_s: f64) -> bool {
    (mean_s - TARGET_S).abs() <= TOLERANCE_S
}

/// The most that any adviser can finish in two shots on an unknown grinder, as a share. It sees only the
/// first shot's time, so for each second of that, this takes the move that hindsight shows to land most often.
pub fn best_share_in_two(seeds: Range<u64>) -> f64 {
    const FURTHEST: i32 = 25;
    let (mut at_once, mut landings) = (0, BTreeMap::<u32, Vec<u32>>::new());
    for mut bench in seeds.clone().map(Bench::new) {
        bench.open_coffee();
        if is_on_target(bench.first_s) {
            at_once += 1;
            continue;
        }
        let seen_s = bench.pull(bench.first_s) as u32;
        let counts = landings.entry(seen_s).or_insert_with(|| vec![0; 2 * FURTHEST as usize + 1]);
        for (count, finer) in counts.iter_mut().zip(-FURTHEST..) {
            *count += u32::from(is_on_target(bench.mean_s(finer)));
        }
    }
    f64::from(at_once + landings.values().filter_map(|counts| counts.iter().max()).sum::<u32>()) / seeds.count() as f64
}

/// Told the target, but nothing about the grinder. The person knows which way is finer.
pub fn demitasse(bench: &mut Bench) -> Change {
    let [target_time_s, tolerance_s, ratio] = [TARGET_S, TOLERANCE_S, 2.0].map(Some);
    let goal = StatedGoal { target_time_s, tolerance_s, ratio, ..StatedGoal::default() };
    let advice = DialIn::next(bench.history.clone(), goal).unwrap();
    let Some(steps) = advice.figures.number("steps") else { return Change::default() };
    let sign = if advice.figures.text("direction") == Some("finer") { 1 } else { -1 };
    bench.pending = Some(advice);
    Change { finer: sign * steps as i32, ratio: 0.0 }
}

pub fn one_step(bench: &mut Bench) -> Change {
    let short_s = TARGET_S - bench.last().run.time_s.unwrap();
    Change { finer: if short_s.abs() > TOLERANCE_S { short_s.signum() as i32 } else { 0 }, ratio: 0.0 }
}

/// 9Bars' one-change table. It gives no amount for a grind, so that is one step. Its last row
/// changes the temperature, which leaves the time alone.
pub fn nine_bars(bench: &mut Bench) -> Change {
    let PastShot { verdict: cup, run, .. } = bench.last();
    let (finer, ratio) =
        match [cup.acidity, cup.sweetness, cup.body, cup.overall, run.time_s, run.yield_g].map(Option::unwrap) {
            [4.0..=5.0, ..=2.0, ..] => (1, 0.0),
            [_, _, ..=2.0, ..] => (0, 0.5),
            [.., ..24.0, yield_g] if yield_g >= 2.0 * DOSE_G => (1, 0.0),
            [..=2.0, _, _, ..=2.0, ..] => (0, -0.5),
            _ => (0, 0.0),
        };
    Change { finer, ratio }
}

/// The count that this share of the dial-ins stay within.
pub fn quantile(counts: &[usize], share: f64) -> usize {
    let mut counts = counts.to_vec();
    counts.sort_unstable();
    counts[(counts.len() as f64 * share) as usize]
}
